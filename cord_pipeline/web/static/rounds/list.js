// The list of documents, with its filters and pages.

import { element, link, part } from "/static/elements.js";
import { CHANGES, FILTERS, addressOf, causes, countChanges, offered } from "/static/rounds/selection.js";

const PAGE_ROWS = 50;
const KEYS_NAMED = 3;

const form = part("#filters");
const number = new Intl.NumberFormat("en").format;
const extras = ([, , , added, gone, kept]) => added + gone + kept && `${number(gone + kept)} → ${number(added + kept)}`;

for (const name of FILTERS) {
  for (const value of offered[name]) {
    const isCause = name === "cause";
    form[name].append(Object.assign(new Option(isCause ? value.replaceAll("_", " ") : value, value), isCause && { title: causes.get(value) }));
  }
  form[name].hidden = !offered[name].length;
}
form.addEventListener("change", () => (location.hash = addressOf({ ...Object.fromEntries(new FormData(form)), page: 1 })));

function drawRow(listed, view) {
  const byChange = CHANGES.flatMap((change) => listed.faults.filter((fault) => fault.change === change));
  const keys = [...new Set(byChange.map(({ key }) => key))].filter(Boolean);
  const rest = keys.length > KEYS_NAMED ? ` and ${keys.length - KEYS_NAMED} more` : "";
  return element(
    "tr",
    "",
    element("td", "name", link(listed.id, addressOf({ ...view, page: "", document: listed.id }))),
    element("td", "numeric wide muted", listed.before),
    element("td", "numeric wide muted", listed.after),
    element("td", "numeric", listed.change),
    ...["lost", "gained", "wide"].map((style, at) => element("td", `numeric ${style}`, listed.counts[at] && number(listed.counts[at]))),
    element("td", "numeric wide", extras(listed.counts)),
    element("td", "muted wide keys", keys.slice(0, KEYS_NAMED).join(", ") + rest),
  );
}

export const pageOf = (place) => Math.floor(Math.max(0, place) / PAGE_ROWS) + 1;

export function drawList(view, selected) {
  for (const name of FILTERS) {
    // A key without a fault is not offered, but a link can name it.
    if (view[name] && ![...form[name].options].some(({ value }) => value === view[name])) form[name].append(new Option(view[name], view[name]));
    form[name].value = view[name] ?? "";
  }
  part("#clear").hidden = !FILTERS.some((name) => view[name]);
  const totals = countChanges(selected.flatMap(({ faults }) => faults));
  const labels = totals.slice(0, 3).map((count, at) => `${number(count)} ${CHANGES[at]}`).join(", ");
  part("#found").textContent = `${number(selected.length)} document${selected.length === 1 ? "" : "s"}: ${labels}${extras(totals) ? `; extra values ${extras(totals)}` : ""}`;

  const pages = pageOf(selected.length - 1);
  const page = Math.min(pages, Math.max(1, parseInt(view.page) || 1));
  part("#documents tbody").replaceChildren(...selected.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS).map((listed) => drawRow(listed, view)));
  part(".pages").hidden = pages < 2;
  part(".pages span").textContent = `Page ${number(page)} of ${number(pages)}`;
  for (const [rel, to] of [["prev", page - 1], ["next", page + 1]]) {
    Object.assign(part(`[rel=${rel}]`), { href: addressOf({ ...view, page: to }), hidden: to < 1 || to > pages });
  }
}
