// Draws the fields and the history.

import { button, element } from "../elements.js";

const MARKS = { kept: "✓ accepted", edited: "✓ edited", added: "✓ added", deleted: "deleted" };

function drawRow(row, group) {
  // The score of a waiting text is not known yet.
  const { badge, doubt, broken } = row.isWaiting ? { broken: [] } : row;
  const drawn = element(
    "div",
    ["row", row.outcome, badge, row.checked && "checked", row.isWaiting && "waiting"].filter(Boolean).join(" "),
    element("span", "label", group.name ? row.key.slice(group.name.length + 1) : row.key),
    element("span", "text", row.isMissing ? "missing" : (row.text ?? row.predicted ?? row.lastText)),
    element("span", "mark", row.checked && MARKS[row.outcome]),
    row.isWaiting ? element("span", "chip", "waiting") : element("span", badge && `badge ${badge}`, badge, badge && element("b", "", row.score)),
    row.outcome === "edited" && element("span", "detail", "was ", element("s", "", row.predicted)),
    doubt && element("span", row.isSlight || row.checked ? "detail slight" : "detail", doubt),
    ...broken.map((rule) => element("span", "detail rule", rule)),
  );
  Object.assign(drawn.dataset, { id: row.id, key: row.key });
  return drawn;
}

export function drawGroups(groups, onDelete) {
  return groups.map((group) => {
    const remove = group.name && button("Delete line item", () => onDelete(group), "quiet");
    if (remove) remove.tabIndex = -1;
    return element("section", "group", element("h2", "", group.title, remove), ...group.rows.map((row) => drawRow(row, group)));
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
