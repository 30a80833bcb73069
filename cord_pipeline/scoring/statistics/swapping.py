"""Tests many changes at once, by swapping the two rounds on random documents.

Each change is held against the largest that any of them reaches in a draw (the max-T method).
So picking the worst key, slice or earlier round gains nothing by luck, and changes that move
together count as one.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cord_pipeline.scoring.statistics.paired import SEED

DRAWS = 5_000
FEWEST_CHANGED = 3  # fewer documents cannot even set the bar for another change

_MOST_TO_DRAW = 1_000  # documents, or changes
_TAIL_FACTOR = 3.18  # a sum with random signs never exceeds the normal tail by more
_TIE = 1e-4  # sums of 32-bit floats


class Gains(NamedTuple):
    """What some documents add to one change."""

    positions: NDArray[np.intp]  # in the benchmark
    amounts: NDArray[np.float64]


def swapping_p(changes: Sequence[Gains]) -> list[float]:
    """Return each change's one-sided p, in its own direction, corrected for all the others."""
    scaled = [
        Gains(positions[amounts != 0], amounts[amounts != 0] / np.linalg.norm(amounts))
        for positions, amounts in changes
    ]
    observed = np.abs([change.amounts.sum() for change in scaled])
    changed = np.unique(np.concatenate([change.positions for change in scaled]))
    if max(len(changed), len(scaled)) <= _MOST_TO_DRAW:
        return [float(p) for p in _drawn_p(scaled, changed, observed)]
    return [float(p) for p in _bounded_p(scaled, observed)]


def _drawn_p(
    changes: Sequence[Gains], changed: NDArray[np.intp], observed: NDArray[np.float64]
) -> NDArray[np.float64]:
    amounts = np.zeros((len(changes), len(changed)), np.float32)
    for row, change in zip(amounts, changes, strict=True):
        row[np.searchsorted(changed, change.positions)] = change.amounts
    signs = _signs(1 << len(changed).bit_length())[: len(changed)]
    largest = np.sort((amounts @ signs).max(axis=0))
    return (DRAWS - np.searchsorted(largest, observed - _TIE) + 1) / (DRAWS + 1)


@lru_cache(maxsize=8)
def _signs(documents: int) -> NDArray[np.float32]:
    return np.random.default_rng(SEED).choice(np.array([-1, 1], np.float32), (documents, DRAWS))


def _bounded_p(changes: Sequence[Gains], observed: NDArray[np.float64]) -> NDArray[np.float64]:
    """Add up a bound on the tail of every change that could reach the observed size."""
    reach = np.sort([np.abs(change.amounts).sum() for change in changes])
    rivals = len(reach) - np.searchsorted(reach, observed - _TIE)
    tails = np.array([math.erfc(size / math.sqrt(2)) / 2 for size in observed])
    bounded: NDArray[np.float64] = np.minimum(1, rivals * _TAIL_FACTOR * tails)
    return bounded
