// The keys that every list has, as in the queue.

const links = [...document.querySelectorAll(".queue .name a")];
const move = (step) => () => links[Math.max(0, links.indexOf(document.activeElement) + step)]?.focus();

export const follow = (selector) => () => document.querySelector(`${selector}:not([hidden])`)?.click();
export const listKeys = { j: move(1), ArrowDown: move(1), k: move(-1), ArrowUp: move(-1), Enter: follow("#start") };
