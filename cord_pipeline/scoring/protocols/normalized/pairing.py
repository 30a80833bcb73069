"""Label rows paired with predicted rows for the most equal values, at every depth."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import combinations, zip_longest
from operator import attrgetter

from rapidfuzz import fuzz

from cord_pipeline.model.tree import Tree
from cord_pipeline.scoring.protocols.alignment import (
    AlignedValue,
    Alignment,
    Row,
    content_of,
    match,
)
from cord_pipeline.scoring.protocols.assignment import best_pairs
from cord_pipeline.scoring.protocols.normalized.equality import Loose, give_forms
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.scoring.protocols.normalized.rows import Node, as_multiset, read_rows
from cord_pipeline.scoring.protocols.normalized.sparse_assignment import Hub, heaviest_pairs

DENSE_CELLS = 2_500  # up to here every pair of rows is weighed, ties included
DENSE_INNER_CELLS = 100_000  # the same, of the rows within them
_MOST_BOUNDS = 50_000_000  # 400 MB
_MOST_HUB_KEYS = 6  # a row joins a hub for each subset of them

Pair = tuple[Node | None, Node | None]
_Pairing = Callable[[list[Node], list[Node]], list[tuple[int, int]]]


def align_trees(labels: Tree, predicted: Tree, reader: ValueReader) -> Alignment:
    """Pairs the rows of two trees, and matches the equal values within each pair.

    `labels` may be another answer. Absent values and keys that are not scored are left out.
    """
    ours, label_entries = read_rows(labels, predicted, reader)
    theirs, predicted_entries = read_rows(predicted, labels, reader)
    give_forms(label_entries, predicted_entries, reader)
    pairs: list[tuple[Row, Row]] = []
    _match_within(ours, theirs, pairs)
    return Alignment(pairs, label_entries, predicted_entries)


def _match_within(label: Node | None, predicted: Node | None, pairs: list[tuple[Row, Row]]) -> None:
    label, predicted = label or Node(), predicted or Node()
    if label.values or predicted.values:
        rows = sorted(label.values, key=content_of), sorted(predicted.values, key=content_of)
        for entry in rows[0] + rows[1]:
            entry.pair = len(pairs)
        pairs.append(rows)
        match(*rows, attrgetter("form"))
        is_open = not all(entry.matched for entry in rows[0])
        for one, other in _loose_matches(label, predicted) if is_open else ():
            one.other, other.other, one.matched, other.matched = other, one, True, True
    for key in sorted(label.lists.keys() | predicted.lists.keys()):
        for pair in pair_rows(label.lists.get(key, []), predicted.lists.get(key, [])):
            _match_within(*pair, pairs)


def _equal_forms(entry: AlignedValue) -> list[Hashable]:
    """Lists the forms of the predicted values that a label equals."""
    key, form = entry.form
    return [(key, Loose(n)) for n in form.equals] if isinstance(form, Loose) else [entry.form]


def _loose_matches(label: Node, predicted: Node) -> list[tuple[AlignedValue, AlignedValue]]:
    if not label.loose or not predicted.loose:
        return []
    ours, theirs = sorted(label.loose, key=content_of), sorted(predicted.loose, key=content_of)
    places: dict[Hashable, list[int]] = defaultdict(list)
    for place, entry in enumerate(theirs):
        places[entry.form].append(place)
    edges = {
        (row, column): 1
        for row, entry in enumerate(ours)
        for form in _equal_forms(entry)
        for column in places.get(form, ())
    }
    if len(ours) * len(theirs) > DENSE_CELLS:
        found = heaviest_pairs(len(ours), len(theirs), edges, [])
    else:
        columns = range(len(theirs))
        found = best_pairs([[(r, c) in edges for c in columns] for r in range(len(ours))])
    return [(ours[row], theirs[column]) for row, column in found if (row, column) in edges]


def _equal_values(label: Node, predicted: Node) -> int:
    """Counts what would match if the two rows were paired."""
    if predicted in label.equal_values:
        return label.equal_values[predicted]
    count = len(label.forms & predicted.forms) + len(_loose_matches(label, predicted))
    for key, rows in label.lists.items():
        if others := predicted.lists.get(key):
            count += sum(_equal_values(a, b) for a, b in pair_rows(rows, others) if a and b)
            label.equal_values[predicted] = count
    return count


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
        forms = (entry.form for entry in node.entries())
        return as_multiset((key, Loose if isinstance(f, Loose) else f) for key, f in forms)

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
    columns: dict[Hashable, set[int]] = defaultdict(set)
    for column, node in enumerate(predicted):
        for entry in node.entries():
            columns[entry.form].add(column)
    common = _common_keys(labels, predicted, columns)
    edges = {}
    for row, node in enumerate(labels):
        forms = (f for e in node.entries() if e.value.key not in common for f in _equal_forms(e))
        for column in sorted({column for form in forms for column in columns.get(form, ())}):
            edges[row, column] = _equal_values(node, predicted[column])
    hubs: dict[tuple[Hashable, ...], Hub] = {}
    for side, nodes in enumerate((labels, predicted)):
        for place, node in enumerate(nodes):
            shared = sorted((e.form for e in node.entries() if e.value.key in common), key=str)
            for size in range(1, len(shared) + 1):
                for subset in combinations(shared, size):
                    hub = hubs.setdefault(subset, Hub(size, [], []))
                    (hub.columns if side else hub.rows).append(place)
    met = [hub for hub in hubs.values() if hub.rows and hub.columns]
    return heaviest_pairs(len(labels), len(predicted), edges, met)


def _common_keys(
    labels: list[Node], predicted: list[Node], columns: dict[Hashable, set[int]]
) -> set[str]:
    """Finds the keys, such as a quantity, whose few values would link most rows with each other."""
    links: Counter[str] = Counter()
    for node in labels:
        for entry in node.entries():
            links[entry.value.key] += len(columns.get(entry.form, ()))
    # A hub can stand only for one plain value of a key, which no inner pairing decides.
    for node in labels + predicted:
        entries = list(node.entries())
        keys = Counter(entry.value.key for entry in entries)
        loose = [entry.value.key for entry in entries if isinstance(entry.form[1], Loose)]
        for key in loose + [key for key, times in keys.items() if times > 1]:
            del links[key]
    tables = tuple(f"{key}." for key in _long_lists(labels + predicted))
    for key in [key for key in links if key.startswith(tables)]:
        del links[key]
    linking = links.most_common(_MOST_HUB_KEYS)
    return {key for key, count in linking if count > 4 * (len(labels) + len(predicted))}
