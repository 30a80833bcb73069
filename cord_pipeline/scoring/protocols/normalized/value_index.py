"""Which rows of two long tables share a value, found without looking at each pair of rows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations, product
from typing import NamedTuple

from cord_pipeline.scoring.protocols.normalized.equality import numbers_of
from cord_pipeline.scoring.protocols.normalized.rows import Node
from cord_pipeline.scoring.protocols.normalized.sparse_assignment import Hub

_MOST_HUBS = 256  # that one row joins: eight keys of plain values

_Values = list[tuple[str, Collection[int]]]  # each one's key, and the numbers of its equals
_Index = dict[int, set[int]]  # from a number to the predicted rows that hold it


class Links(NamedTuple):
    """How the rows are linked. Neither pairs nor hubs are listed until they are asked for."""

    pairs: Iterator[tuple[int, int]]  # that share a rare value
    most_pairs: int
    hubs: Iterator[Hub]  # of the rows that share common ones


def link_rows(labels: list[Node], predicted: list[Node], tables: set[str]) -> Links:
    """`tables` are the keys under which one of these rows has several rows of its own."""
    ours, theirs = (list(map(_values, side)) for side in (labels, predicted))
    index: _Index = defaultdict(set)
    for column, values in enumerate(theirs):
        for _, (number,) in values:
            index[number].add(column)
    links: Counter[str] = Counter()
    for values in ours:
        for key, numbers in values:
            links[key] += sum([len(index.get(number, ())) for number in numbers])
    common = _common_keys(ours + theirs, links, tables)
    rare = sum(count for key, count in links.items() if key not in common)
    return Links(_pairs(ours, index, common), rare, _hubs(ours, theirs, common))


def _values(row: Node) -> _Values:
    return [(key, numbers_of(form)) for key, form in row.values()]


def _pairs(labels: list[_Values], index: _Index, common: set[str]) -> Iterator[tuple[int, int]]:
    for row, values in enumerate(labels):
        rare = (number for key, numbers in values if key not in common for number in numbers)
        for column in sorted({column for number in rare for column in index.get(number, ())}):
            yield row, column


def _hubs(labels: list[_Values], predicted: list[_Values], common: set[str]) -> Iterator[Hub]:
    """A row joins a hub for each subset of its common values."""
    hubs: dict[tuple[int, ...], Hub] = {}
    for is_predicted, rows in enumerate((labels, predicted) if common else ()):
        for place, values in enumerate(rows):
            shared = [numbers for _, numbers in sorted(v for v in values if v[0] in common)]
            for size in range(1, len(shared) + 1):
                for subset in combinations(shared, size):
                    for numbers in product(*subset):
                        if not is_predicted and numbers not in hubs:
                            hubs[numbers] = Hub(size, [], [])
                        if hub := hubs.get(numbers):
                            (hub.columns if is_predicted else hub.rows).append(place)
    yield from (hub for hub in hubs.values() if hub.columns)


def _common_keys(rows: list[_Values], links: Counter[str], tables: set[str]) -> set[str]:
    """Finds the keys, such as a quantity, whose few values would link most rows with each other."""
    within_tables = tuple(f"{key}." for key in tables)
    widths = {
        key: 1
        for key, count in links.most_common()
        if count > 4 * len(rows) and not key.startswith(within_tables)
    }
    for values in rows if widths else ():
        seen = set()
        for key, numbers in values:
            if key in seen:  # a hub can stand only for a key's one value in a row
                widths.pop(key, None)
            elif key in widths:
                seen.add(key)
                widths[key] = max(widths[key], len(numbers))
    common, hubs = set(), 1
    for key, width in widths.items():
        if hubs * (1 + width) <= _MOST_HUBS:
            common.add(key)
            hubs *= 1 + width
    return common
