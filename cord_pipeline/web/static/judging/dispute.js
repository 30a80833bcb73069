// Draws one dispute: its page, its two values with their difference marked, and its row.

import { element, part, tell } from "/static/elements.js";
import { createViewer } from "/static/viewer.js";

export const viewer = createViewer(part(".viewer"));

// By address, as { image }. No cache may store a page, so they are kept here.
const loadedAhead = new Map();
let fetching = Promise.resolve();
let shown = null;

const shortKey = (key) => key.split(".").at(-1);

function drawSide(cells, { isRow }) {
  if (!cells.length) return [element("i", "", isRow ? "There is no such row" : "There is no such value")];
  return cells.map(([key, pieces]) =>
    element("span", "cell", isRow && element("small", "", shortKey(key)), ...pieces.map(([text, differs]) => (differs ? element("mark", "", text) : text))),
  );
}

function drawPage() {
  const { pages = [], regions = [] } = shown ?? {};
  viewer.open(pages.map((address) => loadedAhead.get(address)?.image?.src ?? address), regions[0]?.page);
  viewer.zoomTo(regions);
}

export function drawDispute(dispute) {
  Object.assign(part("#dispute"), { hidden: !dispute }).dataset.id = dispute?.id ?? "";
  part("#name").textContent = dispute?.document ?? "";
  shown = dispute;
  drawPage();
  if (!dispute) return;
  part("#asking").textContent = dispute.isRow ? "Is this a row of" : "Which is right for";
  part("#key").textContent = `${dispute.key}?`;
  for (const side of "ab") part(`#side-${side}`).replaceChildren(...drawSide(dispute[side], dispute));
  tell(part("#repeat"), dispute.repeat);
  part("#type").hidden = dispute.isRow;
  part("#row").hidden = !dispute.beside.length;
  part("#row dl").replaceChildren(...dispute.beside.flatMap(([key, text]) => [element("dt", "", shortKey(key)), element("dd", "", text)]));
  tell(part("#text"), dispute.text);
}

async function fetchPage(address, entry) {
  try {
    const response = await fetch(address);
    if (!response.ok) return;
    const image = Object.assign(new Image(), { src: URL.createObjectURL(await response.blob()) });
    await image.decode();
    entry.image = image;
    if (shown?.pages.includes(address) && !part(".viewer-empty").hidden) drawPage();
  } catch {
    loadedAhead.delete(address); // the server is away: next time, then
  }
}

// Fetches the pages that these disputes open on, one after the other, and lets go of the others.
export function loadAhead(disputes) {
  const wanted = new Set(disputes.map(({ pages, regions }) => pages[regions[0]?.page ?? 0]).filter(Boolean));
  for (const [address, { image }] of loadedAhead) {
    if (wanted.has(address) || shown?.pages.includes(address)) continue;
    if (image) URL.revokeObjectURL(image.src);
    loadedAhead.delete(address);
  }
  for (const address of [...wanted].filter((address) => !loadedAhead.has(address))) {
    const entry = {};
    loadedAhead.set(address, entry);
    fetching = fetching.then(() => loadedAhead.get(address) === entry && fetchPage(address, entry));
  }
}
