// An evaluation's own page: start marking, or go back to the last mark.

import { part } from "/static/elements.js";
import { bindKeys } from "/static/keys.js";
import { follow, listKeys } from "./lists.js";
import { markHistory } from "./mark_history.js";

const history = markHistory(part("main").dataset.audit);
const step = history.last();
if (step) Object.assign(part("#undo"), { href: history.addressOf(step), hidden: false });

bindKeys({
  ...listKeys,
  u: follow("#undo"),
  q: follow(".top [aria-current]"),
  "[": follow("[rel=prev]"),
  "]": follow("[rel=next]"),
});
