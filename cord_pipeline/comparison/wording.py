"""A comparison in sentences: the verdict, the gate's reasons, and warnings."""

from typing import TYPE_CHECKING

from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.errors import some_of
from cord_pipeline.scoring.score_text import counted, points, signed_points
from cord_pipeline.scoring.statistics.findings import Finding
from cord_pipeline.scoring.statistics.gate import Bound, Gate, Outcome
from cord_pipeline.scoring.statistics.verdicts import ALPHA

if TYPE_CHECKING:
    from cord_pipeline.comparison.result import Comparison

GATE_SAYS = {"passed": "passes", "undecided": "is undecided", "failed": "fails"}

_WITHOUT_LABELS = (
    "Or judge only where the rounds disagree, on unlabelled documents: `cord-pipeline freeze NAME "
    "FOLDER --unlabelled`, evaluate both, then `cord-pipeline disputes`."
)


def sentence(comparison: "Comparison") -> str:
    old, new, signature = comparison.baseline.name, comparison.candidate.name, comparison.signature
    verdict, change, p = comparison.verdict, comparison.change, comparison.p
    if verdict == "no clear change":
        claim = f"{new} shows no clear change from {old} under {signature.protocol}"
    else:
        claim = f"{new} is {verdict} than {old} under {signature.protocol}"
    if signature.input_path != DEFAULT_PATH:
        claim += f" on {signature.input_path}"
    if change is None or p is None:
        return f"{claim}: the score is undefined on these documents."
    small = ", but under one point" if p < ALPHA and verdict == "no clear change" else ""
    claim += f" ({signed_points(change)} points, p = {p_text(p)}{small})"
    if faults := _faults(comparison.gate):
        return f"{claim}, {'and' if verdict == 'worse' else 'but'} it {' and '.join(faults)}."
    if comparison.gate.outcome == "undecided":
        return f"{claim}, but {_doubt(comparison.gate, comparison.gate.doubts[0])}."
    return f"{claim}."


def gate_sentence(outcome: Outcome) -> str:
    return f"The gate {GATE_SAYS[outcome]}."


def reasons(comparison: "Comparison") -> list[str]:
    """Say why the gate does not pass, and for an undecided one what would settle it."""
    gate = comparison.gate
    if gate.outcome == "passed":
        return []
    if gate.outcome == "failed":
        return [
            f"{_fall(comparison, finding)} "
            f"({'p' if finding is gate.findings[0] else 'corrected p'} = "
            f"{p_text(finding.adjusted_p)})."
            for finding in gate.failures
        ]
    tolerance = f"the tolerance is {100 * gate.tolerance:g}"
    doubts = [f"No test finds it worse, but {_doubt(gate, b)}; {tolerance}." for b in gate.doubts]
    return [*doubts, _way_out(gate), _WITHOUT_LABELS]


def warnings(comparison: "Comparison") -> list[str]:
    """List the notes, then what lost half its score without failing: rare keys in one line."""
    halved = comparison.gate.unconfirmed
    said = [
        f"{_fall(comparison, finding)}; no test can tell that from chance."
        for finding in halved
        if finding.part == "slice" or finding.critical
    ]
    if keys := [f.name for f in halved if f.part == "key" and not f.critical]:
        said.append(
            f"{counted(len(keys), 'key')} lost half or more, which no test can tell from chance: "
            f"{some_of(keys, 3)}."
        )
    return [*comparison.notes, *said]


def disagreement(comparison: "Comparison") -> str | None:
    """Say so where the protocols do not all give one verdict."""
    by_verdict: dict[str, list[str]] = {}
    for protocol, tested in comparison.protocols.items():
        if tested and tested.change is not None:
            by_verdict.setdefault(tested.verdict, []).append(protocol)
    if len(by_verdict) < 2:
        return None
    parts = [f"{verdict} under {', '.join(names)}" for verdict, names in sorted(by_verdict.items())]
    return f"The protocols disagree: {'; '.join(parts)}."


def p_text(p: float | None) -> str:
    """Write two digits, or as many as it takes to show on which side of the threshold p lies."""
    if p is None:
        return ""
    return f"{max(p, 0.0001):.4f}" if p < 0.001 or round(p, 3) == ALPHA else f"{p:.2g}"


def _faults(gate: Gate) -> list[str]:
    faults = []
    for finding in gate.failures:
        if finding.part == "overall" and finding is not gate.findings[0]:
            against = f" than {finding.earlier}" if finding.earlier else ""
            faults.append(f"is worse{against}{_under(gate, finding)}")
    if slices := [finding.name for finding in gate.failures if finding.part == "slice"]:
        faults.append(f"forgot {some_of(slices, 3)}")
    for critical, noun in ((True, "critical key"), (False, "key")):
        if keys := [f.name for f in gate.failures if f.part == "key" and f.critical == critical]:
            faults.append(f"is worse on the {noun}{'s' * (len(keys) > 1)} {some_of(keys, 3)}")
    if not faults and gate.failures and gate.overall.verdict != "worse":
        faults.append("lost more than the tolerance")
    return faults


def _under(gate: Gate, finding: Finding) -> str:
    return "" if finding.protocol == gate.findings[0].protocol else f" under {finding.protocol}"


def _doubt(gate: Gate, bound: Bound) -> str:
    where = f" on the critical key {bound.finding.name}" if bound.finding.critical else ""
    where += _under(gate, bound.finding)
    if bound.lowest_change is None:
        return f"the score{where} is undefined"
    documents = counted(bound.finding.contrast.documents, "document")
    return f"{documents} cannot rule out a drop of {points(-bound.lowest_change)} points{where}"


def _way_out(gate: Gate) -> str:
    lowest = [bound.lowest_change for bound in gate.doubts if bound.lowest_change is not None]
    if len(lowest) < len(gate.doubts):
        return "Label documents that have values to score."
    # Rounded up, so that the option passes as printed.
    accept = f"`--tolerance {min(100, -(1000 * min(lowest) // 1) / 10):g}` accepts the risk."
    if settled := gate.settlement:
        more = counted(settled.more_documents, "more labelled document")
        ending = "pass" if settled.outcome == "passed" else "fail"
        return f"About {more} like these would settle it, probably as a {ending}. {accept}"
    return f"The change is too near the tolerance for more documents to settle it. {accept}"


def _fall(comparison: "Comparison", finding: Finding) -> str:
    tested = finding.contrast
    kind = "critical key" if finding.critical else finding.part
    what = "The overall score" if finding.part == "overall" else f"The {kind} {finding.name}"
    return (
        f"{what}{_under(comparison.gate, finding)} fell from {points(tested.before)} in "
        f"{finding.earlier or comparison.baseline.name} to {points(tested.after)}, "
        f"on {counted(tested.documents, 'document')}"
    )
