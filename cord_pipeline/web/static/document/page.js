// The document page: a cursor over the fields, and what each key does there.

import { draft } from "../drafts.js";
import { onSingleClick, part, tell } from "../elements.js";
import { bindKeys } from "../keys.js";
import { leaveWhenSaved, outbox, stay } from "../outbox.js";
import { createQuestions } from "../questions.js";
import { knownReviewer } from "../reviewer.js";
import { createViewer } from "../viewer.js";
import { ask } from "./adding.js";
import { createEditor } from "./editor.js";
import { drawDisputes, drawGroups, drawHistory } from "./field_list.js";
import { disputedFirst, groupName, rowsOf, sharedDepth, shownDocument } from "./shown.js";
import { describeQuestion, mergeQuestions } from "./unsaved.js";
import { watchVisits } from "./visits.js";

const address = `${part("main").dataset.address}/corrections`;
const list = part("#fields");

let view = JSON.parse(part("#view").textContent);
let shown = shownDocument(view, outbox.waiting(address));
let cursor = null; // a row's id
let editor = null;

const rows = () => disputedFirst(rowsOf(shown.groups));
const rowOf = (id) => rows().find((row) => row.id === id);
const idsOf = (key) => rows().filter((row) => row.key === key && row.text !== null).map(({ id }) => id);
const current = () => rowOf(cursor);
const groupOf = (row) => shown.groups.find((group) => group.rows.some(({ id }) => id === row?.id));
const drawnRow = (id) => [...list.querySelectorAll(".row")].find((drawn) => drawn.dataset.id === id);
const isDoubtful = (row) => (row.isDisputed || (row.badge && row.badge !== "ok")) && !row.checked;
const hint = (text) => tell(part("#trouble"), text);

const viewer = createViewer(part(".viewer"), (region) => select(rows().find((row) => row.region === region)));
const page = { save, nameOf, idsOf, ask: (form) => ask(form, add), isFinished: () => Boolean(shown.finish) };
const questions = createQuestions(address, (question) => describeQuestion(question, page), draw);

function nameOf({ id, key }) {
  const group = groupOf({ id });
  return group?.name ? `${group.title}: ${key.slice(group.name.length + 1)}` : key;
}

function save(content) {
  hint("");
  stay();
  // Going on with the work answers whether to finish anyway.
  for (const question of outbox.questions(address)) if (question.content.action === "finish") outbox.discard(question);
  outbox.add(address, content);
  if (content.action === "finish") leave();
}

function leave() {
  if (!questions.first()) leaveWhenSaved(part("#skip").href);
}

function draw() {
  const [before, place] = [current(), rows().indexOf(current())];
  mergeQuestions(address);
  shown = shownDocument(view, outbox.waiting(address));
  cursor = (current() ?? rows().slice(Math.max(0, place)).find((row) => row.key === before?.key) ?? rows()[place] ?? rows().at(-1))?.id;
  const left = rows().filter(isDoubtful).length;
  const corrected = rows().filter((row) => !row.isMissing && row.text !== row.predicted).length;
  part("#left").textContent = `${left || "No"} doubtful field${left === 1 ? "" : "s"} left · ${corrected} corrected`;
  part("#finished").hidden = !shown.finish;
  part("#finished span").textContent = shown.finish?.isWaiting ? "Finished, and waiting to be saved." : `Finished by ${shown.finish?.reviewer}.`;
  part("#finish span").textContent = shown.finish ? "Next" : "Finish";
  questions.draw();
  // Drawing again under an open editor would cut an input method's composition short.
  if (editor) return;
  list.replaceChildren(...drawDisputes(shown.groups, view.systems, whileOpen(choose)), ...drawGroups(shown.groups, whileOpen(deleteLineItem)));
  select(current());
}

function select(row) {
  if (!row) return;
  cursor = row.id;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  drawnRow(cursor)?.setAttribute("aria-current", "true");
  drawnRow(cursor)?.scrollIntoView({ block: "nearest" });
  viewer.highlight(row.region ?? null, rows().map(({ region }) => region));
}

const move = (step) => select(rows()[rows().indexOf(current()) + step]);

