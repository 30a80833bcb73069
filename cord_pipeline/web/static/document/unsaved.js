// What the reviewer is asked about a step that was not saved, and how it is sent anew.

import { outbox } from "../outbox.js";

// A later step on a field that is in question joins that question, and an undo withdraws it.
export function mergeQuestions(address) {
  const earlier = [];
  for (const question of outbox.questions(address)) {
    const { action, fields = [], undoes } = question.content;
    const undone = earlier.find(({ id }) => id === undoes);
    const same = fields.length === 1 && earlier.find(({ content }) => content.fields?.some(({ id }) => id === fields[0].id));
    if (undone) outbox.discard(undone);
    if (same && action !== "accept") {
      const revised = same.content.fields.map((field) => ({ ...field, text: field.id === fields[0].id ? fields[0].text : mineOf(same, field) }));
      outbox.revise(same, { ...same.content, action: same.content.action === "add" ? "add" : "edit", fields: revised });
    }
    if (undone || same) outbox.discard(question);
    else earlier.push(question);
  }
}

const mineOf = ({ content }, field) => (content.action === "accept" ? field.seen : field.text);

// `page` has save(content), nameOf(field), idsOf(key), ask(form) and isFinished().
export function describeQuestion(question, page) {
  const { content, receipt } = question;
  const differenceOf = (field) => receipt.differences.find(({ sent_id: id }) => id === field.id);
  const fields = content.fields ?? [];
  const lines = fields.map((field) => ({ name: page.nameOf(field), mine: mineOf(question, field), difference: differenceOf(field) }));
  const resend = (more) => page.save({ ...content, ...more, confirmed: page.isFinished() });

  if (content.action === "finish") return { label: "Finish anyway", dismissal: "Keep working", apply: () => page.save({ ...content, confirmed: true }) };
  if (!fields.length) return { label: `Try the ${content.action} again`, apply: resend };
  if (receipt.outcome === "refused" && fields.length === 1) {
    const form = { values: [{ ...fields[0], text: fields[0].text ?? "" }], beside: content.beside, question: question.id };
    return { lines, label: "Edit", keepsQuestion: true, apply: () => page.ask(form) };
  }
  if (content.new_line_item && !receipt.differences.length) {
    return { lines, label: "Add mine too", apply: () => resend({ seen_fields: page.idsOf(fields[0].key) }) };
  }
  if (!receipt.differences.length) return { lines, apply: resend };
  const overruling = fields.map((field) => {
    const { stored_id: id = field.id, theirs: seen = field.seen } = differenceOf(field) ?? {};
    return { id, key: field.key, text: mineOf(question, field), seen };
  });
  return { lines, apply: () => resend({ action: "edit", fields: overruling }) };
}
