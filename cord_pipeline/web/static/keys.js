// Keyboard shortcuts that work on any layout and leave an input method alone.

const BY_POSITION = { BracketLeft: "[", BracketRight: "]", Equal: "=", Minus: "-", Space: " " };

// Safari ends a composition before its last keydown, and marks that one only by its code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

// Such as "a", "Shift+d", "Ctrl+z" or "ArrowDown". A Korean layout sends "ㅁ" or "Process" for A.
function nameOf(event) {
  let key = event.key;
  if (key === "Process" || /[^\x20-\x7e]/.test(key)) {
    key = BY_POSITION[event.code] ?? event.code.replace(/^(Key|Digit)/, "");
  }
  const isLetter = /^[a-z]$/i.test(key);
  const shifted = event.shiftKey && (isLetter || key.length > 1);
  const controlled = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  return (controlled ? "Ctrl+" : "") + (shifted ? "Shift+" : "") + (isLetter ? key.toLowerCase() : key);
}

export function bindKeys(shortcuts, applies = () => true) {
  document.addEventListener("keydown", (event) => {
    // A control of a dialog that has just closed can still have the focus.
    const isTyping = event.target.closest(":is(input, textarea, select):not(dialog *)") || event.isComposing;
    const isAlt = event.altKey && !event.getModifierState("AltGraph");
    if (event.defaultPrevented || isTyping || isAlt || document.querySelector("dialog[open]")) return;
    const name = nameOf(event);
    const pressesControl = (name === "Enter" || name === " ") && event.target.closest(":is(a, button, summary):not(dialog *)");
    if (pressesControl || !Object.hasOwn(shortcuts, name) || !applies()) return;
    event.preventDefault();
    shortcuts[name](event);
  });
}

for (const dialog of document.querySelectorAll("dialog")) {
  // The Enter that ends a composition must not also send the form, nor its Escape close it.
  dialog.addEventListener("keydown", (event) => {
    if (isComposing(event) && ["Enter", "Escape"].includes(event.key)) event.preventDefault();
  });
  dialog.querySelector("[data-close]")?.addEventListener("click", () => dialog.close());
}
