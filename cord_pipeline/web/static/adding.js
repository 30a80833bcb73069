// The dialogs that add a field or a line item.

import { element } from "./field_list.js";
import { isComposing } from "./keys.js";

const fieldDialog = document.querySelector("#add-field");
const itemDialog = document.querySelector("#add-line-item");
const knownKeys = [...document.querySelectorAll("#keys option")].map((option) => option.value);

function open(dialog, onSubmit) {
  const form = dialog.querySelector("form");
  form.onsubmit = () => onSubmit(form.elements);
  dialog.showModal();
  return form.elements;
}

export function askForField(groupName, onAdd) {
  const inputs = open(fieldDialog, ({ key, text }) => onAdd({ [key.value]: text.value }));
  inputs.key.value = groupName ? `${groupName}.` : "";
  inputs.text.value = "";
  inputs.key.select();
  inputs.key.selectionStart = inputs.key.value.length;
}

function offerKeys(name) {
  const inputs = knownKeys.filter((key) => key.startsWith(`${name}.`)).map((key) => {
    const input = Object.assign(element("input"), { autocomplete: "off" });
    input.dataset.key = key;
    return element("label", "", key.slice(name.length + 1), input);
  });
  itemDialog.querySelector(".values").replaceChildren(...inputs);
}

export function askForLineItem(groupName, onAdd) {
  const nested = knownKeys.filter((key) => key.includes(".")).map((key) => key.split(".")[0]);
  const names = [...new Set([groupName, ...nested])].filter((name) => nested.includes(name));
  if (!names.length) return askForField("items", onAdd);
  const { under } = open(itemDialog, () => {
    const inputs = [...itemDialog.querySelectorAll("input")];
    onAdd(Object.fromEntries(inputs.map((input) => [input.dataset.key, input.value])));
  });
  under.replaceChildren(...names.map((name) => new Option(name, name)));
  under.onchange = () => offerKeys(under.value);
  offerKeys(under.value);
  itemDialog.querySelector("input").focus();
}

// The Enter that ends a composition must not also send the form, nor its Escape close it.
for (const dialog of [fieldDialog, itemDialog]) {
  dialog.addEventListener("keydown", (event) => {
    if (isComposing(event) && ["Enter", "Escape"].includes(event.key)) event.preventDefault();
  });
}
