// A list of rows with one chosen, and the buttons below it.

import { onSingleClick, part } from "/static/elements.js";
import { stay } from "/static/outbox.js";

export function createCursor(onChoose) {
  const rows = [...document.querySelectorAll(".row")];
  let chosen = null;

  function choose(row) {
    if (!row) return;
    stay();
    chosen?.removeAttribute("aria-current");
    chosen = row;
    row.hidden = false;
    row.setAttribute("aria-current", "true");
    row.scrollIntoView({ block: "nearest" });
    onChoose(row);
  }

  const shown = () => rows.filter((row) => !row.hidden);
  const move = (by) => () => choose(shown()[shown().indexOf(chosen) + by]);
  const at = (path) => rows.find((row) => row.dataset.path === path);
  for (const row of rows) row.addEventListener("click", () => choose(row));
  return {
    rows,
    at,
    choose,
    chosen: () => chosen,
    // The first row after the chosen one that passes, from the top again if need be.
    following(passes) {
      const next = rows.indexOf(chosen) + 1;
      return [...rows.slice(next), ...rows.slice(0, next)].find(passes);
    },
    linked: () => at(new URLSearchParams(`at=${location.hash.slice(1)}`).get("at")),
    shortcuts: { j: move(1), ArrowDown: move(1), k: move(-1), ArrowUp: move(-1) },
  };
}

// Wires the footer's buttons, and gives back the same actions for `bindKeys`. None repeats.
export function withButtons(actions) {
  const entries = Object.entries(actions).map(([name, work]) => [name, (event) => event.repeat || work()]);
  for (const [name, start] of entries) {
    const button = part(`[data-act=${name}], button[data-mark=${name}]`);
    if (button) onSingleClick(button, start);
  }
  return Object.fromEntries(entries);
}
