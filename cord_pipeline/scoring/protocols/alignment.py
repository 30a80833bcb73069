"""Label rows paired with predicted rows, and the values within each pair.

Rows and values are put in an order of their own content first, so that the order in which
they were written decides no tie.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from cord_pipeline.model.documents import Document
from cord_pipeline.model.scores import Judgement
from cord_pipeline.model.tree import Tree, Value, tree_values
from cord_pipeline.scoring.protocols.assignment import best_pairs

Compare = Callable[[str, str], Hashable]
"""From a value's text and key to what must be equal for a match."""


@dataclass(slots=True, eq=False)
class AlignedValue:
    """A value while it is being judged."""

    value: Value
    form: tuple[str, Hashable]  # the key, and what `Compare` gave
    pair: int = 0  # the number of its pair of rows
    matched: bool = False
    other: "AlignedValue | None" = None
    cause: str | None = None


Row = list[AlignedValue]


class Alignment(NamedTuple):
    pairs: list[tuple[Row, Row]]  # a row without a partner stands beside an empty one
    labels: list[AlignedValue]  # as written
    predicted: list[AlignedValue]

    def judgements(self, document: Document, protocol: str) -> list[Judgement]:
        return [
            *(_judgement(document, protocol, "label", entry) for entry in self.labels),
            *(_judgement(document, protocol, "prediction", entry) for entry in self.predicted),
        ]


def align(labels: Tree, predicted: Tree, compare: Compare) -> Alignment:
    """Pair rows within each top-level key: the most equal values, then the fewest edits."""
    sides = [
        [
            AlignedValue(value, (value.key, compare(value.text, value.key)))
            for value in tree_values(tree)
        ]
        for tree in (labels, predicted)
    ]
    ours, theirs = map(_rows_by_top_key, sides)
    pairs = [
        pair
        for top in sorted(ours.keys() | theirs.keys())
        for pair in _pair(ours[top], theirs[top])
    ]
    for number, (label_row, predicted_row) in enumerate(pairs):
        for entry in label_row + predicted_row:
            entry.pair = number
    return Alignment(pairs, *sides)


def match(labels: Row, predicted: Row, identity: Callable[[AlignedValue], Hashable]) -> None:
    """Match the values that are still free and have the same identity, one to one."""
    free = defaultdict(list)
    for entry in reversed(predicted):
        if not entry.matched:
            free[identity(entry)].append(entry)
    for entry in labels:
        if not entry.matched and (equals := free.get(identity(entry))):
            other = equals.pop()
            entry.other, other.other = other, entry
            entry.matched = other.matched = True


def _rows_by_top_key(entries: list[AlignedValue]) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for entry in entries:
        rows[entry.value.row].append(entry)
    grouped = defaultdict(list)
    for place, row in rows.items():
        row.sort(key=_content)
        grouped[place[: place.rfind("[") + 1]].append(row)
    for group in grouped.values():
        if len(group) > 1:
            group.sort(key=lambda row: list(map(_content, row)))
    return grouped


def _content(entry: AlignedValue) -> tuple[str, ...]:
    return entry.value[:2]


def _pair(labels: list[Row], predicted: list[Row]) -> Iterator[tuple[Row, Row]]:
    if len(labels) == len(predicted) == 1:
        yield labels[0], predicted[0]
        return
    # Equal rows belong together in some best pairing, and are most of a good answer.
    twins = defaultdict(list)
    for index, row in enumerate(predicted):
        twins[frozenset(_numbered(entry.form for entry in row))].append(index)
    free = dict(enumerate(predicted))
    single = []
    for row in labels:
        if equals := twins.get(frozenset(_numbered(entry.form for entry in row))):
            yield row, free.pop(equals.pop())
        else:
            single.append(row)
    rest = list(free.values())
    partners = dict(best_pairs(_weights(single, rest)))
    for index, row in enumerate(single):
        yield row, rest[partners[index]] if index in partners else []
    taken = set(partners.values())
    yield from (([], row) for index, row in enumerate(rest) if index not in taken)


def _weights(labels: list[Row], predicted: list[Row]) -> list[list[int]]:
    """Equal values outweigh shared keys, each of which saves an edit; likeness settles ties."""
    if not labels or not predicted:
        return []
    key_weight = 100 * len(labels) + 1
    value_weight = key_weight * (sum(map(len, labels)) + 1)
    columns = list(map(_features, predicted))
    return [
        [
            value_weight * len(forms & other_forms)
            + key_weight * len(keys & other_keys)
            + int(fuzz.ratio(text, other_text))
            for other_forms, other_keys, other_text in columns
        ]
        for forms, keys, text in map(_features, labels)
    ]


def _features(row: Row) -> tuple[set[Hashable], set[Hashable], str]:
    text = " ".join(entry.value.text for entry in row)[:200].lower()
    return _numbered(entry.form for entry in row), _numbered(entry.form[0] for entry in row), text


def _numbered(items: Iterable[Hashable]) -> set[Hashable]:
    """A multiset as a set, whose intersections are quick: repeats are told apart by number."""
    listed = list(items)
    distinct = set(listed)
    if len(distinct) < len(listed):
        distinct.update(
            (n, item) for item, times in Counter(listed).items() for n in range(1, times)
        )
    return distinct


def _judgement(
    document: Document, protocol: str, side: Literal["label", "prediction"], entry: AlignedValue
) -> Judgement:
    text, key, path, _, _ = entry.value
    other = entry.other.value if entry.other else None
    other_path, other_text = (other.path, other.text) if other else (None, None)
    return Judgement(
        document.id,
        protocol,
        side,
        path,
        key,
        text,
        entry.matched,
        other_path,
        other_text,
        entry.cause,
    )
