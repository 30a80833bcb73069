// A list of rows with one chosen, and requests that are sent one after another.

import { post, reviewer } from "/static/reviewer.js";

export const part = (selector) => document.querySelector(selector);

export function createCursor(onChoose) {
  const rows = [...document.querySelectorAll(".row")];
  let chosen = null;

  function choose(row) {
    if (!row) return;
    chosen?.removeAttribute("aria-current");
    chosen = row;
    row.hidden = false;
    row.setAttribute("aria-current", "true");
    row.scrollIntoView({ block: "nearest" });
    onChoose(row);
  }

  const shown = () => rows.filter((row) => !row.hidden);
  const move = (by) => () => inTurn(() => choose(shown()[shown().indexOf(chosen) + by]));
  for (const row of rows) row.addEventListener("click", () => inTurn(() => choose(row)));
  return {
    rows,
    choose,
    chosen: () => chosen,
    // The first row after the chosen one that passes, from the top again if need be.
    following(passes) {
      const next = rows.indexOf(chosen) + 1;
      return [...rows.slice(next), ...rows.slice(0, next)].find(passes);
    },
    linked: () => rows.find((row) => row.dataset.path === new URLSearchParams(`at=${location.hash.slice(1)}`).get("at")),
    shortcuts: { j: move(1), ArrowDown: move(1), k: move(-1), ArrowUp: move(-1) },
  };
}

let last = Promise.resolve();
let epoch = 0;
let isLeaving = false;

// Keys pressed ahead wait for the save before them, and are dropped if that fails or the page is left.
export function inTurn(work) {
  const asked = epoch;
  last = last.then(() => asked === epoch && !isLeaving && work()).catch((error) => {
    epoch += 1;
    complain(error.message);
  });
}

export function leaveFor(address) {
  if (!address) return;
  isLeaving = true;
  location.assign(address);
}

// A page that the browser brings back would show decisions as they once were.
addEventListener("pageshow", (event) => event.persisted && location.reload());

export function complain(message) {
  Object.assign(part("#trouble"), { textContent: message, hidden: !message });
}

export async function save(address, content) {
  const answer = await post(address, { ...content, reviewer: await reviewer() }).catch(() => null);
  if (answer?.status !== 200) {
    throw new Error(`Not saved. ${answer?.body.error ?? "The server does not answer."}`, { cause: answer?.status });
  }
  complain("");
  return answer.body;
}

// Wires the footer's buttons, and gives back the same actions for `bindKeys`.
export function queued(actions) {
  const entries = Object.entries(actions).map(([name, work]) => [name, (event) => event.repeat || inTurn(work)]);
  for (const [name, start] of entries) {
    const button = part(`[data-act=${name}], button[data-mark=${name}]`);
    button?.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
    button?.addEventListener("click", start);
  }
  return Object.fromEntries(entries);
}
