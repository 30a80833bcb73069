// One document's labels: accept, edit or reject a mend of each.

import { bindKeys, isComposing } from "/static/keys.js";
import { createViewer } from "/static/viewer.js";
import { complain, createCursor, inTurn, leaveFor, part, queued, save } from "./rows.js";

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
  const proposed = decision ? text : suggestion;
  Object.assign(row.querySelector("ins"), { textContent: proposed, hidden: proposed === null });
  row.querySelector(".by").textContent = decision ? by : "";
  Object.assign(row.querySelector(".state"), { className: `state ${STATES[state] ?? ""}`, textContent: state });
}

async function decide(decision, text = "") {
  const row = cursor.chosen();
  const own = held.get(row);
  if (!decision && !own.decision) return;
  part("#saving").textContent = "";
  own.unsaved = text; // so that a failed save loses no typing
  const wish = { path: row.dataset.path, decision, text, replaces: [own.decision, own.text] };
  Object.assign(own, await save(`${part("main").dataset.address}/mends`, wish), { unsaved: "" });
  draw(row);
  part("#saving").textContent = "Saved";
}

function edit() {
  const { unsaved, text, label } = held.get(cursor.chosen());
  input.value = unsaved || text || label;
  part("#editor-title").textContent = `${label ? "Mend" : "Add"} ${cursor.chosen().dataset.path}`;
  editor.showModal();
  input.select();
}

function accept() {
  const { decision, suggestion } = held.get(cursor.chosen());
  if (decision !== "accepted") return suggestion ? decide("accepted", suggestion) : edit();
}

// Shows the keys that the chosen line item lacks, and those that the document lacks.
function add() {
  const lineItem = held.get(cursor.chosen())?.row;
  const absent = cursor.rows.filter((row) => !held.get(row).label && [lineItem, ""].includes(held.get(row).row));
  for (const row of absent) row.hidden = false;
  cursor.choose(absent[0]);
  complain(absent.length ? "" : "This line item has every key that the benchmark knows.");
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
  add,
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
cursor.choose(cursor.linked() ?? cursor.following(isUndecided) ?? cursor.rows.find((row) => !row.hidden));
bindKeys({
  ...viewer.shortcuts,
  ...cursor.shortcuts,
  a: actions.accept,
  e: actions.edit,
  Enter: actions.edit,
  i: actions.add,
  d: actions.reject,
  n: actions.undecided,
  u: actions.undo,
  ArrowRight: actions.next,
  q: actions.list,
});
