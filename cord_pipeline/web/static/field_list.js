// Draws the fields. Users' text only ever goes in as text nodes.

const MARKS = { kept: "✓ accepted", edited: "✓ edited", added: "✓ added", deleted: "deleted" };

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

export function button(label, onClick, className) {
  const made = element("button", className, ...[label].flat());
  made.addEventListener("click", onClick);
  return made;
}

function drawRow(row) {
  const shown = row.outcome === "missing" ? "missing" : (row.text ?? row.predicted);
  const drawn = element(
    "div",
    ["row", row.outcome, row.badge, row.checked && "checked"].filter(Boolean).join(" "),
    element("span", "label", row.label),
    element("span", "text", shown),
    element("span", "mark", row.checked && MARKS[row.outcome]),
    element("span", row.badge && `badge ${row.badge}`, row.badge, row.badge && element("b", "", row.score)),
    row.outcome === "edited" && element("span", "detail", "was ", element("s", "", row.predicted)),
    row.doubt && element("span", row.isSlight || row.checked ? "detail slight" : "detail", row.doubt),
    ...row.broken.map((rule) => element("span", "detail rule", rule)),
  );
  Object.assign(drawn.dataset, { id: row.id, key: row.key });
  return drawn;
}

export function drawGroups(groups, onDelete) {
  return groups.map((group) => {
    const remove = group.name && button("Delete line item", () => onDelete(group), "quiet");
    if (remove) remove.tabIndex = -1;
    return element("section", "group", element("h2", "", group.title, remove), ...group.rows.map(drawRow));
  });
}

const VERBS = { accept: "accepted", edit: "edited", delete: "deleted", add: "added", finish: "finished the document", undo: "undid a step" };

export function describeAct(act, rows) {
  const keys = act.fields.map((field) => rows.find((row) => row.field === field)?.key ?? "a field");
  const values = act.values.length ? `: ${act.values.join(", ")}` : "";
  return `${act.reviewer} ${VERBS[act.action]} ${keys.join(", ")}`.trim() + values;
}

export function drawHistory(history, rows) {
  if (!history.length) return ["Nobody has changed this document yet."];
  return history.map((act) =>
    element("li", "", describeAct(act, rows), element("time", "", new Date(act.at).toLocaleString())),
  );
}
