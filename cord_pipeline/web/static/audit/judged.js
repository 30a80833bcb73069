// One document of an evaluation: browse its values, and mark the misread ones.

import { part } from "/static/elements.js";
import { bindKeys } from "/static/keys.js";
import { isLeaving, leaveWhenSaved, outbox } from "/static/outbox.js";
import { createQuestions } from "/static/questions.js";
import { createViewer } from "/static/viewer.js";
import { markHistory } from "./mark_history.js";
import { createCursor, withButtons } from "./rows.js";

const { audit, position } = part("main").dataset;
const marksOf = (at) => `${audit}/documents/${at}/marks`;
const address = marksOf(position);
const view = JSON.parse(part("#view").textContent);
const buttons = [...document.querySelectorAll("[data-mark]")];
const history = markHistory(audit);
const regions = new Map(Object.entries(view.regions).map(([path, region]) => [path, { ...region, path }]));
let marking = view.marking;

const viewer = createViewer(part(".viewer"), (region) => cursor.choose(cursor.at(region.path)));
const cursor = createCursor((row) => {
  viewer.highlight(regions.get(row.dataset.path), [...regions.values()]);
  for (const button of buttons) button.disabled = !isMarkable(row);
});
const questions = createQuestions(address, describe, draw);

const nameOf = (mark) => mark && part(`[data-mark=${mark}]`).dataset.name;
const isMarkable = (row) => row?.classList.contains("markable");
const isUnmarked = (row) => isMarkable(row) && !markOf(row).mark;

function markOf({ dataset: { path } }) {
  const waiting = outbox.waiting(address).findLast(({ content }) => content.path === path);
  if (waiting) return { mark: waiting.content.mark, by: "waiting" };
  return Object.hasOwn(marking.marks, path) ? marking.marks[path] : { mark: null, by: "" };
}

function describe({ content, receipt: { differences: [difference] } }) {
  return {
    lines: [{ name: content.text, mine: nameOf(content.mark), difference: difference && { ...difference, theirs: nameOf(difference.theirs) } }],
    apply: () => send({ ...content, replaces: difference?.theirs ?? content.replaces }),
  };
}

function draw() {
  for (const row of cursor.rows.filter(isMarkable)) {
    const { mark, by } = markOf(row);
    Object.assign(row.querySelector(".badge"), {
      className: `badge ${!mark ? "warning" : mark === "real_error" ? "error" : "ok"}`,
      textContent: nameOf(mark) ?? "not reviewed",
    });
    row.querySelector(".by").textContent = by;
  }
  // A mark that was not saved is no step to undo.
  for (const { id } of outbox.questions()) history.remove(id);
  questions.draw();
  if (!marking.total) return;
  const [marked, total] = [marking.marked, marking.total].map((count) => count.toLocaleString("en"));
  part(".meter progress").value = marking.marked;
  part(".meter span").textContent = `${marked} of ${total} marked`;
}

function send(content) {
  const { id } = outbox.add(address, content);
  history.push({ ...content, id, position, mark: content.replaces, replaces: content.mark });
}

function unmarked() {
  const row = cursor.following(isUnmarked);
  if (row && row !== cursor.chosen()) cursor.choose(row);
  else leaveWhenSaved(`${audit}/next?after=${position}`);
}

function give(mark) {
  const row = cursor.chosen();
  // A key pressed ahead is meant for the next document.
  if (!isMarkable(row) || isLeaving()) return;
  const replaces = markOf(row).mark;
  if (mark === replaces) return;
  send({ path: row.dataset.path, text: JSON.parse(row.dataset.text), mark, replaces });
  if (mark && !replaces) unmarked();
}

function undo() {
  const step = history.last();
  if (!step) return;
  const { id, position: at, ...content } = step;
  history.remove(id);
  outbox.add(marksOf(at), content, new URL(history.addressOf(step), location).pathname);
  if (at === position) cursor.choose(cursor.at(step.path));
  else leaveWhenSaved(history.addressOf(step));
}

const follow = (id) => () => part(id) && leaveWhenSaved(part(id).href);
const actions = withButtons({
  ...Object.fromEntries(buttons.map(({ dataset: { mark } }) => [mark, () => give(mark)])),
  clear: () => give(null),
  unmarked,
  undo,
  previous: follow("#previous"),
  next: follow("#next"),
  list: follow("#list"),
  mend() {
    const { label, path } = cursor.chosen()?.dataset ?? {};
    leaveWhenSaved(`${part("#mend").href}#${encodeURIComponent(label ?? path ?? "")}`);
  },
});

outbox.watch((news) => {
  if (news.change?.address === address && news.view) marking = news.view;
  draw();
});
draw();
cursor.choose(cursor.linked() ?? cursor.following(isUnmarked) ?? cursor.rows[0]);
bindKeys({
  ...viewer.shortcuts,
  ...cursor.shortcuts,
  ...questions.shortcuts,
  ...Object.fromEntries(buttons.map((button, index) => [index + 1, actions[button.dataset.mark]])),
  d: actions.clear,
  n: actions.unmarked,
  u: actions.undo,
  "Ctrl+z": actions.undo,
  ArrowLeft: actions.previous,
  ArrowRight: actions.next,
  q: actions.list,
  m: (event) => (questions.first() ? questions.shortcuts.m : actions.mend)(event),
});
