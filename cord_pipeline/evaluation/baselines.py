"""The verdicts that follow an evaluation without being asked for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cord_pipeline.comparison.ancestry import benchmark_evaluations, in_round_order
from cord_pipeline.comparison.result import Comparison
from cord_pipeline.comparison.rounds import compare_evaluations
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.reports.comparison_json import comparison_json
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import key_columns
from cord_pipeline.store.home import Home
from cord_pipeline.store.replacement import Replacement
from cord_pipeline.store.tables import Rows

PREVIOUS = "previous evaluation"


class Against(NamedTuple):
    relation: str
    baseline: Evaluation
    input_path: str
    comparison: Comparison


def compare_with_baselines(home: Home, version: Version, candidate: Evaluation) -> list[Against]:
    with reading(home) as db:
        evaluations = in_round_order(benchmark_evaluations(db, version.benchmark), version.name)
    found = []
    for input_path in candidate.input_paths:
        for relation, baseline in _baselines_of(candidate, evaluations, input_path):
            try:
                comparison = compare_evaluations(home, version, baseline, candidate, input_path)
            except InputError:
                continue  # no protocol applies to both
            found.append(Against(relation, baseline, input_path, comparison))
    return found


def _baselines_of(
    candidate: Evaluation, evaluations: Sequence[Evaluation], input_path: str
) -> Iterator[tuple[str, Evaluation]]:
    """Its own previous evaluation, and its parent or else the round that came before it."""
    position = [each.name for each in evaluations].index(candidate.name)

    def usable(some: Sequence[Evaluation]) -> list[Evaluation]:
        return [each for each in some if each.complete and input_path in each.input_paths]

    earlier = usable(evaluations[:position])
    own = [each for each in earlier if each.system == candidate.system]
    others = usable([each for each in evaluations if each.system != candidate.system])
    if own:
        yield PREVIOUS, own[-1]
    if parents := [each for each in others if candidate.parent in (each.system, each.name)]:
        yield "parent", parents[-1]
    elif earlier and not own:
        yield "last round", earlier[-1]


def comparison_rows(candidate: Evaluation, found: Sequence[Against]) -> Replacement:
    scope = key_columns(candidate)
    rows = (
        {
            **scope,
            "input_path": input_path,
            "relation": relation,
            "baseline": baseline.name,
            "verdict": comparison.verdict,
            "change": comparison.change,
            "p": comparison.p,
            "gate_passed": comparison.gate_passed,
            "signature": str(comparison.signature),
            "report": comparison_json(comparison),
        }
        for relation, baseline, input_path, comparison in found
    )
    return Replacement(scope, (Rows("comparison", rows),))
