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

export function bindKeys(shortcuts) {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.closest("input, textarea, select") || event.isComposing;
    const isAlt = event.altKey && !event.getModifierState("AltGraph");
    if (isTyping || isAlt || document.querySelector("dialog[open]")) return;
    const name = nameOf(event);
    const pressesControl = (name === "Enter" || name === " ") && event.target.closest("a, button, summary");
    if (pressesControl || !Object.hasOwn(shortcuts, name)) return;
    event.preventDefault();
    shortcuts[name](event);
  });
}
