// The document as the reviewer should see it: the server's view, with the waiting changes laid over it.

export const rowsOf = (groups) => groups.flatMap((group) => group.rows);

// In the order of the screen: where two systems disagree comes first.
export const disputedFirst = (rows) => [...rows.filter((row) => row.isDisputed), ...rows.filter((row) => !row.isDisputed)];

// How many objects, from the top down, two groups lie in together.
export const sharedDepth = (group, other) => (group?.place ?? []).findLastIndex((_, depth, place) => place[depth] === other.place?.[depth]) + 1;

// The name of the line item that a key belongs in. A known key decides, since a name may hold a dot.
export function groupName(groups, key) {
  const known = groups.find((group) => group.rows.some((row) => row.key === key));
  return known?.name ?? (key.includes(".") ? key.split(".")[0].trim() : "");
}

export function shownDocument(view, waiting) {
  const groups = view.groups.map((group) => ({ ...group, rows: group.rows.map((row) => ({ ...row })) }));
  // A change whose reply was lost is in the view already.
  const unsaved = waiting.filter((change) => !view.history.some((step) => step.id === change.id));
  const steps = view.history.map((step) => ({ ...step }));
  for (const { id, reviewer, content } of unsaved) {
    const undone = steps.find((step) => step.id === content.undoes);
    if (undone) Object.assign(undone, { stands: false, isWaiting: true });
    if (content.action === "add") insert(groups, content);
    steps.push({ fields: [], ...content, id, reviewer, stands: !undone && !content.undoes, isWaiting: true });
  }
  replay(rowsOf(groups), steps);
  const lastOfState = steps.findLast((step) => step.stands && ["finish", "reopen"].includes(step.action));
  return { groups: titled(visible(groups)), steps, finish: lastOfState?.action === "finish" ? lastOfState : null };
}

function insert(groups, { fields, beside, near = beside, under, new_line_item: isNew }) {
  const name = under ?? groupName(groups, fields[0].key);
  const kin = groups.filter((group) => group.name === name);
  const holding = (id) => kin.find(({ rows }) => rows.some((row) => row.id === id));
  let group = holding(near) ?? holding(beside) ?? kin.at(-1);
  if (!group || (isNew && group.rows.some((row) => !row.isMissing))) {
    groups.splice(group ? groups.indexOf(group) + 1 : groups.length, 0, (group = { name, rows: [] }));
  }
  for (const { id, key } of fields) {
    const empty = group.rows.findIndex((row) => row.isMissing && row.key === key);
    group.rows.splice(empty < 0 ? group.rows.findLastIndex((row) => !row.isMissing) + 1 : empty, 0, { id, key, predicted: null, broken: [] });
  }
}

// As review/corrections.py does, so that a waiting undo shows too.
function replay(rows, steps) {
  const byId = new Map(rows.map((row) => [row.id, row]));
  for (const row of rows) row.text = row.predicted ?? null;
  for (const step of steps) {
    for (const { id, text, seen = text } of step.fields) {
      const row = byId.get(id);
      if (!row) continue;
      row.isWaiting ||= step.isWaiting;
      if (!step.stands) continue;
      if (step.action !== "accept") Object.assign(row, { text: text || null, lastText: text || row.text, checked: true });
      else if (seen === null || seen === row.text) row.checked = true;
    }
  }
  for (const row of rows) row.outcome = outcomeOf(row);
}

function outcomeOf({ isMissing, isDisputed, text, predicted, lastText }) {
  if (isMissing) return "missing";
  if (text === null) return (predicted ?? lastText) ? "deleted" : isDisputed ? "blank" : null;
  return predicted === null ? "added" : text === predicted ? "kept" : "edited";
}

function visible(groups) {
  const isFilled = (group, key) => group.rows.some((row) => row.key === key && row.text !== null);
  return groups
    .map((group) => ({ ...group, rows: group.rows.filter((row) => row.outcome && !(row.isMissing && isFilled(group, row.key))) }))
    .filter((group) => group.rows.length);
}

function titled(groups) {
  return groups.map((group) => {
    const kin = groups.filter(({ name }) => name === group.name);
    return { ...group, title: group.name && kin.length > 1 ? `${group.name} ${kin.indexOf(group) + 1}` : group.name || "fields" };
  });
}
