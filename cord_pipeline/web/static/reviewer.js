// The reviewer's name, which this browser remembers, and requests to the server.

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

// Resolves to { status, body }; an error's body is { error }. Rejects if there is no answer.
export async function post(address, content) {
  const response = await fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(content),
  });
  const isJson = response.headers.get("Content-Type") === "application/json";
  return { status: response.status, body: isJson ? await response.json() : { error: await response.text() } };
}

dialog.querySelector("form").addEventListener("submit", () => {
  localStorage.setItem("reviewer", input.value.trim());
  show();
});
button.addEventListener("click", () => ask().then(() => button.blur()));
show();
