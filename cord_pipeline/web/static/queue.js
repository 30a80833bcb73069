import { bindKeys } from "./keys.js";

const links = [...document.querySelectorAll(".queue .name a")];
const move = (step) => () => links[Math.max(0, links.indexOf(document.activeElement) + step)]?.focus();
const follow = (selector) => () => document.querySelector(selector)?.click();

bindKeys({
  j: move(1),
  ArrowDown: move(1),
  k: move(-1),
  ArrowUp: move(-1),
  Enter: follow("#start"),
  "[": follow("[rel=prev]"),
  "]": follow("[rel=next]"),
});
document.querySelector(".filters").addEventListener("change", (event) => event.currentTarget.submit());
