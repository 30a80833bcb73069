// Judging: one key rules and shows the next dispute, without waiting for the server.

import { draft } from "/static/drafts.js";
import { onSingleClick, part, tell } from "/static/elements.js";
import { drawDispute, loadAhead, viewer } from "/static/judging/dispute.js";
import { bindKeys } from "/static/keys.js";
import { isLeaving, leaveWhenSaved, outbox, tab } from "/static/outbox.js";
import { createQuestions } from "/static/questions.js";
import { reviewer } from "/static/reviewer.js";
import { post } from "/static/server.js";

const ASK_AGAIN_MS = 1000;
const UNDO_STEPS = 50;

const { address } = part("main").dataset;
const rulings = `${address}/rulings`;
const [dialog, input] = [part("#right-value"), part("#right-value input")];
const questions = createQuestions(rulings, describe, () => (questions.draw(), askServer()));
const number = (count) => count.toLocaleString("en");

// The first is on the screen, and only the judge moves it on.
let disputes = [];
// This tab's rulings as { change, dispute }, for undo.
let steps = JSON.parse(sessionStorage.getItem(rulings) ?? "[]");
// What the server's next answer may not know of yet: by dispute, whether it is ruled or taken back.
let unknownToServer = new Map();
let isAsking = false;
let isStale = false;

function describe({ content }) {
  const mine = content.right_value || content.choice || "undo";
  return { lines: [{ name: content.about, mine }], label: "Send again", apply: () => outbox.add(rulings, content) };
}

function keepSteps(kept) {
  steps = kept.slice(-UNDO_STEPS);
  sessionStorage.setItem(rulings, JSON.stringify(steps));
}

function draw() {
  if (part("#dispute").dataset.id !== (disputes[0]?.id ?? "")) drawDispute(disputes[0]);
  part("#idle").hidden = disputes.length > 0;
  part("#undo").disabled = !steps.length;
  loadAhead([...disputes, ...steps.slice(-1).map(({ dispute }) => dispute)]);
}

function drawProgress({ judged, open, forecast, hasVerdict }) {
  const left = Math.min(open, forecast - judged);
  const ahead = hasVerdict || !open ? `${number(open)} open` : `${left > 0 ? `about ${number(left)}` : "a few"} more to a verdict`;
  part("#progress").textContent = `${number(judged)} judged · ${ahead}`;
  part("progress").value = hasVerdict ? 1 : judged / (judged + Math.max(1, left));
  part("#settled").hidden = !hasVerdict;
  part("#idle").textContent = open ? "Waiting for more disputes. The server may be away, or other judges may have the last ones." : "Every dispute is judged.";
}

async function askServer() {
  isStale = true;
  if (isAsking) return;
  isAsking = true;
  while (isStale) {
    isStale = false;
    unknownToServer = new Map(outbox.waiting(rulings).map(({ content }) => [content.dispute, Boolean(content.choice)]));
    const answer = await post(`${address}/upcoming`, { tab, showing: disputes[0]?.document });
    tell(part("#trouble"), answer?.body.error);
    if (answer?.status === 200) {
      const kept = disputes.filter(({ id }, place) => !place || unknownToServer.get(id) === false);
      const isNew = ({ id }) => !unknownToServer.get(id) && !kept.some((other) => other.id === id);
      disputes = [...kept, ...answer.body.disputes.filter(isNew)];
      drawProgress(answer.body);
      draw();
    }
    if (!isStale && (!answer || (answer.body.open && !disputes.length))) {
      await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
      isStale = true;
    }
  }
  isAsking = false;
}

function send(dispute, choice, rightValue) {
  unknownToServer.set(dispute.id, Boolean(choice));
  return outbox.add(rulings, { dispute: dispute.id, choice, right_value: rightValue, about: `${dispute.document}: ${dispute.key}` });
}

function rule(choice, rightValue) {
  if (!disputes.length || isLeaving()) return;
  const dispute = disputes.shift();
  keepSteps([...steps, { change: send(dispute, choice, rightValue).id, dispute }]);
  draw();
}

function undo() {
  if (!steps.length || isLeaving()) return;
  const { dispute } = steps.at(-1);
  keepSteps(steps.slice(0, -1));
  send(dispute, null);
  disputes = [dispute, ...disputes.filter(({ id }) => id !== dispute.id)];
  draw();
}

function typeRightValue(text = "") {
  if (!disputes.length || disputes[0].isRow) return;
  input.value = text;
  dialog.showModal();
}

input.addEventListener("input", () => draft.write({ dispute: disputes[0], text: input.value }));
input.form.addEventListener("submit", () => rule("neither", input.value));
dialog.addEventListener("close", draft.clear);
for (const button of document.querySelectorAll("[data-rule]")) onSingleClick(button, () => rule(button.dataset.rule));
onSingleClick(part("#type"), () => typeRightValue());
onSingleClick(part("#undo"), undo);
outbox.watch(({ change }) => {
  questions.draw();
  if (change?.address !== rulings) return;
  // A ruling that was not saved is no step to undo.
  if (change.receipt) keepSteps(steps.filter((step) => step.change !== change.id));
  askServer();
});

addEventListener("pagehide", () => {
  // With rulings still to send, the others would be asked the same again.
  if (outbox.waiting(rulings).length) return;
  navigator.sendBeacon(`${address}/leaving`, new Blob([JSON.stringify({ tab })], { type: "application/json" }));
});

// A key that is held down must not rule on disputes that nobody has seen.
const once = (work) => (event) => event.repeat || work();
const ruling = (choice) => once(() => rule(choice));
bindKeys({
  ...viewer.shortcuts,
  ...questions.shortcuts,
  1: ruling("a"),
  2: ruling("b"),
  b: ruling("both"),
  n: ruling("neither"),
  s: ruling("skip"),
  e: () => typeRightValue(),
  u: once(undo),
  "Ctrl+z": once(undo),
  q: () => leaveWhenSaved(address),
});

questions.draw();
await reviewer();
const typed = draft.read();
if (typed) disputes = [typed.dispute];
draw();
if (typed) typeRightValue(typed.text);
askServer();
