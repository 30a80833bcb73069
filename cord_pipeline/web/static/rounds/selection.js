// The documents of the comparison, and those that the address selects. screen.py writes the index.

import { part } from "/static/elements.js";

export const CHANGES = ["broken", "fixed", "still wrong", "new extra", "extra gone", "still extra"];
export const FILTERS = ["change", "key", "slice", "cause"];

const index = JSON.parse(part("#index").textContent);
const faults = index.faults.map(([change, key, causes]) => ({ change, key, causes }));
const slices = new Map(index.slices.map(([name, places]) => [name, new Set(places)]));

export const causes = new Map(index.causes);
export const documents = index.documents.map(([id, before, after, change, numbers], place) => ({
  id, before, after, change, place, faults: numbers.map((number) => faults[number]),
}));
export const offered = {
  change: CHANGES,
  key: [...new Set(faults.map(({ key }) => key))].filter(Boolean).sort(),
  slice: [...slices.keys()],
  cause: [...causes.keys()],
};

// The view is in the fragment, such as #key=total&document=7, so that a file has addresses too.
export const currentView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const addressOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;

export const slicesOf = ({ place }) => [...slices].filter(([, places]) => places.has(place)).map(([name]) => name);
export const filtersValues = ({ change, key, cause }) => Boolean(change || key || cause);

export function countChanges(found) {
  const counts = CHANGES.map(() => 0);
  for (const { change } of found) if (change !== "right") counts[CHANGES.indexOf(change)]++;
  return counts;
}

export const passes = ({ change, key, cause }) => (fault) =>
  (!change || fault.change === change) && (!key || fault.key === key) && (!cause || fault.causes.includes(cause));

function mostBrokenFirst(one, other) {
  for (let at = 0; at < CHANGES.length; at++) {
    if (one.counts[at] !== other.counts[at]) return other.counts[at] - one.counts[at];
  }
  return 0;
}

// Each document comes with only the faults that pass the filters, and their `counts`.
export function select(view) {
  const [isSought, selected] = [passes(view), []];
  for (const { id, before, after, change, place, faults } of documents) {
    if (view.slice && !slices.get(view.slice)?.has(place)) continue;
    const found = faults.filter(isSought);
    if (found.length || !filtersValues(view)) selected.push({ id, before, after, change, faults: found, counts: countChanges(found) });
  }
  return selected.sort(mostBrokenFirst);
}
