// Tells the server that this document is open here, and shows who else has it open.

import { knownReviewer } from "../reviewer.js";
import { post } from "../server.js";

const EVERY_MS = 8000;

export function watchVisits(address, notice) {
  const tab = crypto.randomUUID();
  const visit = () => ({ tab, reviewer: knownReviewer() ?? "Somebody" });

  async function announce() {
    const answer = await post(address, visit());
    const others = answer?.status === 200 ? answer.body : [];
    notice.hidden = !others.length;
    notice.textContent = `${others.join(" and ")} also ${others.length > 1 ? "have" : "has"} this document open.`;
  }

  addEventListener("pagehide", () => {
    const content = JSON.stringify({ ...visit(), leaving: true });
    navigator.sendBeacon(address, new Blob([content], { type: "application/json" }));
  });
  setInterval(announce, EVERY_MS);
  announce();
}
