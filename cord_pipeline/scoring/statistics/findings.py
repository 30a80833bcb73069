"""The gate's tests of slices, keys and earlier rounds, which share one allowance for bad luck."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cord_pipeline.scoring.statistics.paired import ROUNDING, Counts, gains
from cord_pipeline.scoring.statistics.regrouping import SMALL_SLICE, regrouping_p
from cord_pipeline.scoring.statistics.swapping import FEWEST_CHANGED, Gains, swapping_p
from cord_pipeline.scoring.statistics.verdicts import (
    ALPHA,
    FEWEST_TO_TEST,
    ONE_POINT,
    Contrast,
    Verdict,
    verdict_of,
)

Part = Literal["overall", "slice", "key"]
Positions: TypeAlias = NDArray[np.intp]

OVERALL = "overall"

# The overall verdict is two-sided, so it takes half of ALPHA. A sixth is kept back, because the
# test of small slices is only exact where documents are alike. The third that is left is divided
# among these families, or those of them that have anything to test.
ALLOWANCE = ALPHA / 3
SHARES = {"parts": 2, "critical": 2, "small slices": 3, "earlier": 2, "earlier small slices": 1}


@dataclass(frozen=True)
class Scores:
    """The rounds' counts on every document, under one protocol."""

    protocol: str
    baseline: Counts
    candidate: Counts
    earlier: Mapping[str, Counts] = field(default_factory=dict)  # by name, oldest first


class KeyScores(NamedTuple):
    """Two rounds' counts for one key, on the documents that have it."""

    protocol: str
    positions: Positions
    contrast: Contrast


@dataclass(frozen=True, eq=False)
class Finding:
    """The candidate against one other round: overall, on a slice or on a key."""

    part: Part
    name: str
    protocol: str
    contrast: Contrast
    earlier: str | None = None  # the best earlier round, where it is not against the baseline
    critical: bool = False
    adjusted_p: float | None = None  # None where there are too few documents to test
    verdict: Verdict = "no clear change"

    @property
    def halved(self) -> bool:
        before, after = self.contrast.before, self.contrast.after
        if before is None or after is None:
            return False
        return before - after >= max(before / 2, ONE_POINT) - ROUNDING


class _Subject(NamedTuple):
    finding: Finding  # not yet tested
    positions: Positions
    reported: bool = True  # an earlier round that was not the best only raises the bar


def find_changes(
    scores: Sequence[Scores],
    slices: Mapping[str, Sequence[int]],
    keys: Mapping[str, KeyScores],
    critical: Collection[str],
    least: float,
) -> list[Finding]:
    """Test all but the first protocol's overall change. A verdict needs a change of `least`."""
    subjects = [subject for under in scores for subject in _subjects(under, slices)][1:]
    for name, (protocol, positions, contrast) in keys.items():
        finding = Finding("key", name, protocol, contrast, critical=name in critical)
        subjects.append(_Subject(finding, positions))
    families = {**_swapped(subjects), **_regrouped(subjects, scores)}
    shares = sum(SHARES[family] for family in families)
    adjusted: dict[Finding, float] = {}
    for family, p_values in families.items():
        level = ALLOWANCE * SHARES[family] / shares
        for finding, p in p_values.items():
            adjusted[finding] = min(adjusted.get(finding, 1.0), p * ALPHA / level)
    return [
        _judged(subject.finding, adjusted.get(subject.finding, 1.0), least)
        for subject in subjects
        if subject.reported
    ]


def critical_level() -> float:
    """Return the one-sided level that critical keys have at the least."""
    return ALLOWANCE * SHARES["critical"] / sum(SHARES.values())


def _subjects(scores: Scores, slices: Mapping[str, Sequence[int]]) -> Iterator[_Subject]:
    """Yield the overall change first, then every part against every round."""
    parts: list[tuple[Part, str, Positions]] = [
        ("overall", OVERALL, np.arange(len(scores.baseline)))
    ]
    parts += [("slice", name, np.asarray(members)) for name, members in slices.items()]
    for part, name, positions in parts:
        candidate = scores.candidate[positions]
        contrast = Contrast(scores.baseline[positions], candidate)
        yield _Subject(Finding(part, name, scores.protocol, contrast), positions)
        past = [
            Finding(part, name, scores.protocol, Contrast(counts[positions], candidate), earlier)
            for earlier, counts in scores.earlier.items()
        ]
        past = [finding for finding in past if finding.contrast.before is not None]
        best = max(reversed(past), key=lambda found: found.contrast.before or 0, default=None)
        yield from (_Subject(finding, positions, finding is best) for finding in past)


def _swapped(subjects: Sequence[_Subject]) -> dict[str, dict[Finding, float]]:
    families: dict[str, dict[Finding, Gains]] = {}
    for finding, positions, _ in subjects:
        gained = gains(finding.contrast.baseline, finding.contrast.candidate)
        if np.count_nonzero(gained) >= FEWEST_CHANGED:
            family = "earlier" if finding.earlier else "critical" if finding.critical else "parts"
            families.setdefault(family, {})[finding] = Gains(positions, gained)
    return {
        family: dict(zip(members, swapping_p(list(members.values())), strict=True))
        for family, members in families.items()
    }


def _regrouped(
    subjects: Sequence[_Subject], scores: Sequence[Scores]
) -> dict[str, dict[Finding, float]]:
    """Multiply each p by the number of small slices, and of the rounds that could be the best."""
    small = [
        subject
        for subject in subjects
        if subject.finding.part == "slice" and subject.finding.contrast.documents in SMALL_SLICE
    ]
    families: dict[str, dict[Finding, float]] = {}
    for under in scores:
        for earlier, counts in [(None, under.baseline), *under.earlier.items()]:
            rivals = [s for s in small if bool(s.finding.earlier) == bool(earlier)]
            tested = {
                finding: positions
                for finding, positions, reported in rivals
                if reported and (finding.protocol, finding.earlier) == (under.protocol, earlier)
            }
            if tested:
                found = regrouping_p(counts, under.candidate, list(tested.values()))
                family = families.setdefault(f"{'earlier ' * bool(earlier)}small slices", {})
                family.update(zip(tested, (p * len(rivals) for p in found), strict=True))
    return families


def _judged(finding: Finding, adjusted_p: float, least: float) -> Finding:
    fewest = SMALL_SLICE.start if finding.part == "slice" else FEWEST_TO_TEST
    if finding.contrast.documents < fewest:
        return finding
    verdict = verdict_of(finding.contrast.change, adjusted_p, least)
    return replace(finding, adjusted_p=adjusted_p, verdict=verdict)
