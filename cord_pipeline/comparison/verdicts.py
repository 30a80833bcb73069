"""When a change counts as better or worse."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from cord_pipeline.comparison.paired import ROUNDING, Counts, figure_of, permutation_p

Verdict = Literal["better", "worse", "no clear change"]

ALPHA = 0.05
POWER = 0.8
ONE_POINT = 0.01
FEWEST_TO_TEST = 6  # five documents can be swapped in 32 ways, so p is at least 2/32


@dataclass(frozen=True)
class Contrast:
    """Two scores on the same documents, and the test of their difference."""

    documents: int  # on which either score is defined
    before: float | None
    after: float | None
    p: float | None  # None where a score is undefined

    @property
    def change(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.change, self.p)


def contrast(baseline: Counts, candidate: Counts) -> Contrast:
    documents = int(np.count_nonzero(baseline[:, 1] + candidate[:, 1]))
    p = permutation_p(baseline, candidate)
    return Contrast(documents, figure_of(baseline), figure_of(candidate), p)


def verdict_of(change: float | None, p: float | None) -> Verdict:
    if change is None or p is None or p >= ALPHA or abs(change) < ONE_POINT - ROUNDING:
        return "no clear change"
    return "better" if change > 0 else "worse"


def smallest_detectable(standard_error: float, documents: int) -> float | None:
    """The true change that gets a verdict four times in five, between systems this unlike."""
    from scipy.special import stdtrit

    if documents < FEWEST_TO_TEST:
        return None
    significant, margin = stdtrit(documents - 1, [1 - ALPHA / 2, POWER]) * standard_error
    return float(max(significant, ONE_POINT) + margin)
