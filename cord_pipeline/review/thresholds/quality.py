"""How well scores find the wrong values, and whether they mean what they say."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cord_pipeline.review.thresholds.curve import Scored

_BAND_EDGES = (0, 20, 40, 60, 80, 90, 95, 98, 100)


@dataclass(frozen=True)
class Band:
    """The values whose scores lie between two edges."""

    lowest: int
    highest: int
    values: int
    mean_score: float
    right: float  # the share


def errors_in_lowest_fifth(scored: Scored) -> float | None:
    """Return the share of the wrong values in the lowest-scored fifth. Ties share the places."""
    if not scored.wrong.any():
        return None
    _, ranks, sizes = np.unique(scored.scores, return_inverse=True, return_counts=True)
    errors = np.bincount(ranks, scored.wrong)
    found = np.interp(len(ranks) / 5, np.cumsum([0, *sizes]), np.cumsum([0, *errors]))
    return float(found / errors.sum())


def calibration(scored: Scored) -> list[Band]:
    places = np.digitize(scored.scores, _BAND_EDGES[1:-1])
    return [
        Band(
            *edges,
            int(inside.sum()),
            float(scored.scores[inside].mean()),
            float(1 - scored.wrong[inside].mean()),
        )
        for place, edges in enumerate(pairwise(_BAND_EDGES))
        if (inside := places == place).any()
    ]
