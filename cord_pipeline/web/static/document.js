// The document page: a cursor over the fields, and what each key does there.

import { askForField, askForLineItem } from "./adding.js";
import { button, describeAct, drawGroups, drawHistory, element } from "./field_list.js";
import { bindKeys, isComposing } from "./keys.js";
import { createSaver } from "./saving.js";
import { createViewer } from "./viewer.js";
import { watchVisits } from "./visits.js";

const part = (selector) => document.querySelector(selector);
const address = part("main").dataset.address;
const list = part("#fields");

let view = JSON.parse(part("#view").textContent);
let cursor = null; // a row's id
let editor = null; // { row, input } while a value is being typed
let trouble = "";
let unsaved = []; // refused wishes that hold typed text

const rows = () => view.groups.flatMap((group) => group.rows);
const current = () => rows().find((row) => row.id === cursor);
const currentGroup = () => view.groups.find((group) => group.rows.includes(current()));
const drawnRow = (id) => [...list.querySelectorAll(".row")].find((drawn) => drawn.dataset.id === id);
const isPending = (row) => saver.waiting.some((wish) => wish.row === row.id || wish.fields?.includes(row.field));
const isDoubtful = (row) => row.badge && row.badge !== "ok" && !row.checked && !isPending(row);

const viewer = createViewer(part(".viewer"), (region) => select(rows().find((row) => row.region === region)));
const saver = createSaver(`${address}/corrections`, view.revision, {
  saved(next, wish) {
    if (!unsaved.length) trouble = "";
    update(next);
    if (wish.action === "finish") return leave();
    const added = wish.action === "add" && !wish.row && next.history.at(-1).fields[0];
    if (added !== false && !editor) select(rows().find((row) => row.field === added));
  },
  outdated(next, wishes) {
    const theirs = next.history.slice(view.revision).slice(-3);
    const told = theirs.map((act) => describeAct(act, next.groups.flatMap((group) => group.rows)));
    view = next;
    refuse(`This document changed while you had it open: ${told.join("; ")}. Your last step was not saved.`, wishes);
  },
  refused: refuse,
  status(text, isBad = false) {
    part("#saving").textContent = text;
    part("#saving").className = isBad ? "notice error" : "muted";
  },
});

function refuse(message, wishes) {
  trouble = message;
  unsaved.push(...wishes.filter((wish) => wish.text || wish.values));
  update(view);
}

function update(next) {
  const place = rows().indexOf(current());
  view = next;
  cursor = (current() ?? rows()[place] ?? rows().at(-1))?.id;
  draw();
}

function drawUnsaved(wish) {
  const typed = Object.entries(wish.values ?? { [wish.key]: wish.text }).filter(([, text]) => text);
  return element(
    "div",
    "unsaved",
    element("span", "", "Your text for ", typed.map(([key, text]) => `${key}: ${text}`).join(", ")),
    button(["Apply mine ", wish === unsaved[0] && element("kbd", "", "M")], () => settle(wish, true)),
    button("Discard", () => settle(wish, false)),
  );
}

function settle(wish, isApplied) {
  unsaved = unsaved.filter((other) => other !== wish);
  if (!unsaved.length) trouble = "";
  if (isApplied && view.finished) saver.save({ action: "undo" });
  if (isApplied) saver.save(wish);
  draw();
}

function draw() {
  const left = rows().filter(isDoubtful).length;
  const corrected = rows().filter((row) => !["kept", "missing"].includes(row.outcome)).length;
  part("#left").textContent = `${left || "No"} doubtful field${left === 1 ? "" : "s"} left · ${corrected} corrected`;
  part("#trouble").hidden = !trouble;
  part("#trouble").replaceChildren(trouble, ...unsaved.map(drawUnsaved));
  part("#finished").hidden = !view.finished;
  part("#finished").textContent = `Finished by ${view.history.at(-1)?.reviewer}. Undo (U) reopens it.`;
  part("#finish span").textContent = view.finished ? "Next" : "Finish";
  // Drawing again under an open editor would cut an input method's composition short.
  if (editor) return;
  list.replaceChildren(...drawGroups(view.groups, (group) => changeAll("delete", group)));
  for (const wish of saver.waiting) showAtOnce(wish);
  select(current());
}

function showAtOnce(wish) {
  const text = wish.text && drawnRow(wish.row)?.querySelector(".text");
  if (text) text.textContent = wish.text;
}

function select(row) {
  if (!row) return;
  cursor = row.id;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  drawnRow(cursor)?.setAttribute("aria-current", "true");
  drawnRow(cursor)?.scrollIntoView({ block: "nearest" });
  viewer.highlight(row.region ?? null, rows().map((each) => each.region));
}

const move = (step) => select(rows()[rows().indexOf(current()) + step]);

// From the lowest score up, and round again.
function nextDoubtful() {
  const ranked = rows().filter((row) => row.badge).sort((a, b) => a.score - b.score);
  const after = ranked.indexOf(current()) + 1;
  return [...ranked.slice(after), ...ranked.slice(0, after)].find(isDoubtful);
}

const advance = () => (nextDoubtful() ? select(nextDoubtful()) : move(1));

function changeAll(action, group) {
  const fields = group?.rows.filter((row) => row.text !== null).map((row) => row.field);
  if (fields?.length) saver.save({ action, fields });
}

