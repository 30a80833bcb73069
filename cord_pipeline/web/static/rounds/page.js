// Two rounds: shows the overview or one document, as the address says.
//
// An offline file takes these scripts in by their addresses, so they import from /static/ only.

import { element, part } from "/static/elements.js";
import { bindKeys } from "/static/keys.js";
import { documentKeys, drawDocument } from "/static/rounds/document.js";
import { drawList, pageOf } from "/static/rounds/list.js";
import { FILTERS, addressOf, currentView, documents, select, slicesOf } from "/static/rounds/selection.js";

function showDocument(view, selected) {
  const listed = documents.find(({ id }) => id === view.document);
  const place = selected.findIndex(({ id }) => id === view.document);
  const chips = new Set([...FILTERS.map((name) => view[name]), ...(listed ? slicesOf(listed) : [])].filter(Boolean));
  const position = place < 0 ? "" : `· ${(place + 1).toLocaleString("en")} of ${selected.length.toLocaleString("en")}`;
  part("#name").textContent = view.document;
  part("#place").replaceChildren(position, ...[...chips].map((text) => element("span", "chip", text)));
  part("#list").href = addressOf({ ...view, document: "", page: pageOf(place) });
  for (const [id, to] of [["#previous", selected[place - 1]], ["#next", selected[place + 1]]]) {
    Object.assign(part(id), { hidden: !to, href: addressOf({ ...view, document: to?.id }) });
  }
  drawDocument(listed, view);
}

function show() {
  const view = currentView();
  part("#document").hidden = !view.document;
  part("#overview").hidden = part(".above").hidden = Boolean(view.document);
  if (view.document) return showDocument(view, select(view));
  drawList(view, select(view));
  if (location.hash) part("#documents").scrollIntoView();
}

const follow = (selector) => () => part(`${selector}:not([hidden])`)?.click();

function moveInList(by) {
  const links = [...document.querySelectorAll("#documents .name a")];
  links[Math.max(0, links.indexOf(document.activeElement) + by)]?.focus();
}

const inDocument = { ...documentKeys, ArrowLeft: follow("#previous"), ArrowRight: follow("#next"), q: follow("#list"), m: follow("#mend") };
const inOverview = { j: () => moveInList(1), k: () => moveInList(-1), "[": follow("[rel=prev]"), "]": follow("[rel=next]") };

bindKeys(inDocument, () => !part("#document").hidden);
bindKeys(inOverview, () => part("#document").hidden);
addEventListener("hashchange", show);
show();
