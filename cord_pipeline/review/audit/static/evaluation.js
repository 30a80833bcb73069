// An evaluation's own page: start marking, or go back to the last mark.

import { bindKeys } from "/static/keys.js";
import { markHistory } from "./mark_history.js";
import { leaveFor, part } from "./rows.js";

const history = markHistory(part("main").dataset.audit);
const step = history.last();
if (step) Object.assign(part("#undo"), { href: history.addressOf(step), hidden: false });

bindKeys({ Enter: () => leaveFor(part("#start")?.href), u: () => leaveFor(part("#undo").href) });
