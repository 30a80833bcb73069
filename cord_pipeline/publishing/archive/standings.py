"""Which system is best, and which systems cannot be told apart."""

from collections.abc import Sequence
from itertools import accumulate, combinations
from typing import Literal, NamedTuple

from cord_pipeline.model.scores import Total
from cord_pipeline.publishing.archive.contents import Archive
from cord_pipeline.publishing.format_2.figures import rounded
from cord_pipeline.scoring.statistics.paired import bootstrap_spread, counts_of
from cord_pipeline.scoring.statistics.verdicts import ALPHA, Contrast, verdict_of


class Gap(NamedTuple):
    """How far a system is behind the one with the highest score."""

    size: float
    interval: tuple[float, float] | None  # 95%, paired
    p: float  # corrected for all pairs
    outcome: Literal["clear", "noise", "small"]  # small: beyond noise, but under one point


class Standing(NamedTuple):
    name: str
    total: Total
    gap: Gap | None  # None for the first
    tied_with: list[str]


def standings(archive: Archive) -> list[Standing]:
    """Rank the systems that have a score, and test each pair by the rule of `compare`."""
    protocol = archive.protocol
    scored = [
        (entrant, total)
        for entrant in archive.entrants
        if (total := entrant.summary.total(protocol)) and total.value is not None
    ]
    scored.sort(key=lambda pair: -(rounded(pair[1].value, 10) or 0))
    names = [entrant.name for entrant, _ in scored]
    counts = {entrant.name: counts_of(entrant.scores(protocol)) for entrant, _ in scored}
    contrasts = {(a, b): Contrast(counts[b], counts[a]) for a, b in combinations(names, 2)}
    corrected = dict(zip(contrasts, holm([c.p or 1 for c in contrasts.values()]), strict=True))
    ties = [
        set(pair)
        for pair, contrast in contrasts.items()
        if verdict_of(contrast.change, corrected[pair]) != "better"
    ]

    def gap(pair: tuple[str, str]) -> Gap:
        contrast, p = contrasts[pair], corrected[pair]
        spread = bootstrap_spread(contrast.baseline, contrast.candidate)
        size, interval = max(contrast.change or 0, 0), spread.interval if spread else None
        if set(pair) in ties:
            return Gap(size, interval, p, "small" if p < ALPHA else "noise")
        return Gap(size, interval, p, "clear")

    return [
        Standing(
            name=name,
            total=total,
            gap=None if name == names[0] else gap((names[0], name)),
            tied_with=[other for other in names if {name, other} in ties],
        )
        for name, (_, total) in zip(names, scored, strict=True)
    ]


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct for many tests, since the best of many equal systems looks ahead by luck."""
    order = sorted(range(len(p_values)), key=p_values.__getitem__)
    scaled = (min(1, p_values[at] * (len(order) - rank)) for rank, at in enumerate(order))
    corrected = dict(zip(order, accumulate(scaled, max), strict=True))
    return [corrected[at] for at in range(len(p_values))]
