"""A comparison as `compare --json` prints it. Scores and changes are on the scale of 0 to 1."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from cord_pipeline.comparison import wording
from cord_pipeline.comparison.values import ValueChanges
from cord_pipeline.scoring.statistics.findings import Finding
from cord_pipeline.scoring.statistics.verdicts import Contrast

if TYPE_CHECKING:
    from cord_pipeline.comparison.result import Comparison


def comparison_json(comparison: "Comparison") -> dict[str, Any]:
    gate, signature = comparison.gate, comparison.signature

    def listed(findings: list[Finding]) -> list[dict[str, Any]]:
        return [finding_json(finding, comparison.baseline.name) for finding in findings]

    def of_verdict(findings: list[Finding]) -> list[dict[str, Any]]:
        return listed([finding for finding in findings if finding.protocol == signature.protocol])

    return {
        "verdict": comparison.verdict,
        "sentence": comparison.sentence,
        "gate": _gate(comparison) | {"failures": listed(gate.failures)},
        "version": signature.version,
        "protocol": signature.protocol,
        "input_path": signature.input_path,
        "signature": str(signature),
        "documents": comparison.documents,
        "baseline": {"name": comparison.baseline.name, "score": gate.overall.before},
        "candidate": {"name": comparison.candidate.name, "score": gate.overall.after},
        "change": comparison.change,
        "interval": comparison.interval and list(comparison.interval),
        "p": comparison.p,
        "smallest_detectable_change": comparison.smallest_detectable,
        "slices": of_verdict(gate.of("slice")),
        "keys": listed(gate.of("key")),
        "critical_fields": listed([finding for finding in gate.of("key") if finding.critical]),
        "critical_fields_protocol": comparison.values and comparison.values.protocol,
        "forgetting": listed([finding for finding in gate.failures if finding.part == "slice"]),
        "earlier_rounds": list(comparison.earlier_rounds),
        "best_earlier": of_verdict(gate.of("slice", earlier=True)),
        "best_earlier_overall": next(iter(of_verdict(gate.of("overall", earlier=True))), None),
        "protocols": {
            name: tested and contrast_json(tested) for name, tested in comparison.protocols.items()
        },
        "disagreement": wording.disagreement(comparison),
        "values": comparison.values and _values(comparison.values),
        "started_from": dict(comparison.baseline.summary.started_from),
        "warnings": wording.warnings(comparison),
    }


def contrast_json(contrast: Contrast) -> dict[str, Any]:
    return {
        "documents": contrast.documents,
        "before": contrast.before,
        "after": contrast.after,
        "change": contrast.change,
        "p": contrast.p,
        "verdict": contrast.verdict,
    }


def finding_json(finding: Finding, baseline: str) -> dict[str, Any]:
    return {
        "part": finding.part,
        "name": finding.name,
        "protocol": finding.protocol,
        "against": finding.earlier or baseline,
        **contrast_json(finding.contrast),
        "verdict": finding.verdict,
        "adjusted_p": finding.adjusted_p,
        "halved": finding.halved,
    }


def _gate(comparison: "Comparison") -> dict[str, Any]:
    gate, settlement = comparison.gate, comparison.gate.settlement
    return {
        "outcome": gate.outcome,
        "passed": gate.passed,
        "reasons": wording.reasons(comparison),
        "tolerance": gate.tolerance,
        "bounds": [
            {
                "part": bound.finding.part,
                "name": bound.finding.name,
                "protocol": bound.finding.protocol,
                "lowest_change": bound.lowest_change,
                "within_tolerance": bound.within_tolerance,
            }
            for bound in gate.bounds
        ],
        "settlement": settlement and asdict(settlement),
    }


def _values(values: ValueChanges) -> dict[str, Any]:
    return {
        "protocol": values.protocol,
        "fixed_count": values.fixed_count,
        "broken_count": values.broken_count,
        "unsupported": dict(zip(("baseline", "candidate"), values.unsupported, strict=True)),
        "by_key": [change._asdict() for change in values.by_key],
        "fixed": [value._asdict() for value in values.fixed],
        "broken": [value._asdict() for value in values.broken],
    }
