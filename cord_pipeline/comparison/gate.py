"""The gate: the overall test, then slices and critical fields as one family."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from cord_pipeline.comparison.paired import ROUNDING, Counts, figure_of, holm
from cord_pipeline.comparison.verdicts import (
    FEWEST_TO_TEST,
    ONE_POINT,
    Contrast,
    Verdict,
    contrast,
    verdict_of,
)

FEWEST_TO_HALVE = 3

Part = Literal["slice", "earlier", "field"]


@dataclass(frozen=True)
class Finding:
    """One slice or critical field of the candidate, against one other round."""

    part: Part  # `earlier` is a slice against its best earlier round
    name: str
    against: str  # SYSTEM@N
    contrast: Contrast
    chosen_from: int = 1  # the rounds of which `against` was the best
    adjusted_p: float | None = None  # None where there are too few documents to test

    @property
    def halved(self) -> bool:
        before, after = self.contrast.before, self.contrast.after
        if before is None or after is None:
            return False
        return before - after >= max(before / 2, ONE_POINT) - ROUNDING

    @property
    def verdict(self) -> Verdict:
        if self.halved and self.part != "field" and self.contrast.documents >= FEWEST_TO_HALVE:
            return "worse"
        return verdict_of(self.contrast.change, self.adjusted_p)


@dataclass(frozen=True)
class Gate:
    overall: Contrast
    findings: tuple[Finding, ...]

    def of(self, part: Part) -> list[Finding]:
        return [finding for finding in self.findings if finding.part == part]

    @property
    def failures(self) -> list[Finding]:
        """Each slice once: against the baseline, where it is worse than that too."""
        return _once_each([each for each in self.findings if each.verdict == "worse"])

    @property
    def forgotten(self) -> list[Finding]:
        return [finding for finding in self.failures if finding.part != "field"]

    @property
    def warnings(self) -> list[Finding]:
        """What lost half its score, on too few documents to fail the gate."""
        failed = {_subject(finding) for finding in self.failures}
        return _once_each([f for f in self.findings if f.halved and _subject(f) not in failed])

    @property
    def passed(self) -> bool:
        return self.overall.verdict != "worse" and not self.failures


def run_gate(
    baseline_name: str,
    baseline: Counts,
    candidate: Counts,
    slices: Mapping[str, Sequence[int]],
    earlier: Mapping[str, Counts],
    critical: Mapping[str, tuple[Counts, Counts]],
) -> Gate:
    """`earlier` holds the rounds besides the baseline; `critical` both systems' counts by key."""
    members = {name: list(positions) for name, positions in slices.items()}
    findings = [
        Finding("slice", name, baseline_name, contrast(baseline[own], candidate[own]))
        for name, own in members.items()
    ]
    findings += _against_best_rounds(candidate, members, earlier)
    findings += [
        Finding("field", key, baseline_name, contrast(*pair)) for key, pair in critical.items()
    ]
    return Gate(contrast(baseline, candidate), _corrected(findings))


def _against_best_rounds(
    candidate: Counts, members: Mapping[str, list[int]], earlier: Mapping[str, Counts]
) -> Iterator[Finding]:
    for name, own in members.items():
        figures = {each: figure_of(counts[own]) for each, counts in earlier.items()}
        defined = {each: figure for each, figure in figures.items() if figure is not None}
        if defined:
            best = max(reversed(defined), key=defined.__getitem__)  # the latest of equals
            tested = contrast(earlier[best][own], candidate[own])
            yield Finding("earlier", name, best, tested, chosen_from=len(defined))


def _corrected(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Holm's correction, over the findings that have enough documents ever to be significant.

    The best of k rounds is partly the luckiest, so its p is first multiplied by k.
    """
    family = {
        index: min(1.0, each.contrast.p * each.chosen_from)
        for index, each in enumerate(findings)
        if each.contrast.p is not None and each.contrast.documents >= FEWEST_TO_TEST
    }
    adjusted = dict(zip(family, holm(list(family.values())), strict=True))
    return tuple(replace(each, adjusted_p=adjusted.get(i)) for i, each in enumerate(findings))


def _subject(finding: Finding) -> tuple[bool, str]:
    return (finding.part == "field", finding.name)


def _once_each(findings: Sequence[Finding]) -> list[Finding]:
    first: dict[tuple[bool, str], Finding] = {}
    for finding in findings:
        first.setdefault(_subject(finding), finding)
    return list(first.values())
