// The box in which a value is typed, in its row.

import { draft } from "../drafts.js";
import { element, part } from "../elements.js";
import { isComposing } from "../keys.js";

// `keys` is by dotted key, in the form's order: { description, choices, isRequired } where a schema says so.
const listed = JSON.parse(part("#form").textContent);
export const form = { keys: new Map(listed.keys), lineItems: listed.lineItems };

// A list where the key has choices, and otherwise `tag`.
export function inputFor(key, value, tag) {
  const { choices = [] } = form.keys.get(key) ?? {};
  if (!choices.length) return Object.assign(element(tag), { value, autocomplete: "off", spellcheck: false });
  return element("select", "", ...[...new Set(["", ...choices, value])].map((choice) => new Option(choice, choice, false, choice === value)));
}

// `row` is as the reviewer saw it on opening. `onKey` gets the Enter, Tab or Escape that ends the typing.
export function createEditor(row, drawnRow, typed, onKey) {
  const before = row.text ?? row.predicted ?? row.lastText ?? "";
  const input = Object.assign(inputFor(row.key, typed ?? before, "textarea"), { rows: 1, ariaLabel: row.key });
  drawnRow.querySelector(".text").replaceWith(input);
  input.focus();
  if (typed === undefined) input.select?.();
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
