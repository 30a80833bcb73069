"""Label rows paired with predicted rows for the most equal values, at every depth."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, zip_longest
from operator import attrgetter

from rapidfuzz import fuzz

from cord_pipeline.scoring.protocols.assignment import best_pairs
from cord_pipeline.scoring.protocols.normalized.equality import Form, Loose
from cord_pipeline.scoring.protocols.normalized.rows import Node, as_multiset
from cord_pipeline.scoring.protocols.normalized.sparse_assignment import Hub, heaviest_pairs

DENSE_CELLS = 2_500  # up to here every pair of rows is weighed, ties included
DENSE_INNER_CELLS = 100_000  # the same, of the rows within them
_MOST_BOUNDS = 50_000_000  # 400 MB
_MOST_HUB_KEYS = 6  # a row joins a hub for each subset of them

Pair = tuple[Node | None, Node | None]
_Values = list[tuple[str, Form]]
_Pairing = Callable[[list[Node], list[Node]], list[tuple[int, int]]]


def pair_lists(label: Node, predicted: Node) -> Iterator[Pair]:
    """Pairs the rows that stand directly within two paired rows, key by key."""
    for key in sorted(label.lists.keys() | predicted.lists.keys()):
        yield from pair_rows(label.lists.get(key, []), predicted.lists.get(key, []))


def loose_pairs(labels: Sequence[Loose], predicted: Sequence[Loose]) -> list[tuple[int, int]]:
    """Matches as many loose values of one row with those of another as can be."""
    places: dict[int, list[int]] = defaultdict(list)
    for place, (number,) in enumerate(predicted):
        places[number].append(place)
    edges = {
        (row, column): 1
        for row, form in enumerate(labels)
        for number in form
        for column in places.get(number, ())
    }
    if len(labels) * len(predicted) > DENSE_CELLS:
        found = heaviest_pairs(len(labels), len(predicted), edges, [])
    else:
        columns = range(len(predicted))
        found = best_pairs([[(r, c) in edges for c in columns] for r in range(len(labels))])
    return [pair for pair in found if pair in edges]


def own_equal_values(label: Node, predicted: Node) -> int:
    """Counts what would match if the two rows were paired, without the rows within them."""
    count = len(label.plain & predicted.plain)
    if label.loose and predicted.loose:
        count += len(loose_pairs(label.loose, predicted.loose))
    return count


def _equal_values(label: Node, predicted: Node) -> int:
    if not label.lists or not predicted.lists:
        return own_equal_values(label, predicted)
    if predicted not in label.equal_values:
        inner = (_equal_values(a, b) for a, b in pair_lists(label, predicted) if a and b)
        label.equal_values[predicted] = own_equal_values(label, predicted) + sum(inner)
    return label.equal_values[predicted]


def _numbers(form: Form) -> Iterable[int]:
    return form if isinstance(form, Loose) else (form,)


def pair_rows(labels: list[Node], predicted: list[Node]) -> Iterator[Pair]:
    """Pairs two lists of rows for the most equal values. A row without a partner gets None."""
    if not labels or not predicted or len(labels) == len(predicted) == 1:
        yield from zip_longest(labels, predicted)
        return
    # Equal rows belong together in some best pairing, and are most of a good answer.
    twins = defaultdict(list)
    for row in sorted(predicted, key=attrgetter("content"), reverse=True):
        twins[row.whole].append(row)
    single = []
    for row in sorted(labels, key=attrgetter("content")):
        if equals := twins.get(row.whole):
            yield row, equals.pop()
        else:
            single.append(row)
    rest = [row for rows in twins.values() for row in rows][::-1]
    if not single or not rest or len(single) == len(rest) == 1:
        yield from zip_longest(single, rest)
        return
    if pair_many := _way_for_many(single, rest):
        found = pair_many(single, rest)
        yield from ((single[row], rest[column]) for row, column in found)
        single, rest = _unpaired(single, rest, found)
    # After the index, those that are left share no value; pairing them only saves edits.
    is_small = len(single) * len(rest) <= DENSE_CELLS
    found = best_pairs(_weights(single, rest)) if is_small else []
    yield from ((single[row], rest[column]) for row, column in found)
    yield from zip_longest(*_unpaired(single, rest, found))


def _way_for_many(labels: list[Node], predicted: list[Node]) -> _Pairing | None:
    """Chooses how to pair rows that are too many, or hold too many, to weigh each with each."""
    cells = len(labels) * len(predicted)
    if 1 < cells <= _MOST_BOUNDS and _long_lists(labels + predicted):
        ours, theirs = (sum(node.size for node in side) for side in (labels, predicted))
        if ours * theirs > DENSE_INNER_CELLS:
            return _pair_by_bounds
    return _pair_through_index if cells > DENSE_CELLS else None


def _long_lists(nodes: Iterable[Node]) -> set[str]:
    """Finds the keys under which one of these rows has several rows of its own."""
    found = set()
    for node in nodes:
        for key, rows in node.lists.items():
            found |= {key} if len(rows) > 1 else _long_lists(rows)
    return found


def _pair_by_bounds(labels: list[Node], predicted: list[Node]) -> list[tuple[int, int]]:
    """Two tables within rows match in no more values than they share, in whatever rows."""
    # Here, because its imports take longer than scoring a small benchmark.
    from cord_pipeline.scoring.protocols.normalized.bounded_assignment import (
        heaviest_bounded_pairs,
    )

    def contents(node: Node) -> frozenset[Hashable]:
        return as_multiset(key if isinstance(f, Loose) else f for key, f in node.values())

    return heaviest_bounded_pairs(
        list(map(contents, labels)),
        list(map(contents, predicted)),
        lambda row, column: _equal_values(labels[row], predicted[column]),
    )


def _unpaired(
    labels: list[Node], predicted: list[Node], found: list[tuple[int, int]]
) -> tuple[list[Node], list[Node]]:
    rows, columns = {row for row, _ in found}, {column for _, column in found}
    return (
        [node for row, node in enumerate(labels) if row not in rows],
        [node for column, node in enumerate(predicted) if column not in columns],
    )


def _weights(labels: list[Node], predicted: list[Node]) -> list[list[int]]:
    """Equal values outweigh shared keys, each of which saves an edit; likeness settles ties."""
    if not labels or not predicted:
        return []
    key_weight = 100 * len(labels) + 1
    value_weight = key_weight * (sum(len(row.slots) for row in labels) + 1)
    return [
        [
            value_weight * _equal_values(row, other)
            + key_weight * len(row.slots & other.slots)
            + int(fuzz.ratio(row.text, other.text))
            for other in predicted
        ]
        for row in labels
    ]


def _pair_through_index(labels: list[Node], predicted: list[Node]) -> list[tuple[int, int]]:
    """Weighs only the rows that share a value. Rows that share just common ones meet in hubs."""
    ours, theirs = ([list(node.values()) for node in side] for side in (labels, predicted))
    columns: dict[int, set[int]] = defaultdict(set)
    for column, values in enumerate(theirs):
        for _, form in values:
            for number in _numbers(form):
                columns[number].add(column)
    common = _common_keys(ours, theirs, columns, _long_lists(labels + predicted))
    edges = {}
    for row, values in enumerate(ours):
        numbers = (n for key, form in values if key not in common for n in _numbers(form))
        for column in sorted({column for number in numbers for column in columns.get(number, ())}):
            edges[row, column] = _equal_values(labels[row], predicted[column])
    hubs: dict[tuple[Hashable, ...], Hub] = {}
    for side, rows in enumerate((ours, theirs) if common else ()):
        for place, values in enumerate(rows):
            shared = [form for key, form in sorted(v for v in values if v[0] in common)]
            for size in range(1, len(shared) + 1):
                for subset in combinations(shared, size):
                    if not side and subset not in hubs:
                        hubs[subset] = Hub(size, [], [])
                    if hub := hubs.get(subset):
                        (hub.columns if side else hub.rows).append(place)
    met = [hub for hub in hubs.values() if hub.columns]
    return heaviest_pairs(len(labels), len(predicted), edges, met)


def _common_keys(
    labels: list[_Values], predicted: list[_Values], columns: dict[int, set[int]], lists: set[str]
) -> set[str]:
    """Finds the keys, such as a quantity, whose few values would link most rows with each other."""
    links: Counter[str] = Counter()
    for values in labels:
        for key, form in values:
            links[key] += 0 if isinstance(form, Loose) else len(columns.get(form, ()))
    # A hub can stand only for one plain value of a key, which no inner pairing decides.
    for values in labels + predicted:
        seen = set()
        for key, form in values:
            if key in seen or isinstance(form, Loose):
                del links[key]
            seen.add(key)
    tables = tuple(f"{key}." for key in lists)
    for key in [key for key in links if key.startswith(tables)]:
        del links[key]
    linking = links.most_common(_MOST_HUB_KEYS)
    return {key for key, count in linking if count > 4 * (len(labels) + len(predicted))}
