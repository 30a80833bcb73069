// What is being typed on this page, kept so that a reload does not lose it.

import home from "/home.js";

const NAME = `draft ${home} ${location.pathname}`;

export const draft = {
  read: () => JSON.parse(sessionStorage.getItem(NAME)),
  write: (content) => sessionStorage.setItem(NAME, JSON.stringify(content)),
  clear: () => sessionStorage.removeItem(NAME),
};

// A draft ends with its tab.
addEventListener("beforeunload", (event) => draft.read() && event.preventDefault());
