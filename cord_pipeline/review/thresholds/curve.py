"""Errors against the share that passes, and the point on it that keeps a promise."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cord_pipeline.scoring.statistics.error_bounds import Counts, error_bound

_STEPS = 50
_NEAR = 1.1
_GROWTH = 1.05 ** np.arange(1, 142)  # up to a thousandfold


class Scored(NamedTuple):
    """Values, or whole documents, with their scores. One that scores 0 never passes."""

    scores: NDArray[np.float64]
    wrong: NDArray[np.bool_]
    documents: NDArray[np.int64]  # the number of the document that each belongs to

    def counts(self, threshold: float, errors: NDArray[np.generic]) -> tuple[Counts, Counts]:
        """Count, for each document, the errors that pass and all that passes."""
        passes = self.scores >= threshold
        owners = self.documents[passes]
        wrong = np.bincount(owners, errors[passes].astype(float))
        return wrong.astype(float), np.bincount(owners).astype(float)


@dataclass(frozen=True)
class Point:
    threshold: float  # the lowest score that passes
    passing: int
    share: float
    wrong: int  # of those that pass
    error: float
    bound: float  # on the error, with 95% confidence


def draw_curve(scored: Scored) -> list[Point]:
    """List the thresholds that can be chosen, the strictest first.

    Taking the best of many bounds would spend the 5% many times. So they are tested in a fixed
    order, and each inherits the worst bound before it. The order starts where the scores
    themselves expect the lowest bound, since a stricter threshold passes too little to prove.
    """
    thresholds = _thresholds(scored)
    if not thresholds:
        return []
    points, bound = [], 0.0
    for threshold in thresholds[_start(scored, thresholds) :]:
        errors, sizes = scored.counts(threshold, scored.wrong)
        bound = max(bound, error_bound(errors, sizes))
        passing, wrong = int(sizes.sum()), int(errors.sum())
        share = passing / len(scored.scores)
        points.append(Point(threshold, passing, share, wrong, wrong / passing, bound))
    return points


def _start(scored: Scored, thresholds: list[float]) -> int:
    """Find the loosest threshold whose expected bound is near the lowest."""
    doubts = np.where(scored.scores > 0, 1 - scored.scores / 100, 0)
    # A document's score takes its values to err independently, so only its rank can be trusted.
    errors = np.minimum(doubts * scored.wrong[scored.scores > 0].sum() / (doubts.sum() or 1), 1)
    expected = np.array([error_bound(*scored.counts(at, errors)) for at in thresholds])
    return int(np.flatnonzero(expected <= _NEAR * expected.min())[-1])


def choose_point(curve: list[Point], max_error: float) -> Point | None:
    """Return the point that passes most within the allowed error; None where none is safe."""
    return next((point for point in reversed(curve) if point.bound <= max_error), None)


def more_documents(scored: Scored, documents: int, max_error: float) -> int | None:
    """Forecast how many more documents like these would show a threshold safe.

    None where even the best-scored are wrong too often, so that more would not help.
    """
    counts = [scored.counts(at, scored.wrong) for at in _thresholds(scored)]
    # The very best-scored are free of errors by luck, which more documents would not repeat.
    hopeful = [
        (errors, sizes) for errors, sizes in counts if 3 * sizes.sum() >= counts[-1][1].sum()
    ]
    for growth in _GROWTH:
        if any(error_bound(errors, sizes, growth) <= max_error for errors, sizes in hopeful):
            return math.ceil(documents * (float(growth) - 1))
    return None


def _thresholds(scored: Scored) -> list[float]:
    scores = scored.scores[scored.scores > 0]
    if not len(scores):
        return []
    steps = np.quantile(scores, np.arange(_STEPS) / _STEPS, method="lower")
    return sorted(set(steps.tolist()), reverse=True)
