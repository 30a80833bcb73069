// The dialog that adds a field or a line item.
//
// A form is plain data, so that it can be kept as a draft: { values, beside, isLineItem, under, question }.

import { draft } from "../drafts.js";
import { element, part } from "../elements.js";
import { form as keyForm, inputFor } from "./editor.js";

const [fieldDialog, itemDialog] = [part("#add-field"), part("#add-line-item")];
const [knownKeys, groupNames] = [[...keyForm.keys.keys()], keyForm.lineItems];
part("#keys").append(...knownKeys.map((key) => new Option("", key)));

function open(dialog, read, onAdd) {
  dialog.oninput = () => draft.write({ form: read() });
  dialog.oncancel = dialog.querySelector("[data-close]").onclick = draft.clear;
  dialog.querySelector("form").onsubmit = (event) => {
    const form = read();
    if (!form.values.some(({ text }) => text.trim())) return event.preventDefault();
    onAdd(form);
    draft.clear();
  };
  dialog.showModal();
}

function askForField(form, onAdd) {
  const { key, text } = fieldDialog.querySelector("form").elements;
  const [first = { key: form.under ? `${form.under}.` : "", text: "" }] = form.values;
  [key.value, text.value] = [first.key, first.text];
  open(fieldDialog, () => ({ ...form, values: [{ id: first.id, key: key.value, text: text.value }] }), onAdd);
  key.focus();
  key.setSelectionRange(key.value.length, key.value.length);
}

function offerKeys(name, values) {
  const keys = new Set([...knownKeys, ...values.map(({ key }) => key)]);
  const inputs = [...keys].filter((key) => key.startsWith(`${name}.`)).map((key) => {
    const value = values.find((typed) => typed.key === key)?.text ?? "";
    const [input, { description, isRequired }] = [inputFor(key, value, "input"), keyForm.keys.get(key) ?? {}];
    input.dataset.key = key;
    return element("label", "", element("span", isRequired && "required", key.slice(name.length + 1)), input, description && element("small", "muted", description));
  });
  itemDialog.querySelector(".values").replaceChildren(...inputs);
}

function askForLineItem(form, onAdd) {
  const { under } = itemDialog.querySelector("form").elements;
  under.replaceChildren(...groupNames.map((name) => new Option(name, name, false, name === form.under)));
  under.onchange = () => offerKeys(under.value, form.values);
  under.onchange();
  const values = () => [...itemDialog.querySelectorAll("[data-key]")].map((input) => ({ key: input.dataset.key, text: input.value }));
  open(itemDialog, () => ({ ...form, under: under.value, values: values() }), onAdd);
  itemDialog.querySelector("[data-key]").focus();
}

export function ask(form, onAdd) {
  if (!form.isLineItem) askForField(form, onAdd);
  else if (groupNames.length) askForLineItem(form, onAdd);
  else askForField({ ...form, under: "items" }, onAdd);
}
