"""A comparison as `compare --json` prints it. Scores and changes are on the scale of 0 to 1."""

from typing import Any

from cord_pipeline.comparison.gate import Finding
from cord_pipeline.comparison.result import Comparison
from cord_pipeline.comparison.verdicts import Contrast
from cord_pipeline.store.paired import ValueChanges


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    gate, signature = comparison.gate, comparison.signature
    return {
        "verdict": comparison.verdict,
        "sentence": comparison.sentence,
        "gate": {"passed": comparison.gate_passed, "reasons": comparison.reasons},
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
        "slices": [_finding(each) for each in gate.of("slice")],
        "critical_fields": [_finding(each) for each in gate.of("field")],
        "critical_fields_protocol": comparison.field_protocol,
        "forgetting": [_finding(each) for each in gate.forgotten],
        "earlier_rounds": [each.name for each in comparison.earlier.rounds],
        "best_earlier": [_finding(each) for each in gate.of("earlier")],
        "protocols": {name: each and _tested(each) for name, each in comparison.protocols.items()},
        "disagreement": comparison.disagreement,
        "values": comparison.values and _values(comparison.values),
        "warnings": comparison.warnings,
    }


def _tested(contrast: Contrast) -> dict[str, Any]:
    return {
        "documents": contrast.documents,
        "before": contrast.before,
        "after": contrast.after,
        "change": contrast.change,
        "p": contrast.p,
        "verdict": contrast.verdict,
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "name": finding.name,
        "against": finding.against,
        **_tested(finding.contrast),
        "verdict": finding.verdict,
        "adjusted_p": finding.adjusted_p,
        "halved": finding.halved,
    }


def _values(values: ValueChanges) -> dict[str, Any]:
    return {
        "protocol": values.protocol,
        "fixed_count": values.fixed_count,
        "broken_count": values.broken_count,
        "unsupported": dict(zip(("baseline", "candidate"), values.unsupported, strict=True)),
        "by_key": [each._asdict() for each in values.by_key],
        "fixed": [each._asdict() for each in values.fixed],
        "broken": [each._asdict() for each in values.broken],
    }