function saveText(row, text) {
  const shared = { row: row.id, key: row.key, text };
  if (row.field !== null) saver.save({ ...shared, action: "edit", fields: [row.field] });
  else if (text) saver.save({ ...shared, action: "add", fields: row.beside, values: { [row.key]: text } });
}

function openEditor() {
  const row = current();
  if (!row || editor) return;
  if (view.finished) return refuse("This document is finished. Undo (U) reopens it.", []);
  const input = Object.assign(element("textarea"), { rows: 1, spellcheck: false, ariaLabel: row.key });
  const typed = saver.waiting.findLast((wish) => wish.row === row.id)?.text;
  input.value = typed ?? row.text ?? row.predicted ?? "";
  editor = { row, input, before: input.value };
  drawnRow(row.id).querySelector(".text").replaceWith(input);
  input.focus();
  input.select();
  input.addEventListener("keydown", keyInEditor);
}

function closeEditor(isKept) {
  if (!editor) return;
  const { row, input, before } = editor;
  editor = null;
  if (isKept && input.value !== before) saveText(row, input.value.trim());
  draw();
}

function keyInEditor(event) {
  if (isComposing(event) || (event.key === "Enter" && event.shiftKey)) return;
  if (!["Enter", "Tab", "Escape"].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  const isUnchanged = editor.input.value === editor.before;
  closeEditor(event.key !== "Escape");
  if (event.key === "Enter" && isUnchanged) actions.accept();
  if (event.key === "Tab") {
    move(event.shiftKey ? -1 : 1);
    openEditor();
  }
}

function leave() {
  if (!saver.waiting.length && !editor) location.assign(part("#skip").href);
}

function adder(ask, isNewLineItem) {
  return () => {
    const fields = currentGroup()?.rows.map((row) => row.field).filter((field) => field !== null) ?? [];
    const near = fields.includes(current()?.field) ? [current().field] : fields.slice(0, 1);
    // A second `total` is seldom meant, so a new line item begins under a name that repeats.
    const name = currentGroup()?.name;
    const repeats = view.groups.filter((group) => group.name === name).length > 1;
    ask(isNewLineItem && !repeats ? undefined : name, (values) => saver.save({ action: "add", fields: near, values, new_line_item: isNewLineItem }));
  };
}

const actions = {
  accept() {
    const row = current();
    if (row?.text && !row.checked && !isPending(row)) saver.save({ action: "accept", fields: [row.field] });
    advance();
  },
  edit: openEditor,
  delete() {
    const row = current();
    if (row?.outcome === "deleted") saveText(row, row.predicted);
    else if (row?.text) saver.save({ action: "delete", fields: [row.field] });
  },
  doubtful: () => select(nextDoubtful()),
  addField: adder(askForField, false),
  addLineItem: adder(askForLineItem, true),
  undo: () => saver.save({ action: "undo" }),
  finish(event) {
    if (event.repeat || saver.waiting.some((wish) => wish.action === "finish")) return;
    if (unsaved.length) return refuse("Apply or discard your unsaved text before you finish.", []);
    if (view.finished && !saver.waiting.length) leave();
    else saver.save({ action: "finish" });
  },
  guide: () => part("#guide").showModal(),
};

bindKeys({
  ...viewer.shortcuts,
  j: () => move(1),
  ArrowDown: () => move(1),
  k: () => move(-1),
  ArrowUp: () => move(-1),
  n: actions.doubtful,
  a: actions.accept,
  " ": actions.accept,
  "Shift+a"() {
    changeAll("accept", currentGroup());
    select(currentGroup()?.rows.at(-1));
    advance();
  },
  e: actions.edit,
  Enter: actions.edit,
  d: actions.delete,
  Delete: actions.delete,
  "Shift+d": () => currentGroup()?.name && changeAll("delete", currentGroup()),
  i: actions.addField,
  l: actions.addLineItem,
  u: actions.undo,
  "Ctrl+z": actions.undo,
  f: actions.finish,
  m: () => unsaved.length && settle(unsaved[0], true),
  s: () => part("#skip").click(),
  q: () => part("#queue").click(),
  b: () => history.back(),
  h() {
    part("#history ol").replaceChildren(...drawHistory(view.history, rows()));
    part("#history").showModal();
  },
  "?": actions.guide,
});

for (const control of document.querySelectorAll(".panel [data-do]")) {
  control.addEventListener("click", (event) => {
    control.blur();
    closeEditor(true);
    actions[control.dataset.do](event);
  });
}
for (const control of document.querySelectorAll("[data-close]")) {
  control.addEventListener("click", () => control.closest("dialog").close());
}
list.addEventListener("click", ({ target }) => {
  const id = target.closest(".row")?.dataset.id;
  if (id === undefined || id === editor?.row.id) return;
  closeEditor(true);
  select(rows().find((row) => row.id === id));
  if (target.matches(".text")) openEditor();
});
addEventListener("beforeunload", (event) => {
  const isTyping = editor && editor.input.value !== editor.before;
  if (isTyping || saver.waiting.length || unsaved.length) event.preventDefault();
});

cursor = (nextDoubtful() ?? rows()[0])?.id;
draw();
watchVisits(`${address}/visits`, part("#others"));
