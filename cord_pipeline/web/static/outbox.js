// Keeps each change in this browser until the server has given its receipt (web/changes.py).
//
// A change is { id, address, content, page }. It waits, and is sent again under the same id, until it
// is saved. If it is not saved it gets a `receipt` and stays as a question (questions.js), while those
// behind it go on. Every page loads this script, so changes are sent wherever the reviewer goes.

import home from "/home.js";
import { link, part } from "./elements.js";
import { knownReviewer, reviewer } from "./reviewer.js";
import { isServerAway, post } from "./server.js";

const RETRY_MS = 1000;
const PREFIX = `outbox ${home} `;

// A tab shows only its own changes, so that two tabs meet as two reviewers do: on the server.
export const tab = (sessionStorage.tab ??= crypto.randomUUID());
const changes = stored().filter((change) => change.tab === tab);
const listeners = [];
let isSending = false;

function stored() {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
  return names.map((name) => JSON.parse(localStorage.getItem(name))).sort((a, b) => a.order - b.order);
}

const store = (change) => localStorage.setItem(PREFIX + change.id, JSON.stringify(change));

function forget(change) {
  if (changes.includes(change)) changes.splice(changes.indexOf(change), 1);
  localStorage.removeItem(PREFIX + change.id);
}

function announce(news = {}) {
  drawStatus();
  for (const listener of listeners) listener(news);
}

function drawStatus() {
  const elsewhere = outbox.questions().filter((change) => change.page !== location.pathname);
  part("#unsaved").hidden = !elsewhere.length;
  part("#unsaved").replaceChildren(`Changes not saved on other pages: ${elsewhere.length}. `, link("Show", elsewhere[0]?.page));
  const [status, waiting] = [part("#saving"), outbox.waiting().length];
  const hasQuestions = outbox.questions().length > elsewhere.length;
  if (status && (waiting || hasQuestions || status.textContent)) {
    status.textContent = waiting ? `${waiting} waiting` : hasQuestions ? "Not saved" : "Saved";
  }
}

async function sendAll() {
  if (isSending) return;
  isSending = true;
  for (let change; (change = outbox.waiting()[0]); ) {
    change.reviewer ??= await reviewer();
    const content = { ...change.content, reviewer: change.reviewer };
    const answer = await post(change.address, content, { headers: { "Change-Id": change.id, "Home-Id": home } });
    if (!answer) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    const { view, outcome = "refused", error, message = error, differences = [] } = answer.body;
    sessionStorage.answeredAt = Date.now();
    if (outcome === "saved") forget(change);
    else store(Object.assign(change, { receipt: { outcome, message, differences } }));
    // Apart from this loop, so that a fault in a page cannot stop the sending.
    queueMicrotask(() => announce({ change, view }));
    await null;
  }
  isSending = false;
}

// Each open tab holds a lock of its name, so changes whose lock is free belong to a closed tab.
async function adoptOrphans() {
  navigator.locks.request(tab, { mode: "shared" }, () => new Promise(() => {}));
  await navigator.locks.request(PREFIX, async () => {
    const open = new Set([tab, ...(await navigator.locks.query()).held.map((lock) => lock.name)]);
    const orphans = stored().filter((change) => !open.has(change.tab));
    for (const change of orphans) store(Object.assign(change, { tab }));
    changes.push(...orphans);
    if (orphans.length) announce();
  });
}

const to = (address) => changes.filter((change) => !address || change.address === address);

export const outbox = {
  // `page` is where the reviewer is asked if the change is not saved.
  add(address, content, page = location.pathname) {
    const order = Math.max(Date.now(), ...changes.map((change) => change.order + 1));
    const change = { id: crypto.randomUUID(), address, content, page, tab, order, reviewer: knownReviewer() };
    changes.push(change);
    sendAll();
    store(change);
    announce();
    return change;
  },
  waiting: (address) => to(address).filter((change) => !change.receipt),
  questions: (address) => to(address).filter((change) => change.receipt),
  // Only a question can be discarded or revised: a waiting change may be on the server already.
  discard(question) {
    forget(question);
    drawStatus();
  },
  revise: (question, content) => store(Object.assign(question, { content })),
  // Called on every change of the outbox; with { change, view } where the server has answered.
  watch: (listener) => listeners.push(listener),
};

let destination = null;

// Leaves once all is saved. A question on this page ends the wait, as does `stay`.
export function leaveWhenSaved(address) {
  destination = address;
  leaveIfDue();
}

export const isLeaving = () => destination !== null;
export const stay = () => (destination = null);

function leaveIfDue({ change } = {}) {
  if (change?.receipt && change.page === location.pathname) stay();
  if (destination && !outbox.waiting().length) location.assign(destination);
}

outbox.watch(leaveIfDue);
addEventListener("beforeunload", (event) => outbox.waiting().length && isServerAway() && event.preventDefault());
// A page that the browser brings back would show the document as it once was.
addEventListener("pageshow", (event) => event.persisted && location.reload());
// So could one that the server drew while the page before it was still saving.
if (sessionStorage.answeredAt > performance.timeOrigin) location.reload();
delete sessionStorage.answeredAt;
drawStatus();
sendAll();
adoptOrphans().then(sendAll);
