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
export const countChanges = (found) => CHANGES.map((change) => found.filter((fault) => fault.change === change).length);

export const passes = ({ change, key, cause }) => (fault) =>
  (!change || fault.change === change) && (!key || fault.key === key) && (!cause || fault.causes.includes(cause));

// The most broken come first. Each has only the faults that pass the filters, and their `counts`.
export function select(view) {
  return documents
    .filter(({ place }) => !view.slice || slices.get(view.slice)?.has(place))
    .map((listed) => {
      const found = listed.faults.filter(passes(view));
      return { ...listed, faults: found, counts: countChanges(found) };
    })
    .filter((listed) => listed.faults.length || !filtersValues(view))
    .sort((one, other) => other.counts.map((count, at) => count - one.counts[at]).find(Boolean) ?? 0);
}
