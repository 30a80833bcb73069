// Shows the changes that were not saved, each with both values, to be applied or discarded.

import { button, element, part } from "./elements.js";
import { outbox } from "./outbox.js";

// `describe(question)` gives { lines, label, dismissal, apply }: a line is { name, mine, difference }, and `apply`
// sends the change anew. With `keepsQuestion`, the page discards the question itself. `redraw` is called once a question is settled.
export function createQuestions(address, describe, redraw) {
  function settle(question, isApplied) {
    if (!question) return;
    const { apply, keepsQuestion } = describe(question);
    if (!(isApplied && keepsQuestion)) outbox.discard(question);
    if (isApplied) apply();
    redraw();
  }

  const value = (who, text) => element("span", "", element("small", "", who), element(text ? "b" : "i", "", text || "nothing"));
  const drawLine = ({ name, mine, difference }) =>
    element("div", "sides", element("span", "", name), difference && value(difference.by, difference.theirs), value("Mine", mine));

  function drawQuestion(question, index) {
    const { lines = [], label = "Apply mine", dismissal = "Discard" } = describe(question);
    const key = (name) => !index && element("kbd", "", name);
    return element(
      "div",
      "question",
      element("p", "", question.receipt.message),
      ...lines.map(drawLine),
      element("footer", "", button([label, key("M")], () => settle(question, true)), button([dismissal, key("X")], () => settle(question, false))),
    );
  }

  const first = () => outbox.questions(address)[0];
  return {
    first,
    draw() {
      part("#questions").hidden = !first();
      part("#questions").replaceChildren(...outbox.questions(address).map(drawQuestion));
    },
    // For `bindKeys`.
    shortcuts: {
      m: (event) => event.repeat || settle(first(), true),
      x: (event) => event.repeat || settle(first(), false),
    },
  };
}
