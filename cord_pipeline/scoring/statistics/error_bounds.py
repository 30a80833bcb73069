"""An upper bound on the share of wrong values, where errors clump in documents.

The documents are the sample, not their values. A small benchmark tends to miss the rare document
that is wholly wrong, so one such document is added. The bound is the 95% point of the beta
distribution with the mean and variance of the resulting ratio. Where each document is one value,
that is Clopper and Pearson's exact bound.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from cord_pipeline.scoring.statistics.verdicts import ALPHA

Counts = NDArray[np.float64]


def error_bound(wrong: Counts, values: Counts, growth: float = 1) -> float:
    """Bound the error from each document's counts, as if there were `growth` copies of each."""
    wrong, values = wrong[values > 0], values[values > 0]
    if wrong.sum() >= values.sum():
        return 1.0
    unseen = np.sqrt(np.mean(values**2))  # above the mean size, as long documents weigh more
    total, documents = growth * values.sum() + unseen, growth * len(values) + 1
    share = (growth * wrong.sum() + unseen) / total
    squares = growth * np.sum((wrong - share * values) ** 2) + (unseen * (1 - share)) ** 2
    variance = squares / total**2 * documents / (documents + 1)
    # Never more evidence than independent values would be.
    size = np.clip(share * (1 - share) / variance - 1, 1, total)
    return float(betaincinv(share * size, (1 - share) * size, 1 - ALPHA))
