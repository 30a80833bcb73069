// The list of doubted labels, and the button that freezes the accepted mends.

import { part, tell } from "/static/elements.js";
import { bindKeys } from "/static/keys.js";
import { outbox } from "/static/outbox.js";
import { post } from "/static/server.js";
import { follow, listKeys } from "./lists.js";

const FREEZE_MS = 600_000;

const button = part("#freeze");
const complain = (text) => tell(part("#trouble"), text);

button?.addEventListener("click", async () => {
  if (outbox.waiting().length) return complain("Some of your changes are still waiting. Freeze once they are saved.");
  const { address, base, digest } = button.dataset;
  button.disabled = true;
  const answer = await post(address, { base, digest }, { patience: FREEZE_MS });
  if (answer?.body.isNew) return location.reload();
  button.disabled = false;
  if (answer?.status === 200) complain(`${answer.body.version} already has just these labels. Use that version.`);
  else complain(answer?.body.error ?? "Reload the page to see whether it was frozen.");
});

// A decision that was still waiting is not in the list yet.
outbox.watch(({ change }) => change?.address.endsWith("/mends") && !outbox.waiting().length && location.reload());
bindKeys({ ...listKeys, q: follow(".top [aria-current]") });
