"""Tests a small slice against random groups of as many documents, each with a random sign.

Swapping alone cannot find a slice of three, whose p is at least 1/8. This test asks whether its
documents moved together by more than any three of the benchmark would.
"""

from collections.abc import Sequence
from math import comb

import numpy as np
from numpy.typing import NDArray

from cord_pipeline.scoring.statistics.paired import Counts
from cord_pipeline.scoring.statistics.verdicts import Contrast

SMALL_SLICE = range(3, 12)  # documents; swapping has power enough for more

_LEVELS = 40  # changes are rounded to these steps, so that all groups can be counted exactly


def regrouping_p(
    baseline: Counts, candidate: Counts, slices: Sequence[NDArray[np.intp]]
) -> list[float]:
    """Return each slice's one-sided p, in the direction of its score, with no correction."""
    defined = (baseline[:, 1] > 0) | (candidate[:, 1] > 0)
    changes = _standard_changes(baseline, candidate)
    if not changes.any():
        return [1.0] * len(slices)
    steps = np.rint(changes * _LEVELS / np.abs(changes).max()).astype(int)
    groups = [steps[positions[defined[positions]]] for positions in slices]
    tails = _tails(np.abs(steps[defined]), max(map(len, groups)))
    directions = [
        np.sign(Contrast(baseline[positions], candidate[positions]).change or 0)
        for positions in slices
    ]
    return [
        float(tails[len(group), max(0, int(direction * group.sum()))])
        for group, direction in zip(groups, directions, strict=True)
    ]


def _standard_changes(baseline: Counts, candidate: Counts) -> NDArray[np.float64]:
    """Divide each document's change by its noise, which is more for short and hard documents."""
    before, after = (
        np.divide(side[:, 0], side[:, 1], out=np.ones(len(side)), where=side[:, 1] > 0)
        for side in (baseline, candidate)
    )
    right, size = (baseline + candidate).T
    share = (right + 2) / (size + 4)  # never 0 or 1
    changes: NDArray[np.float64] = (after - before) * np.sqrt(size / (share * (1 - share)))
    return changes


def _tails(steps: NDArray[np.int64], largest: int) -> NDArray[np.float64]:
    """Return, by a group's size and by a sum from 0 up, the share of groups that reach the sum."""
    zero = largest * _LEVELS
    unchanged = int(np.count_nonzero(steps == 0))
    ways = np.zeros((largest + 1, 2 * zero + 1))
    ways[:, zero] = [float(comb(unchanged, size)) for size in range(largest + 1)]
    for step in steps[steps > 0]:
        without = ways[:-1] / 2
        ways[1:, step:] += without[:, :-step]
        ways[1:, :-step] += without[:, step:]
    reaching = ways[:, ::-1].cumsum(axis=1)[:, ::-1]
    tails: NDArray[np.float64] = reaching[:, zero:] / reaching[:, :1]
    return tails
