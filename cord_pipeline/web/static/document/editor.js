// The box in which a value is typed, in its row.

import { draft } from "../drafts.js";
import { element } from "../elements.js";
import { isComposing } from "../keys.js";

// `row` is as the reviewer saw it on opening. `onKey` gets the Enter, Tab or Escape that ends the typing.
export function createEditor(row, drawnRow, typed, onKey) {
  const input = Object.assign(element("textarea"), { rows: 1, spellcheck: false, ariaLabel: row.key });
  const before = row.text ?? row.predicted ?? row.lastText ?? "";
  input.value = typed ?? before;
  drawnRow.querySelector(".text").replaceWith(input);
  input.focus();
  if (typed === undefined) input.select();
  let isChanged = typed !== undefined;
  input.addEventListener("input", () => {
    isChanged = input.value !== before;
    draft.write({ row, text: input.value });
  });
  input.addEventListener("keydown", (event) => {
    if (isComposing(event) || (event.key === "Enter" && event.shiftKey)) return;
    if (!["Enter", "Tab", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    onKey(event);
  });
  return {
    row,
    isChanged: () => isChanged,
    // Gives the text, once an input method has put in the syllable that it was composing.
    close() {
      input.blur();
      draft.clear();
      return input.value.normalize().trim();
    },
  };
}