// The disputes, then from the lowest score up, and round again.
function nextDoubtful() {
  const rank = (row) => (row.isDisputed ? -1 : row.score);
  const ranked = rows().filter((row) => row.badge || row.isDisputed).sort((a, b) => rank(a) - rank(b));
  const after = ranked.indexOf(current()) + 1;
  return [...ranked.slice(after), ...ranked.slice(0, after)].find(isDoubtful);
}

const advance = () => (nextDoubtful() ? select(nextDoubtful()) : move(1));

function whileOpen(work) {
  return (...given) => (shown.finish ? hint("This document is finished. Reopen it (O) to change it.") : work(...given));
}

const asSeen = (row) => ({ id: row.id, key: row.key, seen: row.text });

function change(action, chosen = []) {
  const fields = chosen.filter((row) => row.text !== null || (row.isDisputed && !row.checked)).map(asSeen);
  if (fields.length) save({ action, fields });
}

function deleteLineItem(group) {
  closeEditor(false);
  const inner = shown.groups.filter((other) => other !== group && sharedDepth(group, other) === group.place?.length);
  change("delete", rowsOf([group, ...inner]));
}

function choose(row, side) {
  if (!row?.isDisputed) return;
  closeEditor(false);
  const text = [row.predicted, row.secondText][side];
  select(rowOf(row.id));
  if (text === row.text) return accept(row);
  saveText(row, text);
  advance();
}

function add({ values, beside, near = beside, isLineItem, under, question, seen }) {
  const typed = values.map(({ id, key, text }) => ({ id: id ?? crypto.randomUUID(), key: key.normalize().trim(), text: text.normalize().trim() }));
  const fields = typed.filter(({ text }) => text);
  // It joins a line item that the reviewer sees, whatever others add meanwhile.
  const name = isLineItem && fields[0].key.startsWith(`${under}.`) ? under : groupName(shown.groups, fields[0].key);
  const from = groupOf({ id: near }) ?? groupOf({ id: beside });
  const kin = shown.groups.filter((group) => group.name === name).sort((a, b) => sharedDepth(from, a) - sharedDepth(from, b));
  const group = kin.includes(from) ? from : kin.at(-1);
  const ownRows = [group === from && rowOf(near), ...(group?.rows ?? [])].filter(Boolean);
  const anchor = ownRows.find((row) => !row.isMissing)?.id ?? group?.beside;
  const answered = outbox.questions(address).find(({ id }) => id === question);
  if (answered) outbox.discard(answered);
  seen ??= idsOf(fields[0].key);
  save({ action: "add", fields, beside: anchor, near: ownRows[0]?.id, under: name, new_line_item: Boolean(isLineItem), seen_fields: seen });
  select(rowOf(fields[0].id));
}

function saveText(row, text) {
  if (!row.isMissing) save({ action: "edit", fields: [{ ...asSeen(row), text }] });
  else if (text) add({ values: [{ key: row.key, text }], beside: row.beside, near: row.id, seen: [] });
}

function openEditor(row = current(), typed = undefined) {
  if (!row || editor) return;
  stay();
  const beside = groupOf(row).rows.find(({ isMissing }) => !isMissing)?.id;
  editor = createEditor({ ...row, beside }, drawnRow(row.id), typed, keyInEditor);
}

function closeEditor(isKept) {
  if (!editor) return;
  const [text, { row, isChanged }] = [editor.close(), editor];
  editor = null;
  if (isKept && isChanged()) saveText(row, text);
  draw();
}

function keyInEditor({ key, shiftKey }) {
  const { row } = editor;
  const isConfirmed = key === "Enter" && !editor.isChanged();
  const neighbour = rows()[rows().indexOf(current()) + (shiftKey ? -1 : 1)];
  closeEditor(key !== "Escape");
  if (isConfirmed && row.outcome === "deleted") saveText(row, row.predicted ?? row.lastText);
  else if (isConfirmed) accept(row);
  if (key === "Tab" && neighbour) {
    select(rowOf(neighbour.id));
    actions.edit();
  }
}

function accept(row) {
  if (row && !row.checked) change("accept", [row]);
  advance();
}

function askToAdd(isLineItem) {
  // A second `total` is seldom meant, so a new line item begins under a name that repeats.
  const name = groupOf(current())?.name;
  const repeats = shown.groups.filter((group) => group.name === name).length > 1 || groupOf(current())?.isList;
  ask({ values: [], beside: cursor, isLineItem, under: isLineItem && !repeats ? undefined : name }, add);
}

