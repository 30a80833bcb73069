// The threshold screen: every change draws the page anew, and the button saves what is drawn.

import { part, tell } from "../elements.js";
import { post } from "../server.js";

const form = part("#choice");
const button = part("#save");

form.addEventListener("change", ({ target }) => {
  // Another evaluation has other readers and keys.
  if (target.name === "evaluation") {
    for (const box of form.querySelectorAll("[type=checkbox]")) box.checked = false;
  }
  button.disabled = true;
  form.requestSubmit();
});

button.addEventListener("click", async () => {
  const answer = await post(button.dataset.address, {});
  if (!answer) return;
  const { threshold, command, error } = answer.body;
  tell(part("#refused"), error ?? "");
  part("#saved").hidden = Boolean(error);
  part("#saved span").textContent = `Saved as threshold ${threshold}. Use it with:`;
  part("#saved code").textContent = command;
});
