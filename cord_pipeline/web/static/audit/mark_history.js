// This tab's marks on one evaluation, each with the mark that it replaced, for undo.

export function markHistory(audit) {
  const read = () => JSON.parse(sessionStorage.getItem(audit) ?? "[]");
  const write = (steps) => sessionStorage.setItem(audit, JSON.stringify(steps.slice(-500)));
  return {
    last: () => read().at(-1),
    push: (step) => write([...read(), step]),
    remove: (id) => write(read().filter((step) => step.id !== id)),
    addressOf: (step) => `${audit}/documents/${step.position}#${encodeURIComponent(step.path)}`,
  };
}