function undo() {
  const mine = shown.steps.filter(({ stands, reviewer }) => stands && (reviewer ?? knownReviewer()) === knownReviewer());
  // Reopening is passed over, since it is the way to the steps before it.
  const step = mine.findLast((step) => step.fields.length || step === shown.finish);
  if (!step) return hint("You have no step to undo here.");
  if (shown.finish && step.fields.length) return hint("This document is finished. Reopen it (O) to change it.");
  const touches = (other) => other.fields.some(({ id }) => step.fields.some((field) => field.id === id));
  const later = shown.steps.slice(shown.steps.indexOf(step) + 1).find((other) => other.stands && other.action !== "accept" && touches(other));
  save({ action: "undo", undoes: step.id });
  select(rowOf(step.fields[0]?.id));
  if (later) hint(`Your step is undone. What ${later.reviewer} did to that field since stays.`);
}

const once = (work) => (event) => event.repeat || work();
const actions = {
  accept: whileOpen(() => accept(current())),
  edit: whileOpen(() => openEditor()),
  delete: once(whileOpen(() => {
    const row = current();
    if (row?.outcome === "deleted" && row.predicted) saveText(row, row.predicted);
    else if (row) change("delete", [row]);
  })),
  doubtful: () => select(nextDoubtful()),
  addField: whileOpen(() => askToAdd(false)),
  addLineItem: whileOpen(() => askToAdd(true)),
  undo: once(undo),
  reopen: () => shown.finish && save({ action: "reopen" }),
  finish: once(() => {
    if (questions.first()) hint("Answer the question first: M or X.");
    else if (shown.finish) leave();
    else save({ action: "finish" });
  }),
  guide: () => part("#guide").showModal(),
};

bindKeys({
  ...viewer.shortcuts,
  ...questions.shortcuts,
  j: () => move(1),
  ArrowDown: () => move(1),
  k: () => move(-1),
  ArrowUp: () => move(-1),
  n: actions.doubtful,
  1: once(whileOpen(() => choose(current(), 0))),
  2: once(whileOpen(() => choose(current(), 1))),
  a: actions.accept,
  " ": actions.accept,
  "Shift+a": whileOpen(() => {
    change("accept", groupOf(current())?.rows);
    select(groupOf(current())?.rows.at(-1));
    advance();
  }),
  e: actions.edit,
  Enter: actions.edit,
  d: actions.delete,
  Delete: actions.delete,
  "Shift+d": whileOpen(() => groupOf(current())?.name && deleteLineItem(groupOf(current()))),
  i: actions.addField,
  l: actions.addLineItem,
  u: actions.undo,
  "Ctrl+z": actions.undo,
  o: actions.reopen,
  f: actions.finish,
  s: () => part("#skip").click(),
  q: () => part("#queue").click(),
  b: () => history.back(),
  h() {
    part("#history ol").replaceChildren(...drawHistory(view.history, rowsOf(view.groups)));
    part("#history").showModal();
  },
  "?": actions.guide,
});

for (const control of document.querySelectorAll(".panel [data-do]")) {
  onSingleClick(control, (event) => {
    control.blur();
    closeEditor(true);
    actions[control.dataset.do](event);
  });
}
list.addEventListener("click", ({ target }) => {
  const id = target.closest(".row, .echo")?.dataset.id;
  if (id === undefined || id === editor?.row.id || target.closest("button")) return;
  closeEditor(true);
  select(rowOf(id));
  if (target.matches(".text")) actions.edit();
});
outbox.watch((news) => {
  if (news.change?.address === address && news.view?.revision >= view.revision) view = news.view;
  draw();
});

function resume({ form, row, text }) {
  if (form) return ask(form, add);
  if (!rowOf(row.id)) return ask({ values: [{ key: row.key, text }], beside: row.beside }, add);
  select(rowOf(row.id));
  openEditor(row, text);
}

// An empty form is filled in from the top.
cursor = ((rows().some((row) => !row.isMissing) && nextDoubtful()) || rows()[0])?.id;
draw();
if (draft.read()) resume(draft.read());
watchVisits(`${part("main").dataset.address}/visits`, part("#others"));
