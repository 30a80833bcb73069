"""Which label values equal which predicted values, found through an index.

Equality is not always transitive: `$5` equals `5`, and `5` equals `€5`. Where it is, equal
values share a `form`, and rows can be compared by counting forms.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from cord_pipeline.model.config import KeyRule
from cord_pipeline.model.tree import Number
from cord_pipeline.scoring.protocols.alignment import AlignedValue
from cord_pipeline.scoring.protocols.normalized.reading import Reading, ValueReader, agree

_Spellings = dict[tuple[str, bool], list[AlignedValue]]


@dataclass(frozen=True, slots=True)
class Loose:
    """In the `form` of a value whose equals are not all equal to each other."""

    number: int  # of a predicted value, under its key
    equals: frozenset[int] = frozenset()  # of a label: the numbers of those that it equals


def give_forms(
    labels: Sequence[AlignedValue], predicted: Sequence[AlignedValue], reader: ValueReader
) -> None:
    """Sets each entry's `form` to its key, and either a `Loose` or what its equals have too."""
    by_key: dict[str, tuple[_Spellings, _Spellings]] = defaultdict(lambda: ({}, {}))
    for side, entries in enumerate((labels, predicted)):
        for entry in entries:
            text, key = entry.value[:2]
            by_key[key][side].setdefault((text, isinstance(text, Number)), []).append(entry)
    for key, sides in by_key.items():
        spellings = sides[0].keys() | sides[1].keys()
        is_settled = len(spellings) == 1 or not (sides[0] and sides[1])
        plain = {} if is_settled else _plain_forms(spellings, key, reader)
        if plain is None:
            _link_forms(list(sides[0].values()), list(sides[1].values()), key, reader)
            continue
        for spelt in sides:
            for (text, _), entries in spelt.items():
                for entry in entries:
                    entry.form = key, plain.get(text)


def _plain_forms(
    spellings: Iterable[tuple[str, bool]], key: str, reader: ValueReader
) -> dict[str, Hashable] | None:
    """The usual case: each text has one meaning, and equals just those that share it."""
    rule = reader.rule(key)
    if rule.tolerance or rule.similarity or rule.accept:
        return None
    forms: dict[str, Hashable] = {}
    marks = set()
    for text, is_number in spellings:
        if text in forms or (is_number and (rule.kind != "amount" or reader.lacks_types)):
            return None
        core, amount, minute, *_ = reader.read(text, key)
        forms[text] = core, bool(amount and amount.value < 0)
        if amount and (amount.side or amount.tax_class):
            return None
        marks.add(amount.unit if amount else minute)
    return forms if len(marks - {None}) <= 1 else None  # one currency or time contradicts none


def _link_forms(
    labels: list[list[AlignedValue]],
    predicted: list[list[AlignedValue]],
    key: str,
    reader: ValueReader,
) -> None:
    equals = _find_equals(labels, predicted, key, reader)
    owners = Counter(number for group in set(equals) for number in group)
    forms: dict[int, Hashable] = {}
    for entries, group in zip(labels, equals, strict=True):
        is_loose = any(owners[number] > 1 for number in group)
        form = Loose(-1, group) if is_loose else min(group, default="label")
        forms |= {number: Loose(number) if is_loose else form for number in group}
        for entry in entries:
            entry.form = key, form
    for number, entries in enumerate(predicted):
        for entry in entries:
            entry.form = key, forms.get(number, "prediction")


def _find_equals(
    labels: list[list[AlignedValue]],
    predicted: list[list[AlignedValue]],
    key: str,
    reader: ValueReader,
) -> list[frozenset[int]]:
    rule = reader.rule(key)
    index = _Index(rule)
    for number, (entry, *_) in enumerate(predicted):
        for reading in reader.readings(entry.value.text, key, is_label=False):
            index.by_core[reading.core].append((number, reading))
    index.close()
    return [
        frozenset(
            number
            for reading in reader.readings(entry.value.text, key, is_label=True)
            for core in index.near(reading)
            for number, other in index.by_core.get(core, ())
            if agree(reading, other, rule)
        )
        for entry, *_ in labels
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
