"""95% intervals of main figures, by a seeded bootstrap over whole documents."""

from collections.abc import Sequence

from cord_pipeline.model.scores import DocumentScore

RESAMPLES = 2_000
SEED = 0
_DRAWS_AT_ONCE = 100_000


def bootstrap_intervals(
    columns: Sequence[Sequence[DocumentScore]],
) -> list[tuple[float, float] | None]:
    """One for each protocol's scores of the same documents; None where under two are defined."""
    import numpy as np

    if not columns:
        return []
    n = len(columns[0])
    terms = np.array(
        [[[s.numerator for s in scores], [s.denominator for s in scores]] for scores in columns],
        dtype=float,
    )
    random = np.random.RandomState(SEED)  # the stream that NumPy promises never to change
    step = max(1, _DRAWS_AT_ONCE // n)
    batches = []
    for done in range(0, RESAMPLES, step):
        size = min(step, RESAMPLES - done)
        drawn = random.randint(n, size=(size, n), dtype=np.int32) + n * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=size * n).reshape(size, n)
        batches.append(np.einsum("ptd,rd->ptr", terms, times.astype(float)))
    intervals: list[tuple[float, float] | None] = []
    for (_, term_weights), (numerators, denominators) in zip(
        terms, np.concatenate(batches, 2), strict=True
    ):
        if np.count_nonzero(term_weights) < 2:
            intervals.append(None)
            continue
        figures = np.sort(numerators[denominators > 0] / denominators[denominators > 0])
        tail = len(figures) // 40
        # Rounded, because the last bits of a sum depend on the processor.
        intervals.append((round(float(figures[tail]), 9), round(float(figures[-1 - tail]), 9)))
    return intervals
