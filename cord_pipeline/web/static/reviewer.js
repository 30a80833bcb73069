// The reviewer's name, which this browser remembers.

const button = document.querySelector("#reviewer");
const dialog = document.querySelector("#reviewer-dialog");
const input = dialog.querySelector("input");

export const knownReviewer = () => localStorage.getItem("reviewer");

function show() {
  if (knownReviewer()) button.textContent = knownReviewer();
}

function ask() {
  input.value = knownReviewer() ?? "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

// Asks until there is one, since no change is saved without it.
export async function reviewer() {
  while (!knownReviewer()) await ask();
  return knownReviewer();
}

dialog.querySelector("form").addEventListener("submit", () => {
  localStorage.setItem("reviewer", input.value.normalize().trim().replace(/\s+/g, " "));
  show();
});
button.addEventListener("click", () => ask().then(() => button.blur()));
show();
