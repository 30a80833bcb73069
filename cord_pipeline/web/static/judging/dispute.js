// Draws one dispute: its page, its two values with their difference marked, and its row.

import { element, part, tell } from "/static/elements.js";
import { createViewer } from "/static/viewer.js";

export const viewer = createViewer(part(".viewer"));

let loadedAhead = new Map(); // images by address; the browser keeps a picture while one holds it

const shortKey = (key) => key.split(".").at(-1);

function drawSide(cells, { isRow }) {
  if (!cells.length) return [element("i", "", isRow ? "There is no such row" : "There is no such value")];
  return cells.map(([key, pieces]) =>
    element("span", "cell", isRow && element("small", "", shortKey(key)), ...pieces.map(([text, differs]) => (differs ? element("mark", "", text) : text))),
  );
}

export function drawDispute(dispute) {
  Object.assign(part("#dispute"), { hidden: !dispute }).dataset.id = dispute?.id ?? "";
  part("#name").textContent = dispute?.document ?? "";
  viewer.open(dispute?.pages ?? []);
  viewer.zoomTo(dispute?.regions ?? []);
  if (!dispute) return;
  part("#asking").textContent = dispute.isRow ? "Is this a row of" : "Which is right for";
  part("#key").textContent = `${dispute.key}?`;
  for (const side of "ab") part(`#side-${side}`).replaceChildren(...drawSide(dispute[side], dispute));
  part("#type").hidden = dispute.isRow;
  part("#row").hidden = !dispute.beside.length;
  part("#row dl").replaceChildren(...dispute.beside.flatMap(([key, text]) => [element("dt", "", shortKey(key)), element("dd", "", text)]));
  tell(part("#text"), dispute.text);
}

// Fetches the pages that these disputes open on. The last ones are kept for undo.
export function loadAhead(disputes) {
  const addresses = disputes.flatMap(({ pages, regions }) => [pages[0], pages[regions[0]?.page]]).filter(Boolean);
  const load = (src) => {
    const image = Object.assign(new Image(), { src });
    image.decode().catch(() => loadedAhead.delete(src)); // the server is away: next time, then
    return image;
  };
  loadedAhead = new Map([...new Set(addresses)].map((address) => [address, loadedAhead.get(address) ?? load(address)]));
}
