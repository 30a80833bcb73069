// One document: its page, and each label beside both answers.

import { element, part } from "/static/elements.js";
import { CHANGES, causes, countChanges, filtersValues, passes } from "/static/rounds/selection.js";
import { createViewer } from "/static/viewer.js";

const BADGES = { broken: "badge error", fixed: "badge ok", "still wrong": "badge warning", "new extra": "chip lost", "extra gone": "chip gained", "still extra": "chip" };

const viewer = createViewer(part(".viewer"), (region) => choose(lines.find((line) => line.region === region)));
let lines = [];
let chosen = null;
let audit = null;
let requests = 0;

// An offline file holds its documents; the app is asked for each.
async function load({ id, place }) {
  const embedded = part(`#document-${place}`);
  if (embedded) return JSON.parse(embedded.textContent);
  try {
    const response = await fetch(`${location.pathname}/document?${new URLSearchParams({ id })}`);
    const body = await response.json();
    return response.ok ? body : { notes: [body.error] };
  } catch {
    return { notes: ["The server does not answer. Start it, and reload the page."] };
  }
}

function readLine([change, key, path, label, ...rest], sizes) {
  const answers = rest.slice(0, 2).map(([text, at, isRight, cause]) => ({ text, at, isRight, cause }));
  let [box, page] = rest[2] ?? [];
  // An offline file's pages are scaled down, so their boxes become shares.
  if (box && sizes?.[page] && Math.max(...box) > 1) box = box.map((edge, at) => edge / sizes[page][at % 2]);
  return { change, key, path, label, answers, causes: answers.map(({ cause }) => cause), region: box && { box, page } };
}

function drawAnswer({ text, at, isRight, cause }, { path, label }) {
  const hasMoved = !isRight && at && at !== path;
  const why = [cause?.replaceAll("_", " "), hasMoved && `at ${at}`].filter(Boolean).join(", ");
  const shown = text === null ? element("i", "", label === null ? "–" : "nothing") : element("span", "", text);
  return element("td", isRight ? "" : "wrong", shown, why && Object.assign(element("small", "", why), { title: causes.get(cause) ?? "" }));
}

function drawLine(line, mends) {
  const [, mended, by] = mends.find(([path]) => path === line.path) ?? [];
  const label = line.label === null ? element("i", "", "no label") : element("span", "", line.label);
  line.row = element(
    "tr",
    line.change.replace(" ", "-"),
    element("th", "", element("span", "", line.path || line.key), BADGES[line.change] && element("span", BADGES[line.change], line.change)),
    element("td", "", label, by && element("ins", "", mended ? `${by} mended it to ${mended}` : `${by} removed it`)),
    ...line.answers.map((answer) => drawAnswer(answer, line)),
  );
  line.row.addEventListener("click", () => choose(line));
  return line.row;
}

function choose(line) {
  chosen?.row.removeAttribute("aria-current");
  chosen = line;
  line?.row.setAttribute("aria-current", "true");
  line?.row.scrollIntoView({ block: "nearest" });
  viewer.highlight(line?.region, lines.map(({ region }) => region).filter(Boolean));
  const back = new URLSearchParams({ back: location.pathname + location.hash });
  Object.assign(part("#mend"), { hidden: !audit, href: `${audit}?${back}#${encodeURIComponent(line?.path ?? "")}` });
}

export async function drawDocument(listed, view) {
  const request = ++requests;
  const draw = ({ notes = [], pages = [], mends = [], ...loaded }) => {
    lines = (loaded.lines ?? []).map((line) => readLine(line, loaded.sizes));
    audit = loaded.audit;
    part("#notes").replaceChildren(...notes.map((note) => element("p", "notice warning", note)));
    part("#fields tbody").replaceChildren(...lines.map((line) => drawLine(line, mends)));
    part("#counts").replaceChildren(...countChanges(lines).flatMap((count, at) => (count ? element("span", BADGES[CHANGES[at]], `${count} ${CHANGES[at]}`) : [])));
    viewer.open(pages);
    const sought = filtersValues(view) ? lines.filter(passes(view)) : lines;
    choose(CHANGES.map((change) => sought.find((line) => line.change === change)).find(Boolean) ?? lines[0]);
  };
  // Until it has come, the last document is dimmed and its label cannot be mended by mistake.
  part("#document").ariaBusy = "true";
  part("#mend").hidden = true;
  const loaded = listed ? await load(listed) : { notes: ["This comparison has no such document."] };
  if (request !== requests) return;
  draw(loaded);
  part("#document").ariaBusy = "false";
}

const move = (by) => () => choose(lines[lines.indexOf(chosen) + by] ?? chosen);

function nextFault() {
  const after = lines.indexOf(chosen) + 1;
  choose([...lines.slice(after), ...lines.slice(0, after)].find(({ change }) => change !== "right") ?? chosen);
}

export const documentKeys = { ...viewer.shortcuts, j: move(1), ArrowDown: move(1), k: move(-1), ArrowUp: move(-1), n: nextFault };
