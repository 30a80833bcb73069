// Draws the fields and the history.

import { button, element } from "../elements.js";
import { form } from "./editor.js";

const MARKS = { kept: "✓ accepted", edited: "✓ edited", added: "✓ added", deleted: "deleted", blank: "✓ left empty" };

const shortName = (row, group) => (group.name ? row.key.slice(group.name.length + 1) : row.key);
const textOf = (row) => row.text ?? row.predicted ?? row.lastText ?? (row.isMissing && row.badge ? "missing" : "empty");

function drawRow(row, name, ...more) {
  // The score of a waiting text is not known yet.
  const { badge, doubt, broken } = row.isWaiting ? { broken: [] } : row;
  const { description, isRequired } = form.keys.get(row.key) ?? {};
  const drawn = element(
    "div",
    ["row", row.outcome, badge, row.checked && "checked", row.isWaiting && "waiting"].filter(Boolean).join(" "),
    element("span", isRequired ? "label required" : "label", name),
    element("span", "text", textOf(row)),
    element("span", "mark", row.checked && MARKS[row.outcome]),
    row.isWaiting ? element("span", "chip", "waiting") : element("span", badge && `badge ${badge}`, badge, badge && element("b", "", row.score)),
    ...more,
    description && element("span", "detail description", description),
    row.outcome === "edited" && !row.isDisputed && element("span", "detail", "was ", element("s", "", row.predicted)),
    doubt && !row.isDisputed && element("span", row.isSlight || row.checked ? "detail slight" : "detail", doubt),
    ...broken.map((rule) => element("span", "detail rule", rule)),
  );
  Object.assign(drawn.dataset, { id: row.id, key: row.key });
  return drawn;
}

// A disputed value is settled at the top. In its own place it is only shown, and a click leads up to it.
function drawEcho(row, name) {
  const drawn = element("div", `echo ${row.outcome}`, element("span", "label", name), element("span", "text", textOf(row)), element("span", "mark", "↑ disputed"));
  drawn.dataset.id = row.id;
  return drawn;
}

// `systems` names the two, and `onChoose(row, side)` takes the answer of one.
export function drawDisputes(groups, systems, onChoose) {
  const rows = groups.flatMap((group) =>
    group.rows.filter((row) => row.isDisputed).map((row) => {
      const answers = [row.predicted, row.secondText].map((text, side) => {
        const label = [element("kbd", "", String(side + 1)), element("small", "", systems[side]), element(text ? "b" : "i", "", text ?? "nothing")];
        return Object.assign(button(label, () => onChoose(row, side)), { tabIndex: -1, ariaPressed: Boolean(row.checked && row.text === text) });
      });
      const agreed = group.name && group.rows.find((other) => other.text && !other.isDisputed);
      const name = group.name ? `${group.title}: ${shortName(row, group)}` : row.key;
      return drawRow(row, name, element("span", "detail answers", ...answers), agreed && element("span", "detail", `Beside “${agreed.text}”`));
    }),
  );
  return rows.length ? [element("section", "group disputes", element("h2", "", `${systems.join(" and ")} disagree`), ...rows)] : [];
}

export function drawGroups(groups, onDelete) {
  return groups.map((group) => {
    const remove = group.name && group.isList !== false && button("Delete line item", () => onDelete(group), "quiet");
    if (remove) remove.tabIndex = -1;
    const rows = group.rows.map((row) => (row.isDisputed ? drawEcho : drawRow)(row, shortName(row, group)));
    const description = group.description && element("p", "muted about", group.description);
    return element("section", "group", element("h2", "", group.title, remove), description, ...rows);
  });
}

const VERBS = {
  accept: "accepted", edit: "edited", delete: "deleted", add: "added",
  finish: "finished the document", reopen: "reopened the document", undo: "undid a step",
};

function describeStep({ reviewer, action, fields }, rows) {
  const keys = fields.map(({ id }) => rows.find((row) => row.id === id).key);
  const texts = fields.map(({ text }) => text).filter(Boolean).join(", ");
  return `${reviewer} ${VERBS[action]} ${keys.join(", ")}`.trim() + (texts && `: ${texts}`);
}

export function drawHistory(history, rows) {
  if (!history.length) return ["Nobody has changed this document yet."];
  return history.map((step) => {
    const told = element(step.stands || step.action === "undo" ? "span" : "s", "", describeStep(step, rows));
    return element("li", "", told, element("time", "", new Date(step.at).toLocaleString()));
  });
}
