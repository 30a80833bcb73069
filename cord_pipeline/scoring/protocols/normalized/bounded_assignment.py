"""The heaviest pairing where a pair is dear to weigh, but weighs no more than it has in common."""

from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import count, product

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from cord_pipeline.scoring.protocols.assignment import Weights

_ROWS_AT_ONCE = 256
_HOPEFUL_ROUNDS = 2

Sets = Sequence[Collection[Hashable]]


def heaviest_bounded_pairs(
    rows: Sets, columns: Sets, weigh: Callable[[int, int], int]
) -> list[tuple[int, int]]:
    """Pairs by the bounds and weighs the chosen pairs, until none weighs less than its bound."""
    costs = _bounds_as_costs(rows, columns)
    weighed = set()

    def falls_short(cell: tuple[int, int]) -> bool:
        if not costs[cell] or cell in weighed:
            return False
        weighed.add(cell)
        bound, costs[cell] = costs[cell], -weigh(*cell)
        return bool(costs[cell] > bound)

    for rounds in count():
        chosen = list(zip(*(side.tolist() for side in linear_sum_assignment(costs)), strict=True))
        held = [cell for cell in chosen if not falls_short(cell)]
        if len(held) == len(chosen):
            break
        if rounds >= _HOPEFUL_ROUNDS:
            # These have no true partner, and would try each other out one round at a time.
            open_rows = set(range(len(rows))) - {row for row, _ in held}
            open_columns = set(range(len(columns))) - {column for _, column in held}
            for cell in product(open_rows, open_columns):
                falls_short(cell)
    return chosen


def most_weight(weights: Weights) -> int:
    """As in `assignment`, but ten times as quick once SciPy is imported."""
    matrix = np.array(weights)
    return int(matrix[linear_sum_assignment(matrix, maximize=True)].sum())


def _bounds_as_costs(rows: Sets, columns: Sets) -> NDArray[np.float64]:
    numbers: dict[Hashable, int] = {}
    cells = [
        [
            (place, numbers.setdefault(member, len(numbers)))
            for place, members in enumerate(side)
            for member in members
        ]
        for side in (rows, columns)
    ]
    ours, theirs = (
        csr_array((np.ones(len(found)), np.array(found).T), (len(side), len(numbers)))
        for found, side in zip(cells, (rows, columns), strict=True)
    )
    costs, negated = np.empty((len(rows), len(columns))), -theirs.T.tocsr()
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        costs[part] = (ours[part] @ negated).toarray()
    return costs
