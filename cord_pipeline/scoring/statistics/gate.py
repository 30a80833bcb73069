"""The gate: the one place that decides whether a round passed, failed or is undecided."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from cord_pipeline.scoring.statistics.bounds import forecast, lower_bound
from cord_pipeline.scoring.statistics.findings import (
    OVERALL,
    Finding,
    KeyScores,
    Part,
    Scores,
    critical_level,
    find_changes,
)
from cord_pipeline.scoring.statistics.paired import ROUNDING
from cord_pipeline.scoring.statistics.verdicts import (
    ALPHA,
    FEWEST_TO_TEST,
    ONE_POINT,
    Contrast,
    verdict_of,
)

Outcome = Literal["passed", "undecided", "failed"]

OUTCOMES: tuple[Outcome, ...] = ("passed", "undecided", "failed")  # the best first
TOLERANCE = 0.05


@dataclass(frozen=True)
class Bound:
    """The largest drop, overall or on a critical key, that the documents cannot rule out."""

    finding: Finding
    lowest_change: float | None  # one-sided 95%; None where the score is undefined
    within_tolerance: bool


@dataclass(frozen=True)
class Settlement:
    """How many more documents would end a doubt, if they went like those at hand."""

    more_documents: int
    outcome: Outcome


@dataclass(frozen=True)
class Gate:
    findings: tuple[Finding, ...]  # the first is the overall change under the first protocol
    bounds: tuple[Bound, ...]
    tolerance: float

    @property
    def outcome(self) -> Outcome:
        if self.failures:
            return "failed"
        return "undecided" if self.doubts else "passed"

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def overall(self) -> Contrast:
        return self.findings[0].contrast

    @property
    def failures(self) -> list[Finding]:
        """What a test finds worse, each part once: against the baseline where that fails too."""
        return _once(finding for finding in self.findings if finding.verdict == "worse")

    @property
    def doubts(self) -> list[Bound]:
        return [bound for bound in self.bounds if not bound.within_tolerance]

    @property
    def unconfirmed(self) -> list[Finding]:
        """The slices and keys that lost half their score, though no test finds them worse."""
        failed = {(finding.part, finding.name) for finding in self.failures}
        return _once(
            finding
            for finding in self.findings
            if finding.halved
            and finding.part != "overall"
            and (finding.part, finding.name) not in failed
        )

    @property
    def settlement(self) -> Settlement | None:
        """None unless undecided, and where a drop is so near the tolerance that none would do."""
        if self.outcome != "undecided":
            return None
        found = [self._settle(bound) for bound in self.doubts]
        known = sorted(filter(None, found), key=lambda settled: settled.more_documents)
        failing = [settled for settled in known if settled.outcome == "failed"]
        if failing:
            return failing[0]
        return known[-1] if len(known) == len(found) else None

    def of(self, part: Part, *, earlier: bool = False) -> list[Finding]:
        """Return the findings against the baseline, or against the best earlier round."""
        return [f for f in self.findings if f.part == part and bool(f.earlier) == earlier]

    def _settle(self, bound: Bound) -> Settlement | None:
        if bound.lowest_change is None:
            return None
        level = ALPHA / 2 if bound.finding is self.findings[0] else critical_level()
        found = forecast(bound.finding.contrast, self.tolerance, level, _least(self.tolerance))
        if found is None:
            return None
        documents = self.overall.documents
        more = max(math.ceil(documents * (found.growth - 1)), 1)
        if not found.passes:
            more = max(more, FEWEST_TO_TEST - documents)
        step = 10 ** max(0, len(str(more)) - 2)  # two digits are all that a forecast has
        return Settlement(math.ceil(more / step) * step, "passed" if found.passes else "failed")


def run_gate(
    scores: Sequence[Scores],
    slices: Mapping[str, Sequence[int]],
    keys: Mapping[str, KeyScores],
    critical: Collection[str] = (),
    tolerance: float = TOLERANCE,
) -> Gate:
    """Test the candidate under each protocol of `scores`; the first gives the verdict."""
    least = _least(tolerance)
    contrast = Contrast(scores[0].baseline, scores[0].candidate)
    verdict = verdict_of(contrast.change, contrast.p, least)
    findings = (
        Finding("overall", OVERALL, scores[0].protocol, contrast, None, False, contrast.p, verdict),
        *find_changes(scores, slices, keys, critical, least),
    )
    bounds = []
    for finding in findings:
        if finding.critical or (finding.part == "overall" and not finding.earlier):
            lowest = lower_bound(finding.contrast)
            within = lowest is not None and lowest >= -tolerance - ROUNDING
            bounds.append(Bound(finding, lowest, within))
    return Gate(findings, tuple(bounds), tolerance)


def _least(tolerance: float) -> float:
    """Return the smallest drop that fails. One beyond the tolerance must be able to."""
    return max(min(ONE_POINT, tolerance), 2 * ROUNDING)


def _once(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[tuple[Part, str], Finding] = {}
    for finding in sorted(findings, key=lambda finding: bool(finding.earlier)):
        first.setdefault((finding.part, finding.name), finding)
    return list(first.values())
