"""Two rounds' judgements side by side: each key's counts, and the values fixed and broken."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from cord_pipeline.model.scores import Judgement
from cord_pipeline.scoring.protocols.registry import find_protocol
from cord_pipeline.scoring.statistics.findings import KeyScores
from cord_pipeline.scoring.statistics.verdicts import Contrast

LISTED_VALUES = 1000  # of the fixed, and of the broken; all are counted


class KeyChange(NamedTuple):
    key: str
    fixed: int
    broken: int


class ChangedValue(NamedTuple):
    """A label value that just one of two systems got right, and what each answered."""

    id: str
    path: str
    label: str
    baseline: str | None
    candidate: str | None
    baseline_path: str | None
    candidate_path: str | None


class ValueChanges(NamedTuple):
    protocol: str
    by_key: list[KeyChange]  # the most broken first
    fixed: list[ChangedValue]  # the first few
    broken: list[ChangedValue]
    unsupported: tuple[int, int]  # predicted values that match no label: baseline, candidate
    key_scores: dict[str, KeyScores]  # of every key that a label has

    @property
    def fixed_count(self) -> int:
        return sum(change.fixed for change in self.by_key)

    @property
    def broken_count(self) -> int:
        return sum(change.broken for change in self.by_key)


def compare_values(
    protocol: str, ids: Sequence[str], baseline: Iterable[Judgement], candidate: Iterable[Judgement]
) -> ValueChanges:
    """Read both rounds' judgements once, in the order of `ids`, keeping only counts and samples.

    A key's score is its pooled F1, or its recall where the protocol ignores the answers' keys.
    """
    keyed = find_protocol(protocol).needs != "values"
    rows: dict[str, array[int]] = defaultdict(lambda: array("i"))
    labelled: set[str] = set()
    changed: Counter[tuple[str, bool]] = Counter()
    listed: dict[bool, list[ChangedValue]] = {True: [], False: []}
    unsupported = [0, 0]
    pairs = zip(by_document(ids, baseline), by_document(ids, candidate), strict=True)
    for position, pair in enumerate(pairs):
        counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        for index, judgements in enumerate(pair):
            for judgement in judgements:
                if judgement.side == "label":
                    labelled.add(judgement.key)
                else:
                    unsupported[index] += not judgement.matched
                if keyed or judgement.side == "label":
                    counts[judgement.key][2 * index] += judgement.matched
                    counts[judgement.key][2 * index + 1] += 1
        for key, four in counts.items():
            rows[key].extend((position, *four))
        for old, new in _changed_labels(*pair):
            changed[old.key, new.matched] += 1
            if len(listed[new.matched]) < LISTED_VALUES:
                answers = (old.other_text, new.other_text, old.other_path, new.other_path)
                listed[new.matched].append(ChangedValue(old.id, old.path, old.text, *answers))
    by_key = [KeyChange(key, changed[key, True], changed[key, False]) for key in labelled]
    by_key = [change for change in by_key if change.fixed or change.broken]
    return ValueChanges(
        protocol,
        sorted(by_key, key=lambda change: (-change.broken, -change.fixed, change.key)),
        fixed=listed[True],
        broken=listed[False],
        unsupported=(unsupported[0], unsupported[1]),
        key_scores={key: _key_scores(protocol, rows[key]) for key in sorted(labelled) if key},
    )


def by_document(ids: Sequence[str], judgements: Iterable[Judgement]) -> Iterator[list[Judgement]]:
    """Yield a list for every document, also for one with nothing to judge."""
    groups = ((name, list(group)) for name, group in groupby(judgements, attrgetter("id")))
    waiting = next(groups, None)
    for document_id in ids:
        if waiting and waiting[0] == document_id:
            yield waiting[1]
            waiting = next(groups, None)
        else:
            yield []
    if waiting:
        raise ValueError(f"The judgements of {waiting[0]} are out of the documents' order.")


def _changed_labels(
    baseline: Sequence[Judgement], candidate: Sequence[Judgement]
) -> Iterator[tuple[Judgement, Judgement]]:
    now = {judgement.path: judgement for judgement in candidate if judgement.side == "label"}
    for old in baseline:
        if old.side == "label" and (new := now.get(old.path)) and new.matched != old.matched:
            yield old, new


def _key_scores(protocol: str, rows: "array[int]") -> KeyScores:
    table = np.array(rows).reshape(-1, 5)
    contrast = Contrast(table[:, 1:3].astype(float), table[:, 3:].astype(float))
    return KeyScores(protocol, table[:, 0].astype(np.intp), contrast)
