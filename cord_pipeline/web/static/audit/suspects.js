// The list of doubted labels, and the button that freezes the accepted mends.

import { bindKeys } from "/static/keys.js";
import { post } from "/static/reviewer.js";
import { follow, listKeys } from "./lists.js";
import { complain, part } from "./rows.js";

const button = part("#freeze");

button?.addEventListener("click", async () => {
  button.disabled = true;
  const answer = await post(button.dataset.address, { base: button.dataset.base }).catch(() => null);
  if (answer?.body.isNew) return location.reload();
  button.disabled = false;
  if (answer?.status === 200) complain(`${answer.body.version} already has just these labels. Use that version.`);
  else complain(answer?.body.error ?? "The server does not answer.");
});

bindKeys({ ...listKeys, q: follow(".top [aria-current]") });
