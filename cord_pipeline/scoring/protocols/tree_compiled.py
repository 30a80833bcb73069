"""The saving of `tree_distance` as plain loops, compiled by numba: the `fast` extra."""

from collections.abc import Callable

import numba
import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


def _saving(
    nodes: Integers,
    lengths: Integers,
    other_nodes: Integers,
    other_lengths: Integers,
    distances: Integers,
) -> int:
    """`nodes` holds names and starts. A text is the start of its own subtree."""
    count, other_count = nodes.shape[1], other_nodes.shape[1]
    # paired[i, j]: the best saving within the subtrees i and j, given that i matches j.
    paired = np.zeros((count, other_count), np.int32)
    table = np.zeros((count + 1, other_count + 1), np.int32)
    ends, other_ends = np.zeros(count, np.int32), np.zeros(other_count, np.int32)
    text = 0
    for i in range(count):
        ends[nodes[1, i]] = i + 1
        other_text = 0
        for j in range(other_count):
            other_ends[other_nodes[1, j]] = j + 1
            if nodes[1, i] == i and other_nodes[1, j] == j:
                both = lengths[text] + other_lengths[other_text]
                paired[i, j] = both - distances[text, other_text]
                other_text += 1
        text += nodes[1, i] == i
    ends[0], other_ends[0] = count, other_count

    for start in range(count - 1, -1, -1):
        for other_start in range(other_count - 1 if ends[start] else -1, -1, -1):
            for i in range(start, ends[start] if other_ends[other_start] else 0):
                row, before = i - start + 1, nodes[1, i] - start
                best = 0
                for j in range(other_start, other_ends[other_start]):
                    column, other_before = j - other_start + 1, other_nodes[1, j] - other_start
                    if before == 0 and other_before == 0 and row > 1 and column > 1:
                        match_saving = 2 if nodes[0, i] == other_nodes[0, j] else 1
                        paired[i, j] = table[row - 1, column - 1] + match_saving
                    matched = table[before, other_before] + paired[i, j]
                    best = max(best, table[row - 1, column], matched)
                    table[row, column] = best
    return int(table[count, other_count])


saving: Callable[..., int] = numba.njit(_saving)
