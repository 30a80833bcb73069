"""The verdicts that follow an evaluation without being asked for, and their rows."""

from collections.abc import Mapping

from cord_pipeline.comparison.stored import Standing, StoredRounds
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.store.evaluations import key_columns
from cord_pipeline.store.home import Home
from cord_pipeline.store.replacement import Replacement
from cord_pipeline.store.tables import Rows


def compare_with_baselines(
    home: Home, version: Version, candidate: Evaluation
) -> dict[str, Standing]:
    """Return the round's standing on each input path that it ran."""
    return {
        input_path: StoredRounds(home, version, input_path).standing(candidate)
        for input_path in candidate.input_paths
    }


def comparison_rows(candidate: Evaluation, standings: Mapping[str, Standing]) -> Replacement:
    scope = key_columns(candidate)
    rows = (
        {
            **scope,
            "input_path": input_path,
            "relation": relation,
            "baseline": comparison.baseline.name,
            "verdict": comparison.verdict,
            "change": comparison.change,
            "p": comparison.p,
            "gate_passed": comparison.gate.passed,
            "gate_outcome": comparison.gate.outcome,
            "signature": str(comparison.signature),
            "report": comparison.to_dict(),
        }
        for input_path, standing in standings.items()
        for relation, comparison in standing.comparisons.items()
    )
    return Replacement(scope, (Rows("comparison", rows),))
