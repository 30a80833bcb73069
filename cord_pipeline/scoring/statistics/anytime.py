"""A test and an interval that hold whenever the judge stops, however often they looked.

With S the sum of the documents' differences and V the sum of their squares,
(1 + ρV)^-½ · exp(ρS² / (2(1 + ρV))) ever reaches 1/α with a chance of at most α, where each
difference is as likely to be negative as positive (de la Peña, Klass and Lai, 2004).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cord_pipeline.scoring.statistics.verdicts import ALPHA

Floats = NDArray[np.float64]

# ρ is one over this many documents' squared stakes. It decides power, and never validity.
_TUNING_DOCUMENTS = 3
# Before any ruling, the better round is taken to win two disputes in three. That guess weighs as
# much as this many judged documents.
_GUESSED_LEAD, _GUESS_DOCUMENTS = 1 / 3, 10


class Looks(NamedTuple):
    """The mean difference of a disputed document, after each judged one."""

    mean: Floats
    margin: Floats

    @property
    def is_clear(self) -> NDArray[np.bool_]:
        return np.abs(self.mean) >= self.margin


def looks(differences: Floats, stakes: Floats, alpha: float = ALPHA) -> Looks:
    """Estimate the mean after each of the judged documents, along the last axis.

    `stakes` holds the most that each disputed document can differ by, the judged ones first.
    """
    judged = np.arange(1, differences.shape[-1] + 1)
    usual = np.mean(stakes**2, axis=-1, keepdims=True)
    seen = np.cumsum(stakes[..., : len(judged)] ** 2, axis=-1) / judged
    # Ten small gains prove nothing while a rare crash on a long document is still to come. So V
    # grows by as much as the judged stakes fall short of the pool's, which only makes it stricter.
    squares = np.cumsum(differences**2, axis=-1) * np.maximum(1, usual / seen)
    return Looks(
        np.cumsum(differences, axis=-1) / judged, _boundary(squares, usual, alpha) / judged
    )


def documents_needed(differences: Floats, stakes: Floats, negligible: float) -> int:
    """Forecast how many documents in all give a verdict, or an interval within ±`negligible`."""
    judged, usual = len(differences), np.float64(np.mean(stakes**2))
    weight = judged + _GUESS_DOCUMENTS
    lead = (abs(differences.sum()) + _GUESS_DOCUMENTS * _GUESSED_LEAD * stakes.mean()) / weight
    square = (np.sum(differences**2) + _GUESS_DOCUMENTS * usual) / weight
    sizes = np.arange(judged + 1, len(stakes) + 1)
    margins = _boundary(sizes * square, usual, ALPHA) / sizes
    enough = sizes[margins <= max(lead, negligible - lead)]
    return int(enough[0]) if len(enough) else len(stakes)


def _boundary(squares: Floats, usual_square: Floats | np.float64, alpha: float) -> Floats:
    """Return the size of S at which the test rejects."""
    prior = _TUNING_DOCUMENTS * usual_square  # 1/ρ
    return np.sqrt((prior + squares) * np.log((1 + squares / prior) / alpha**2))
