"""Which label values equal which predicted values, found through an index.

Equality is not always transitive: `$5` equals `5`, and `5` equals `€5`. Where it is, equal
values share a `form`, and rows can be compared by counting forms.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import count

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from cord_pipeline.model.config import KeyRule
from cord_pipeline.scoring.protocols.kinds import is_plain_amount
from cord_pipeline.scoring.protocols.normalized.reading import (
    Reading,
    ValueReader,
    agree,
    fold_text,
)

Leaf = tuple[str, str, bool]
"""A value's key, its text, and whether that is a typed number."""


class Loose(frozenset[int]):
    """The form of a value whose equals are not all equal to each other.

    A predicted value's holds a number of its own, and a label's those of all that it equals.
    """


Form = int | Loose
Forms = dict[Leaf, Form]


def numbers_of(form: Form) -> Collection[int]:
    """Two values are equal just if they have one of these in common."""
    return form if isinstance(form, Loose) else (form,)


def find_forms(
    labels: Iterable[Leaf], predicted: Iterable[Leaf], reader: ValueReader
) -> tuple[Forms, Forms]:
    """Gives the values of each side either a `Loose`, or a number that their equals have too."""
    by_key: dict[str, tuple[list[Leaf], list[Leaf]]] = defaultdict(lambda: ([], []))
    for side, leaves in enumerate((labels, predicted)):
        for leaf in dict.fromkeys(leaves):
            by_key[leaf[0]][side].append(leaf)
    shared: Forms = {}
    apart: tuple[Forms, Forms] = {}, {}
    numbers = count()
    for key, (ours, theirs) in by_key.items():
        if len(ours) == 1 and ours == theirs:
            shared[ours[0]] = next(numbers)
        elif not ours or not theirs:
            shared |= dict.fromkeys(ours or theirs, next(numbers))
        elif meanings := _plain_meanings(distinct := dict.fromkeys(ours + theirs), key, reader):
            numbered = dict(zip(meanings, numbers, strict=False))
            shared.update(zip(distinct, map(numbered.__getitem__, meanings), strict=True))
        else:
            _link_forms(ours, theirs, apart, numbers, reader)
    return (shared | apart[0], shared | apart[1]) if apart[0] else (shared, shared)


def _plain_meanings(leaves: Iterable[Leaf], key: str, reader: ValueReader) -> list[Hashable] | None:
    """The usual case: each text has one meaning, and equals just those that share it."""
    rule = reader.rule(key)
    if rule.tolerance or rule.similarity or rule.accept:
        return None
    is_amount, is_text = rule.kind == "amount", rule.kind not in ("amount", "date")
    meanings: list[Hashable] = []
    marks = set()
    for _, text, is_number in leaves:
        if is_number and (not is_amount or reader.lacks_types):
            return None
        if is_text:
            meanings.append(fold_text(text))
        elif is_amount and is_plain_amount(text):
            meanings.append(Decimal(text))
        else:
            core, amount, minute, _, _ = reader.read(text, key)
            if amount and (amount.side or amount.tax_class):
                return None
            meanings.append(("-", core) if amount and amount.value < 0 else core)
            marks.add(amount.unit if amount else minute)
    return meanings if len(marks - {None}) <= 1 else None  # one currency or time contradicts none


def _link_forms(
    labels: list[Leaf],
    predicted: list[Leaf],
    forms: tuple[Forms, Forms],
    numbers: Iterator[int],
    reader: ValueReader,
) -> None:
    numbered = list(zip(predicted, numbers, strict=False))
    unequal_label, unequal_prediction = next(numbers), next(numbers)
    equals = _find_equals(labels, numbered, reader)
    owners = Counter(number for group in set(equals) for number in group)
    linked: dict[int, Form] = {}
    for leaf, group in zip(labels, equals, strict=True):
        is_loose = any(owners[number] > 1 for number in group)
        form = forms[0][leaf] = Loose(group) if is_loose else min(group, default=unequal_label)
        linked |= {number: Loose([number]) if is_loose else form for number in group}
    forms[1].update((leaf, linked.get(number, unequal_prediction)) for leaf, number in numbered)


def _find_equals(
    labels: Sequence[Leaf], predicted: Iterable[tuple[Leaf, int]], reader: ValueReader
) -> list[frozenset[int]]:
    rule = reader.rule(labels[0][0])
    index = _Index(rule)
    for (key, text, _), number in predicted:
        for reading in reader.readings(text, key, is_label=False):
            index.by_core[reading.core].append((number, reading))
    index.close()
    return [
        frozenset(
            number
            for reading in reader.readings(text, key, is_label=True)
            for core in index.near(reading)
            for number, other in index.by_core.get(core, ())
            if agree(reading, other, rule)
        )
        for key, text, _ in labels
    ]


class _Index:
    """The predicted readings of one key, by their cores."""

    def __init__(self, rule: KeyRule) -> None:
        self._rule = rule
        self.by_core: dict[Hashable, list[tuple[int, Reading]]] = defaultdict(list)
        self._sizes: list[Decimal] = []
        self._texts: list[str] = []

    def close(self) -> None:
        if self._rule.tolerance:
            self._sizes = sorted(core for core in self.by_core if isinstance(core, Decimal))
        if self._rule.similarity:
            self._texts = [core for core in self.by_core if isinstance(core, str)]

    def near(self, reading: Reading) -> Iterator[Hashable]:
        """Yields every core that can agree with this reading."""
        core, sizes = reading.core, self._sizes
        yield core
        if isinstance(core, Decimal) and self._rule.tolerance:
            reach = Decimal(str(self._rule.tolerance))
            yield from sizes[bisect_left(sizes, core - reach) : bisect_right(sizes, core + reach)]
        if isinstance(core, str) and self._rule.similarity:
            scorer, least = Levenshtein.normalized_similarity, max(0, self._rule.similarity - 1e-6)
            alike = process.extract_iter(core, self._texts, scorer=scorer, score_cutoff=least)
            yield from (text for text, _, _ in alike)
