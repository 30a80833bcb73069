// Finds and makes elements. Users' text only ever goes in as text nodes.

export const part = (selector) => document.querySelector(selector);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

export const link = (text, href) => Object.assign(element("a", "", text), { href });

export function button(label, onClick, className) {
  const made = element("button", className, ...[label].flat());
  made.type = "button";
  onSingleClick(made, onClick);
  return made;
}

// The second click of a double click would hit whatever the first one brought up.
export function onSingleClick(control, onClick) {
  control.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  control.addEventListener("click", (event) => event.detail > 1 || onClick(event));
}

export function tell(notice, text) {
  Object.assign(notice, { textContent: text, hidden: !text });
}
