"""Which rows of two long tables share a value, found without looking at each pair of rows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations, product

from cord_pipeline.scoring.protocols.normalized.equality import Loose
from cord_pipeline.scoring.protocols.normalized.rows import Node
from cord_pipeline.scoring.protocols.normalized.sparse_assignment import Hub

_MOST_HUBS = 64  # that one row joins: six keys of plain values

_Values = list[tuple[str, Collection[int]]]  # each one's key, and the numbers of its equals
_Index = dict[int, set[int]]  # from a number to the predicted rows that hold it


def link_rows(
    labels: list[Node], predicted: list[Node], tables: set[str]
) -> tuple[Iterator[tuple[int, int]], list[Hub]]:
    """Finds the pairs that share a rare value, and the hubs of rows that share common ones.

    `tables` are the keys under which one of the rows has several rows of its own.
    """
    ours, theirs = (list(map(_values, side)) for side in (labels, predicted))
    index: _Index = defaultdict(set)
    for column, values in enumerate(theirs):
        for _, (number,) in values:
            index[number].add(column)
    common = _common_keys(ours, theirs, index, tables)
    return _links(ours, index, common), _hubs(ours, theirs, common) if common else []


def _values(row: Node) -> _Values:
    return [(key, form if isinstance(form, Loose) else (form,)) for key, form in row.values()]


def _links(labels: list[_Values], index: _Index, common: set[str]) -> Iterator[tuple[int, int]]:
    for row, values in enumerate(labels):
        rare = (number for key, numbers in values if key not in common for number in numbers)
        for column in sorted({column for number in rare for column in index.get(number, ())}):
            yield row, column


def _hubs(labels: list[_Values], predicted: list[_Values], common: set[str]) -> list[Hub]:
    """A row joins a hub for each subset of its common values."""
    hubs: dict[tuple[int, ...], Hub] = {}
    for is_predicted, rows in enumerate((labels, predicted)):
        for place, values in enumerate(rows):
            shared = [numbers for _, numbers in sorted(v for v in values if v[0] in common)]
            for size in range(1, len(shared) + 1):
                for subset in combinations(shared, size):
                    for numbers in product(*subset):
                        if not is_predicted and numbers not in hubs:
                            hubs[numbers] = Hub(size, [], [])
                        if hub := hubs.get(numbers):
                            (hub.columns if is_predicted else hub.rows).append(place)
    return [hub for hub in hubs.values() if hub.columns]


def _common_keys(
    labels: list[_Values], predicted: list[_Values], index: _Index, tables: set[str]
) -> set[str]:
    """Finds the keys, such as a quantity, whose few values would link most rows with each other."""
    links, widths = Counter[str](), Counter[str]()
    for values in labels:
        for key, numbers in values:
            links[key] += sum([len(index.get(number, ())) for number in numbers])
            widths[key] = max(widths[key], len(numbers))
    # A hub can stand only for a key's one value in a row, which no inner pairing decides.
    for values in labels + predicted:
        if len(dict(values)) < len(values):
            for key, times in Counter(key for key, _ in values).items():
                if times > 1:
                    del links[key]
    within_tables = tuple(f"{key}." for key in tables)
    common, hubs = set(), 1
    for key, count in links.most_common():
        is_common = count > 4 * (len(labels) + len(predicted)) and not key.startswith(within_tables)
        if is_common and hubs * (1 + widths[key]) <= _MOST_HUBS:
            common.add(key)
            hubs *= 1 + widths[key]
    return common
