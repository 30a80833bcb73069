// Requests to the server, and the notice that it is away or hangs.

import { part, tell } from "./elements.js";

const SLOW_MS = 3000;
const GIVE_UP_MS = 15000;

const report = (fault) => tell(part("#connection"), fault && `${fault} Your changes are kept in this browser.`);

export const isServerAway = () => !part("#connection").hidden;

// Resolves to { status, body }, where an error's body is { error }; or to null if it is worth trying again.
// `patience` is how long the work itself may take, in ms.
export async function post(address, content, { headers = {}, patience = 0 } = {}) {
  const slow = setTimeout(() => report("The server does not answer."), patience + SLOW_MS);
  try {
    const response = await fetch(address, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...headers },
      body: JSON.stringify(content),
      signal: AbortSignal.timeout(patience + GIVE_UP_MS),
    });
    const isJson = response.headers.get("Content-Type") === "application/json";
    const body = isJson ? await response.json() : { error: await response.text() };
    const hasFailed = response.status >= 500;
    report(hasFailed ? `The server cannot save: ${body.error.replace(/\.?$/, ".")}` : "");
    return hasFailed ? null : { status: response.status, body };
  } catch {
    report("The server does not answer.");
    return null;
  } finally {
    clearTimeout(slow);
  }
}
