"""When a change counts as better or worse."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from cord_pipeline.scoring.statistics.paired import ROUNDING, Counts, figure_of, permutation_p

Verdict = Literal["better", "worse", "no clear change"]

ALPHA = 0.05
POWER = 0.8
ONE_POINT = 0.01
FEWEST_TO_TEST = 6  # five documents can be swapped in 32 ways, so p is at least 2/32


@dataclass(frozen=True, eq=False)
class Contrast:
    """Two rounds' counts on the same documents, and the test of their difference."""

    baseline: Counts
    candidate: Counts

    @cached_property
    def documents(self) -> int:
        """Those on which either score is defined."""
        return int(np.count_nonzero(self.baseline[:, 1] + self.candidate[:, 1]))

    @cached_property
    def before(self) -> float | None:
        return figure_of(self.baseline)

    @cached_property
    def after(self) -> float | None:
        return figure_of(self.candidate)

    @cached_property
    def p(self) -> float | None:
        """Two-sided; None where a score is undefined."""
        return permutation_p(self.baseline, self.candidate)

    @property
    def change(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.change, self.p)


def verdict_of(change: float | None, p: float | None, least: float = ONE_POINT) -> Verdict:
    if change is None or p is None or p >= ALPHA or abs(change) < least - ROUNDING:
        return "no clear change"
    return "better" if change > 0 else "worse"


def smallest_detectable(standard_error: float, documents: int) -> float | None:
    """The true change that gets a verdict four times in five, between systems this unlike."""
    from scipy.special import stdtrit

    if documents < FEWEST_TO_TEST:
        return None
    significant, margin = stdtrit(documents - 1, [1 - ALPHA / 2, POWER]) * standard_error
    return float(max(significant, ONE_POINT) + margin)
