"""Every round on the versions without labels: what changed, and the verdicts so far."""

from collections.abc import Iterator
from typing import NamedTuple

from cord_pipeline.comparison.ancestry import benchmark_evaluations, in_round_order
from cord_pipeline.comparison.disputes.result import JudgedComparison
from cord_pipeline.comparison.disputes.rounds import judged_standing
from cord_pipeline.comparison.history import named_versions
from cord_pipeline.comparison.rounds import GateOptions
from cord_pipeline.model.scores import DISPUTES, Signature
from cord_pipeline.model.versions import Evaluation, Speed
from cord_pipeline.store.home import Home
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.systems.speed import measure_speed


class JudgedRound(NamedTuple):
    evaluation: Evaluation
    unanswered: int  # failed or missing
    speed: Speed
    step: JudgedComparison | None  # against its nearest baseline
    error: str | None


class JudgedHistory(NamedTuple):
    signature: Signature
    rounds: list[JudgedRound]


def load_judged_history(
    home: Home, name: str | None, input_path: str | None, tolerance: float
) -> Iterator[JudgedHistory]:
    """Yield a table for each version and input path. `name` is as for `load_history`."""
    for version in (found for found in named_versions(home, name) if not found.has_labels):
        ordered = in_round_order(benchmark_evaluations(home, version.benchmark), version.name)
        for path in (path for path in version.input_paths if input_path in (None, path)):
            rounds = [
                _round(StoredEvaluation(home, version, evaluation, path), tolerance)
                for evaluation in ordered
                if evaluation.usable_on(path)
            ]
            yield JudgedHistory(version.signature(DISPUTES, path, "pooled"), rounds)


def _round(stored: StoredEvaluation, tolerance: float) -> JudgedRound:
    standing = judged_standing(stored, GateOptions(tolerance=tolerance))
    return JudgedRound(
        stored.evaluation,
        sum(answer.status in ("failed", "missing") for answer in stored.run_facts),
        measure_speed(stored.evaluation, stored.run_facts),
        next(iter(standing.comparisons.values()), None),
        standing.error,
    )
