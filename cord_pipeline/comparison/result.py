"""The outcome of a comparison, and how it is put into words."""

from collections.abc import Mapping
from dataclasses import dataclass

from cord_pipeline.comparison.ancestry import Earlier
from cord_pipeline.comparison.gate import Finding, Gate
from cord_pipeline.comparison.verdicts import ALPHA, Contrast, Verdict
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.scores import Signature, Total
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.scoring.score_text import counted, points
from cord_pipeline.store.paired import ValueChanges


@dataclass(frozen=True)
class Comparison:
    """Scores and changes are on the scale of 0 to 1; a point is 0.01."""

    signature: Signature
    baseline: Evaluation
    candidate: Evaluation
    documents: int
    totals: tuple[Total, ...]  # the baseline's and the candidate's
    gate: Gate
    interval: tuple[float, float] | None
    smallest_detectable: float | None
    earlier: Earlier
    protocols: Mapping[str, Contrast | None]  # None where not applicable to one of the two
    field_protocol: str | None  # the one that judged the critical fields
    values: ValueChanges | None
    lost_headline: str | None  # where it applies to the baseline alone, and was not overridden
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return self.gate.overall.verdict

    @property
    def change(self) -> float | None:
        return self.gate.overall.change

    @property
    def p(self) -> float | None:
        return self.gate.overall.p

    @property
    def gate_passed(self) -> bool:
        return self.gate.passed and not self.lost_headline

    @property
    def sentence(self) -> str:
        """The verdict, and whatever fails the gate in spite of it."""
        old, new, protocol = self.baseline.name, self.candidate.name, self.signature.protocol
        if self.verdict == "no clear change":
            claim = f"{new} shows no clear change from {old} under {protocol}"
        else:
            claim = f"{new} is {self.verdict} than {old} under {protocol}"
        if self.signature.input_path != DEFAULT_PATH:
            claim += f" on {self.signature.input_path}"
        if self.change is None or self.p is None:
            return f"{claim}: the score is undefined on these documents."
        small = (
            ", but under one point" if self.p < ALPHA and self.verdict == "no clear change" else ""
        )
        figures = f"{signed_points(self.change)} points, p = {p_text(self.p)}{small}"
        faults = []
        if forgotten := [each.name for each in self.gate.forgotten]:
            faults.append(f"forgot {some_of(forgotten)}")
        if fields := [each.name for each in self.gate.failures if each.part == "field"]:
            faults.append(f"is worse on the critical {_plural('field', fields)} {some_of(fields)}")
        if self.lost_headline:
            faults.append(f"cannot be scored under the headline, {self.lost_headline}")
        joint = "and" if self.verdict == "worse" else "but"
        return f"{claim} ({figures})" + (f", {joint} it {' and '.join(faults)}." if faults else ".")

    @property
    def reasons(self) -> list[str]:
        """Why the gate fails."""
        overall = ["The overall score is worse."] if self.verdict == "worse" else []
        if self.lost_headline:
            overall.append(f"Unlike the baseline, it cannot be scored under {self.lost_headline}.")
        return overall + [_failure(finding) for finding in self.gate.failures]

    @property
    def warnings(self) -> list[str]:
        halved = [f"{_fall(each)}: too few to fail the gate." for each in self.gate.warnings]
        return [*self.notes, *halved]

    @property
    def disagreement(self) -> str | None:
        """A word where the protocols do not all give one verdict."""
        by_verdict: dict[str, list[str]] = {}
        for protocol, tested in self.protocols.items():
            if tested and tested.change is not None:
                by_verdict.setdefault(tested.verdict, []).append(protocol)
        if len(by_verdict) < 2:
            return None
        parts = [f"{verdict} under {', '.join(own)}" for verdict, own in sorted(by_verdict.items())]
        return f"The protocols disagree: {'; '.join(parts)}."


def signed_points(change: float | None) -> str:
    return "" if change is None else f"{round(100 * change, 1) + 0.0:+.1f}"


def p_text(p: float | None) -> str:
    """Two digits, or as many as it takes to show on which side of the threshold p lies."""
    if p is None:
        return ""
    return f"{p:.4f}" if p < 0.001 or round(p, 3) == ALPHA else f"{p:.2g}"


def _plural(noun: str, things: list[str]) -> str:
    return noun if len(things) == 1 else noun + "s"


def _fall(finding: Finding) -> str:
    tested = finding.contrast
    what = "The critical field" if finding.part == "field" else "The slice"
    return (
        f"{what} {finding.name} fell from {points(tested.before)} in {finding.against} to "
        f"{points(tested.after)}, on {counted(tested.documents, 'document')}"
    )


def _failure(finding: Finding) -> str:
    if finding.adjusted_p is not None and finding.adjusted_p < ALPHA:
        return f"{_fall(finding)} (corrected p = {p_text(finding.adjusted_p)})."
    return f"{_fall(finding)}: it lost half its score or more."
