// One document of an evaluation: browse its values, and mark the misread ones.

import { bindKeys } from "/static/keys.js";
import { createViewer } from "/static/viewer.js";
import { markHistory } from "./mark_history.js";
import { createCursor, leaveFor, part, queued, save } from "./rows.js";

const { audit, position } = part("main").dataset;
const view = JSON.parse(part("#view").textContent);
const buttons = [...document.querySelectorAll("[data-mark]")];
const history = markHistory(audit);
const regions = new Map(Object.entries(view.regions).map(([path, region]) => [path, { ...region, path }]));
let marking = view.marking;

const rowAt = (path) => cursor.rows.find((row) => row.dataset.path === path);
const viewer = createViewer(part(".viewer"), (region) => cursor.choose(rowAt(region.path)));
const cursor = createCursor((row) => {
  viewer.highlight(regions.get(row.dataset.path), [...regions.values()]);
  for (const button of buttons) button.disabled = !isMarkable(row);
});

const isMarkable = (row) => row?.classList.contains("markable");
const markOf = (row) => (Object.hasOwn(marking.marks, row.dataset.path) ? marking.marks[row.dataset.path] : null);
const isUnmarked = (row) => isMarkable(row) && !markOf(row);

function draw() {
  for (const row of cursor.rows.filter(isMarkable)) {
    const held = markOf(row);
    Object.assign(row.querySelector(".badge"), {
      className: `badge ${!held ? "warning" : held.mark === "real_error" ? "error" : "ok"}`,
      textContent: held ? part(`[data-mark=${held.mark}]`).dataset.name : "not reviewed",
    });
    row.querySelector(".by").textContent = held?.by ?? "";
  }
  if (!marking.total) return;
  const [marked, total] = [marking.marked, marking.total].map((count) => count.toLocaleString("en"));
  part(".meter progress").value = marking.marked;
  part(".meter span").textContent = `${marked} of ${total} marked`;
}

const send = ({ position, ...wish }) => save(`${audit}/documents/${position}/marks`, wish);

function unmarked() {
  const row = cursor.following(isUnmarked);
  if (row && row !== cursor.chosen()) cursor.choose(row);
  else leaveFor(`${audit}/next?after=${position}`);
}

async function give(mark) {
  const row = cursor.chosen();
  if (!isMarkable(row)) return;
  const before = { position, path: row.dataset.path, text: JSON.parse(row.dataset.text), mark: markOf(row)?.mark ?? null };
  if (mark === before.mark) return;
  marking = await send({ ...before, mark, replaces: before.mark });
  history.push({ ...before, replaces: mark });
  draw();
  if (mark && !before.mark) unmarked();
}

async function undo() {
  const step = history.last();
  if (!step) return;
  const answer = await send(step).catch((error) => {
    if (error.cause === 400) history.pop(); // refused for good, so it must not bar the steps before it
    throw error;
  });
  history.pop();
  if (step.position !== position) return leaveFor(history.addressOf(step));
  marking = answer;
  draw();
  cursor.choose(rowAt(step.path));
}

const follow = (id) => () => leaveFor(part(id)?.href);
const actions = queued({
  ...Object.fromEntries(buttons.map(({ dataset: { mark } }) => [mark, () => give(mark)])),
  clear: () => give(null),
  unmarked,
  undo,
  previous: follow("#previous"),
  next: follow("#next"),
  list: follow("#list"),
  mend() {
    const { label, path } = cursor.chosen()?.dataset ?? {};
    leaveFor(`${part("#mend").href}#${encodeURIComponent(label ?? path ?? "")}`);
  },
});

draw();
cursor.choose(cursor.linked() ?? cursor.following(isUnmarked) ?? cursor.rows[0]);
bindKeys({
  ...viewer.shortcuts,
  ...cursor.shortcuts,
  ...Object.fromEntries(buttons.map((button, index) => [index + 1, actions[button.dataset.mark]])),
  d: actions.clear,
  n: actions.unmarked,
  u: actions.undo,
  "Ctrl+z": actions.undo,
  ArrowLeft: actions.previous,
  ArrowRight: actions.next,
  q: actions.list,
  m: actions.mend,
});
