"use strict";

// Each document is a <tbody> of its own, so that its judged values move with it.
function sortBy(header) {
  const table = header.closest("table");
  const ascending = header.getAttribute("aria-sort") !== "ascending";
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const figure = (body) => body.rows[0].cells[header.cellIndex].dataset.sort;
  const undefinedLast = (one, other) => (figure(one) === "") - (figure(other) === "");
  const byFigure = (one, other) => (figure(one) - figure(other)) * (ascending ? 1 : -1);
  table.append(...[...table.tBodies].sort((a, b) => undefinedLast(a, b) || byFigure(a, b)));
}

function toggle(button) {
  const values = document.getElementById(button.getAttribute("aria-controls"));
  values.hidden = !values.hidden;
  button.setAttribute("aria-expanded", String(!values.hidden));
}

document.addEventListener("click", ({ target }) => {
  const header = target.closest("table.documents > thead th");
  const button = target.closest("table.documents > tbody > tr")?.querySelector("[aria-controls]");
  if (header) sortBy(header);
  else if (button) toggle(button);
});
