"""Statistics of two systems on the same documents.

Counts are an array with a row for each document: its numerator and its denominator.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cord_pipeline.model.scores import DocumentScore, ratio

Counts: TypeAlias = NDArray[np.float64]

DRAWS = 10_000
SEED = 0
ROUNDING = 1e-12  # sums taken in another order differ by less than this

_BITS = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(float)
_BOOTSTRAP_PICKS = 100_000_000  # past 10,000 documents, fewer resamples
_CHUNK_PICKS = 1_000_000


class Spread(NamedTuple):
    interval: tuple[float, float]  # 95%
    standard_error: float


def counts_of(scores: Iterable[DocumentScore]) -> Counts:
    return np.array([(s.numerator, s.denominator) for s in scores], float).reshape(-1, 2)


def figure_of(counts: Counts) -> float | None:
    numerator, denominator = counts.sum(axis=0)
    return ratio(float(numerator), float(denominator))


def gains(baseline: Counts, candidate: Counts) -> NDArray[np.float64]:
    """Return what each document adds to the change, in units of the numerator.

    Swapping a document's two rounds only turns the sign of its gain.
    """
    moved = candidate - baseline
    gained: NDArray[np.float64] = moved[:, 0] - (figure_of(baseline + candidate) or 0) * moved[:, 1]
    return np.where(np.abs(gained) > ROUNDING, gained, 0.0)


def permutation_p(baseline: Counts, candidate: Counts) -> float | None:
    """Two-sided: how often swapping whole documents gives a change at least this large."""
    before, after = figure_of(baseline), figure_of(candidate)
    if before is None or after is None:
        return None
    if abs(after - before) <= ROUNDING:
        return 1.0
    moved = _swapped_sums(candidate - baseline)
    changes = _changes(
        baseline.sum(axis=0)[:, None] + moved, candidate.sum(axis=0)[:, None] - moved
    )
    # A tie counts against the change, and so does a draw whose figure is undefined.
    smaller = int(np.count_nonzero(np.abs(changes) < abs(after - before) - ROUNDING))
    return (DRAWS - smaller + 1) / (DRAWS + 1)


def _swapped_sums(differences: Counts) -> Counts:
    """For each draw, the sum over a random half. One random byte settles eight documents."""
    differing = differences[differences.any(axis=1)]
    sums = np.zeros((2, DRAWS))
    for start in range(0, len(differing), 8):
        eight = differing[start : start + 8]
        for total, by_byte in zip(sums, eight.T @ _BITS[: len(eight)], strict=True):
            total += by_byte[_random_bytes(start)]
    return sums


@lru_cache(maxsize=64)  # every slice asks for the first few again
def _random_bytes(start: int) -> NDArray[np.int64]:
    return np.random.default_rng([SEED, start]).integers(256, size=DRAWS)


def bootstrap_spread(baseline: Counts, candidate: Counts) -> Spread | None:
    """Of the change, from resampling the documents with both systems' counts."""
    size = len(baseline)
    if size < 2:
        return None
    both = np.hstack([baseline, candidate])
    draws = min(DRAWS, max(1000, _BOOTSTRAP_PICKS // size))
    step = max(1, _CHUNK_PICKS // size)
    random = np.random.default_rng(SEED)
    chunks = []
    for start in range(0, draws, step):
        rows = min(step, draws - start)
        picks = random.integers(size, size=(rows, size)) + np.arange(rows)[:, None] * size
        times = np.bincount(picks.ravel(), minlength=rows * size).reshape(rows, size)
        chunks.append(times @ both)
    sums = np.vstack(chunks).T
    changes = _changes(sums[:2], sums[2:])
    changes = changes[np.isfinite(changes)]
    if len(changes) < 2:
        return None
    low, high = np.quantile(changes, [0.025, 0.975])
    return Spread((float(low), float(high)), float(changes.std(ddof=1)))


def _changes(before: Counts, after: Counts) -> NDArray[np.float64]:
    """From a row of numerators and a row of denominators, with a column for each draw."""
    with np.errstate(divide="ignore", invalid="ignore"):
        changes: NDArray[np.float64] = after[0] / after[1] - before[0] / before[1]
    return changes
