"""How fields/1, rows/1 and normalized/1 pair rows: within each top-level key, and no deeper.

Rows and values are put in an order of their own content first, so that the order in which
they were written decides no tie.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from rapidfuzz import fuzz

from cord_pipeline.model.tree import Tree, tree_values
from cord_pipeline.scoring.protocols.alignment import AlignedValue, Alignment, Row, content_of
from cord_pipeline.scoring.protocols.assignment import best_pairs
from cord_pipeline.scoring.protocols.normalized.pairing import pair_rows
from cord_pipeline.scoring.protocols.normalized.rows import Node, as_multiset

_FORMAT_1_VALUES = 10_000  # the most that it took; up to here, ties fall as they were released

Compare = Callable[[str, str], Hashable]
"""From a value's text and key to what must be equal for a match."""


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
    is_long = max(map(len, sides)) > _FORMAT_1_VALUES
    pairs = [
        pair
        for top in sorted(ours.keys() | theirs.keys())
        for pair in (_pair_long if is_long else _pair)(ours[top], theirs[top])
    ]
    for number, (label_row, predicted_row) in enumerate(pairs):
        for entry in label_row + predicted_row:
            entry.pair = number
    return Alignment(pairs, *sides)


def _rows_by_top_key(entries: list[AlignedValue]) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for entry in entries:
        rows[entry.value.row].append(entry)
    grouped = defaultdict(list)
    for place, row in rows.items():
        row.sort(key=content_of)
        grouped[place[: place.rfind("[") + 1]].append(row)
    for group in grouped.values():
        if len(group) > 1:
            group.sort(key=lambda row: list(map(content_of, row)))
    return grouped


def _pair(labels: list[Row], predicted: list[Row]) -> Iterator[tuple[Row, Row]]:
    if len(labels) == len(predicted) == 1:
        yield labels[0], predicted[0]
        return
    # Equal rows belong together in some best pairing, and are most of a good answer.
    twins = defaultdict(list)
    for index, row in enumerate(predicted):
        twins[as_multiset(entry.form for entry in row)].append(index)
    free = dict(enumerate(predicted))
    single = []
    for row in labels:
        if equals := twins.get(as_multiset(entry.form for entry in row)):
            yield row, free.pop(equals.pop())
        else:
            single.append(row)
    rest = list(free.values())
    partners = dict(best_pairs(_weights(single, rest)))
    for index, row in enumerate(single):
        yield row, rest[partners[index]] if index in partners else []
    taken = set(partners.values())
    yield from (([], row) for index, row in enumerate(rest) if index not in taken)


def _pair_long(labels: list[Row], predicted: list[Row]) -> Iterator[tuple[Row, Row]]:
    """Find as many equal values as `_pair` would, without weighing every pair of rows."""
    numbers: dict[Hashable, int] = {}

    def as_node(row: Row) -> Node:
        node = Node()
        node.entries, node.leaves = row, [(e.value.key, e.value.text, False) for e in row]
        forms = (numbers.setdefault(entry.form, len(numbers)) for entry in row)
        node.settle(dict(zip(node.leaves, forms, strict=True)))
        return node

    for pair in pair_rows(list(map(as_node, labels)), list(map(as_node, predicted))):
        label, other = (node.entries if node else [] for node in pair)
        yield label, other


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


def _features(row: Row) -> tuple[frozenset[Hashable], frozenset[Hashable], str]:
    text = " ".join(entry.value.text for entry in row)[:200].lower()
    return (
        as_multiset(entry.form for entry in row),
        as_multiset(entry.form[0] for entry in row),
        text,
    )
