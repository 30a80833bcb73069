"""How large a drop the documents cannot rule out, and how many more would settle it.

The bound is the 5% point of a Bayesian bootstrap over documents. Losses are skewed: a few
documents lose much, and a small benchmark tends to miss them. So half a document is added that
loses as much as the worst one seen. For a value that is right or wrong, that is Jeffreys' bound.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cord_pipeline.scoring.statistics.paired import ROUNDING, gains
from cord_pipeline.scoring.statistics.verdicts import ALPHA, Contrast

UNSEEN_WEIGHT = 0.5  # documents
UNSEEN_LOSS = 0.25  # of a document's score, at the least

_GROWTH = 1.03 ** np.arange(1, 240)  # up to a thousandfold


class Forecast(NamedTuple):
    """What further documents would show, if they went like those at hand."""

    growth: float  # the benchmark's size then, over its size now
    passes: bool


def lower_bound(contrast: Contrast) -> float | None:
    """Return the one-sided 95% bound on the change; 0 where no document got worse."""
    if contrast.before is None or contrast.after is None:
        return None
    moved = contrast.candidate - contrast.baseline
    if (moved[:, 0] - contrast.before * moved[:, 1]).min() >= -ROUNDING:
        return 0.0
    return max(_bound(_document_changes(contrast), 1), -1.0)


def forecast(contrast: Contrast, tolerance: float, level: float, least: float) -> Forecast | None:
    """Find the growth at which the bound clears the tolerance, or a test at `level` fails."""
    changes, gained = _document_changes(contrast), gains(contrast.baseline, contrast.candidate)
    evidence = -gained.sum() / (np.linalg.norm(gained) or 1)
    can_fail, needed = changes.mean() <= -least, NormalDist().inv_cdf(1 - level)
    for growth in map(float, _GROWTH):
        if can_fail and evidence * math.sqrt(growth) > needed:
            return Forecast(growth, passes=False)
        if _bound(changes, growth) >= -tolerance:
            return Forecast(growth, passes=True)
    return None


def _document_changes(contrast: Contrast) -> NDArray[np.float64]:
    """Return a figure for each document whose mean, under any weights, is about the change."""
    defined = contrast.baseline[:, 1] + contrast.candidate[:, 1] > 0
    sides = []
    for counts in (contrast.baseline, contrast.candidate):
        numerators, denominators = counts[defined].T
        figure = numerators.sum() / denominators.sum()
        sides.append(figure + (numerators - figure * denominators) / denominators.mean())
    changes: NDArray[np.float64] = sides[1] - sides[0]
    return changes


def _bound(changes: NDArray[np.float64], growth: float) -> float:
    """Take the quantile from the first three moments, which are known without resampling."""
    values = np.append(changes, min(changes.min(), -UNSEEN_LOSS))
    weights = np.append(np.full(len(changes), growth), UNSEEN_WEIGHT)
    size = weights.sum()
    mean = weights @ values / size
    spread = math.sqrt(weights @ (values - mean) ** 2 / size / (size + 1))
    if spread < ROUNDING:
        return float(mean)
    skew = 2 * (weights @ ((values - mean) / spread) ** 3) / size / (size + 1) / (size + 2)
    z = NormalDist().inv_cdf(ALPHA)
    return float(mean + spread * (z + (z * z - 1) * skew / 6))  # Cornish and Fisher
