// A change to a page that is gone can still be read here, and discarded.

import { bindKeys } from "./keys.js";
import { outbox } from "./outbox.js";
import { createQuestions } from "./questions.js";

const address = outbox.questions().find(({ page }) => page === location.pathname)?.address;

function describe({ content }) {
  const lines = (content.fields ?? [content]).map(({ key, path, text }) => ({ name: key ?? path, mine: text }));
  return { lines, label: "Try again", apply: () => outbox.add(address, content) };
}

if (address) {
  const questions = createQuestions(address, describe, () => questions.draw());
  outbox.watch(questions.draw);
  questions.draw();
  bindKeys(questions.shortcuts);
}
