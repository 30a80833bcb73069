// Choosing a version and two rounds.

const form = document.querySelector(".picker");

form?.addEventListener("change", ({ target }) => {
  // Another version has other rounds, so the server chooses its latest.
  if (target.name === "version") location.assign(`/rounds?${new URLSearchParams({ version: target.value })}`);
  else form.submit();
});
