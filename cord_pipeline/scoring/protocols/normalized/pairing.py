"""Label rows paired with predicted rows for the most equal values, at every depth."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from operator import attrgetter

from rapidfuzz import fuzz

from cord_pipeline.scoring.protocols.assignment import Weights, best_pairs, most_weight
from cord_pipeline.scoring.protocols.normalized.equality import Form, Loose, numbers_of
from cord_pipeline.scoring.protocols.normalized.rows import Node, as_multiset
from cord_pipeline.scoring.protocols.normalized.sparse_assignment import heaviest_pairs
from cord_pipeline.scoring.protocols.normalized.value_index import link_rows

DENSE_CELLS = 2_500  # up to here every pair of rows is weighed, ties included
DENSE_INNER_CELLS = 100_000  # the same, of the rows within them
_MOST_BOUNDS = 50_000_000  # 400 MB
_MOST_LINKS, _LINKS_A_ROW = 20_000, 100  # past both, a matrix of all rows is quicker

Pair = tuple[Node | None, Node | None]
_Solver = Callable[[Weights], int]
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


def _equal_values(label: Node, predicted: Node, solve: _Solver = most_weight) -> int:
    if not label.lists or not predicted.lists:
        return own_equal_values(label, predicted)
    if predicted not in label.equal_values:
        count = own_equal_values(label, predicted)
        for key in label.lists.keys() & predicted.lists.keys():
            count += _most_equal(label.lists[key], predicted.lists[key], solve)
        label.equal_values[predicted] = count
    return label.equal_values[predicted]


def _most_equal(labels: list[Node], predicted: list[Node], solve: _Solver) -> int:
    """Counts what `pair_rows` would match. Small flat tables need no tie settled for that."""
    if len(labels) * len(predicted) > DENSE_CELLS or any(r.lists or r.loose for r in labels):
        return sum(_equal_values(a, b, solve) for a, b in pair_rows(labels, predicted) if a and b)
    theirs = [row.plain for row in predicted]
    return solve([list(map(len, map(row.plain.intersection, theirs))) for row in labels])


def pair_rows(labels: list[Node], predicted: list[Node]) -> Iterator[Pair]:
    """Pairs two lists of rows for the most equal values. A row without a partner gets None."""
    if not labels or not predicted or len(labels) == len(predicted) == 1:
        yield from zip_longest(labels, predicted)
        return
    # Equal rows belong together in some best pairing, and are most of a good answer.
    single = sorted(labels, key=attrgetter("content"))
    rest = sorted(predicted, key=attrgetter("content"))
    twins, single, rest = _take_twins(single, rest, attrgetter("whole"))
    yield from twins
    if len(single) * len(rest) > DENSE_CELLS:
        # So do rows that differ only in values that the other side has nowhere.
        ours, theirs = (
            {form for row in side for _, form in row.values()} for side in (single, rest)
        )
        twins, single, rest = _take_twins(single, rest, partial(_reduced, ours & theirs))
        yield from twins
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


def _take_twins(
    labels: list[Node], predicted: list[Node], identity: Callable[[Node], Hashable]
) -> tuple[list[Pair], list[Node], list[Node]]:
    """Pairs the rows that have the same identity, and returns those left of each side."""
    waiting = defaultdict(list)
    for row in reversed(predicted):
        waiting[identity(row)].append(row)
    twins: list[Pair] = []
    single = []
    for row in labels:
        if equals := waiting.get(identity(row)):
            twins.append((row, equals.pop()))
        else:
            single.append(row)
    return twins, single, [row for rows in waiting.values() for row in rows][::-1]


def _reduced(shared: set[Form], row: Node) -> Hashable:
    """Gives what a row is without the values that are not shared; empty if nothing is left."""
    if Loose in map(type, row.forms):
        return row
    own = sorted(filter(shared.__contains__, row.forms))
    inner = [left for within in row.rows() if (left := _reduced(shared, within))]
    return (as_multiset(inner), *own) if inner else tuple(own)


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
    """Two rows match in no more values than they share, in whatever inner rows."""
    # Here, because its imports take longer than scoring a small benchmark.
    from cord_pipeline.scoring.protocols.normalized import bounded_assignment as bounded

    def contents(node: Node) -> frozenset[Hashable]:
        return as_multiset(number for _, form in node.values() for number in numbers_of(form))

    return bounded.heaviest_bounded_pairs(
        list(map(contents, labels)),
        list(map(contents, predicted)),
        lambda row, column: _equal_values(labels[row], predicted[column], bounded.most_weight),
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
    """Weighs only the rows that share a value, unless each shares some with very many."""
    links = link_rows(labels, predicted, _long_lists(labels + predicted))
    cells = len(labels) * len(predicted)
    if links.most_pairs > max(_MOST_LINKS, _LINKS_A_ROW * len(labels)) and cells <= _MOST_BOUNDS:
        return _pair_by_bounds(labels, predicted)
    edges = {pair: _equal_values(labels[pair[0]], predicted[pair[1]]) for pair in links.pairs}
    return heaviest_pairs(len(labels), len(predicted), edges, list(links.hubs))
