// Sends a reviewer's wishes one at a time, in order, and keeps each until the server has answered.

import { post, reviewer } from "./reviewer.js";

const RETRY_MS = 1500;

// `told` has: saved(view, wish), outdated(view, wishes), refused(message, wishes) and status(text, isBad).
export function createSaver(address, firstRevision, told) {
  const waiting = [];
  let revision = firstRevision;

  async function send(wish) {
    for (let isRetry = false; ; isRetry = true) {
      const content = { ...wish, revision, reviewer: await reviewer() };
      const answer = await post(address, content).catch(() => null);
      if (answer && answer.status < 500) {
        // A server that died between saving and answering already has this very wish.
        const last = answer.body.history?.[revision];
        const wasSaved = isRetry && answer.body.revision === revision + 1
          && last.reviewer === content.reviewer && last.action === wish.action;
        return wasSaved ? { ...answer, status: 200 } : answer;
      }
      told.status(`Not saved yet: ${answer?.body.error ?? "the server does not answer."} Trying again…`, true);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  async function drain() {
    let isSaved = false;
    while (waiting.length) {
      told.status("Saving…");
      const { status, body } = await send(waiting[0]);
      const wish = waiting.shift();
      isSaved = status === 200;
      revision = body.revision ?? revision;
      if (isSaved) told.saved(body, wish);
      // What follows a refused wish was meant for a document that never came to be.
      else if (status === 409) told.outdated(body, [wish, ...waiting.splice(0)]);
      else told.refused(body.error, [wish, ...waiting.splice(0)]);
    }
    told.status(isSaved ? "Saved" : "Not saved");
  }

  return {
    save(wish) {
      if (waiting.push(wish) === 1) drain();
    },
    waiting,
  };
}
