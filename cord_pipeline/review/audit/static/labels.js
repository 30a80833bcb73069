// One document's labels: accept, edit or reject a mend of each.

import { bindKeys, isComposing } from "/static/keys.js";
import { knownReviewer } from "/static/reviewer.js";
import { createViewer } from "/static/viewer.js";
import { createCursor, inTurn, leaveFor, part, queued, save } from "./rows.js";

const viewer = createViewer(part(".viewer"));
const [editor, input] = [part("#editor"), part("#editor textarea")];
const cursor = createCursor((chosen) => {
  for (const row of cursor.rows) row.classList.toggle("involved", held.get(chosen).involved.includes(row.dataset.path));
});
const held = new Map(cursor.rows.map((row) => [row, JSON.parse(row.dataset.held)]));
const isUndecided = (row) => held.get(row).isSuspect && !held.get(row).decision;
const STATES = { accepted: "badge ok", rejected: "chip", undecided: "badge warning" };

function draw(row) {
  const { decision, text, suggestion, by } = held.get(row);
  const state = isUndecided(row) ? "undecided" : decision;
  for (const name of ["accepted", "rejected"]) row.classList.toggle(name, decision === name);
  row.querySelector("ins").textContent = decision ? text : suggestion;
  row.querySelector(".by").textContent = decision ? by : "";
  Object.assign(row.querySelector(".state"), { className: `state ${STATES[state] ?? ""}`, textContent: state });
}

async function decide(decision, text = "") {
  const row = cursor.chosen();
  part("#saving").textContent = "";
  await save(`${part("main").dataset.address}/mends`, { path: row.dataset.path, decision, text });
  Object.assign(held.get(row), { decision, text: text.trim(), by: knownReviewer() });
  draw(row);
  part("#saving").textContent = "Saved";
}

function edit() {
  const { text, label } = held.get(cursor.chosen());
  input.value = text || label;
  editor.showModal();
  input.select();
}

function accept() {
  const { text, suggestion } = held.get(cursor.chosen());
  return text || suggestion ? decide("accepted", text || suggestion) : edit();
}

function undecided() {
  const row = cursor.following(isUndecided);
  if (row && row !== cursor.chosen()) cursor.choose(row);
  else leaveFor(part("#next").href);
}

const onLabel = (work) => () => cursor.chosen() && work();
const actions = queued({
  accept: onLabel(accept),
  edit: onLabel(edit),
  reject: onLabel(() => decide(held.get(cursor.chosen()).isSuspect ? "rejected" : null)),
  undo: onLabel(() => decide(null)),
  undecided,
  next: () => leaveFor(part("#next").href),
  list: () => leaveFor(part("#list").href),
});

input.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  input.form.requestSubmit();
});
input.form.addEventListener("submit", () => {
  const text = input.value;
  inTurn(() => decide("accepted", text));
});
part("#editor [data-close]").addEventListener("click", () => editor.close());
editor.addEventListener("close", () => input.blur());

cursor.rows.forEach(draw);
cursor.choose(cursor.linked() ?? cursor.following(isUndecided) ?? cursor.rows[0]);
bindKeys({
  ...viewer.shortcuts,
  ...cursor.shortcuts,
  a: actions.accept,
  e: actions.edit,
  Enter: actions.edit,
  d: actions.reject,
  n: actions.undecided,
  u: actions.undo,
  ArrowRight: actions.next,
  q: actions.list,
});
