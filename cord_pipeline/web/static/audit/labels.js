// One document's labels: accept, edit or reject a mend of each.

import { draft } from "/static/drafts.js";
import { part, tell } from "/static/elements.js";
import { bindKeys, isComposing } from "/static/keys.js";
import { leaveWhenSaved, outbox, stay } from "/static/outbox.js";
import { createQuestions } from "/static/questions.js";
import { createViewer } from "/static/viewer.js";
import { createCursor, withButtons } from "./rows.js";

const STATES = { accepted: "badge ok", rejected: "chip", undecided: "badge warning" };

const address = `${part("main").dataset.address}/mends`;
const viewer = createViewer(part(".viewer"));
const [editor, input] = [part("#editor"), part("#editor textarea")];
const factsOf = (row) => JSON.parse(row.dataset.facts);
const cursor = createCursor((chosen) => {
  const { involved } = factsOf(chosen);
  for (const row of cursor.rows) row.classList.toggle("involved", involved.includes(row.dataset.path));
});
const questions = createQuestions(address, describe, draw);
let decisions = JSON.parse(part("#view").textContent);

const hint = (text) => tell(part("#trouble"), text);
const isUndecided = (row) => factsOf(row).isSuspect && !decisionOn(row).decision;

function decisionOn({ dataset: { path } }) {
  const waiting = outbox.waiting(address).findLast(({ content }) => content.path === path)?.content;
  if (waiting) return { decision: waiting.decision, text: waiting.decision === "accepted" ? waiting.text : null, by: "waiting" };
  return Object.hasOwn(decisions, path) ? decisions[path] : { decision: null, text: null, by: "" };
}

function describe({ id, content: { path, decision, text }, receipt: { differences: [difference] } }) {
  const row = cursor.at(path);
  const lines = [{ name: path, mine: decision === "accepted" ? text : factsOf(row).label, difference }];
  if (difference || decision !== "accepted") return { lines, apply: () => decide(row, decision, text) };
  return { lines, label: "Edit", keepsQuestion: true, apply: () => edit({ path, text, question: id }) };
}

function drawRow(row) {
  const { decision, text, by, outcome } = decisionOn(row);
  const state = isUndecided(row) ? "undecided" : decision;
  for (const name of ["accepted", "rejected"]) row.classList.toggle(name, decision === name);
  if (decision) row.hidden = false;
  const proposed = decision ? text : factsOf(row).suggestion;
  Object.assign(row.querySelector("ins"), { textContent: proposed, hidden: proposed === null });
  row.querySelector(".by").textContent = by;
  const since = outcome?.version && `${outcome.state === "frozen" ? "in" : "changed in"} ${outcome.version}`;
  const style = outcome?.state === "overtaken" ? "badge error" : (STATES[state] ?? "");
  Object.assign(row.querySelector(".state"), { className: `state ${style}`, textContent: since || state });
}

function draw() {
  cursor.rows.forEach(drawRow);
  questions.draw();
}

// `seen` is the decision that the reviewer had before them.
function decide(row, decision, text = "", seen = decisionOn(row)) {
  if (!decision && !seen.decision) return;
  hint("");
  stay();
  outbox.add(address, { path: row.dataset.path, decision, text, replaces: [seen.decision, seen.text] });
}

function edit(form) {
  const row = cursor.at(form.path);
  const { label } = factsOf(row);
  const { seen = decisionOn(row), text = seen.text || label } = form;
  cursor.choose(row);
  input.value = text;
  input.oninput = () => draft.write({ ...form, seen, text: input.value });
  input.form.onsubmit = () => {
    const answered = outbox.questions(address).find(({ id }) => id === form.question);
    if (answered) outbox.discard(answered);
    decide(row, "accepted", input.value.normalize().trim(), seen);
    draft.clear();
  };
  part("#editor-title").textContent = `${label ? "Mend" : "Add"} ${form.path}`;
  editor.showModal();
  input.select();
}

function accept(row) {
  const { suggestion } = factsOf(row);
  if (decisionOn(row).decision === "accepted") return;
  if (suggestion) decide(row, "accepted", suggestion);
  else edit({ path: row.dataset.path });
}

// Shows the keys that the chosen line item lacks, and then those of no line item that the document has.
function add() {
  const lineItem = cursor.chosen() && factsOf(cursor.chosen()).row;
  const labelled = new Set(cursor.rows.map(factsOf).filter(({ label }) => label).map(({ row }) => row));
  const absent = cursor.rows.filter((row) => !factsOf(row).label);
  const inside = absent.filter((row) => factsOf(row).row === lineItem);
  const shown = [...inside, ...absent.filter((row) => !factsOf(row).row || !labelled.has(factsOf(row).row))];
  for (const row of shown) row.hidden = false;
  cursor.choose(shown[0]);
  hint(shown.length ? "" : "This line item has every key that the benchmark knows.");
}

function undecided() {
  const row = cursor.following(isUndecided);
  if (row && row !== cursor.chosen()) cursor.choose(row);
  else leaveWhenSaved(part("#next").href);
}

const onLabel = (work) => () => cursor.chosen() && work(cursor.chosen());
const actions = withButtons({
  accept: onLabel(accept),
  edit: onLabel((row) => edit({ path: row.dataset.path })),
  reject: onLabel((row) => decide(row, factsOf(row).isSuspect ? "rejected" : null)),
  undo: onLabel((row) => decide(row, null)),
  add,
  undecided,
  next: () => leaveWhenSaved(part("#next").href),
  list: () => leaveWhenSaved(part("#list").href),
});

input.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
  event.preventDefault();
  input.form.requestSubmit();
});
editor.oncancel = part("#editor [data-close]").onclick = draft.clear;
outbox.watch((news) => {
  if (news.change?.address === address && news.view) decisions = news.view;
  draw();
});

draw();
cursor.choose(cursor.linked() ?? cursor.following(isUndecided) ?? cursor.rows.find((row) => !row.hidden));
if (draft.read()) edit(draft.read());
bindKeys({
  ...viewer.shortcuts,
  ...cursor.shortcuts,
  ...questions.shortcuts,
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
