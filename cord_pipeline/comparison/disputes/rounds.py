"""A round against its baselines on a version without labels, and whether it suddenly changed."""

from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from cord_pipeline.comparison.ancestry import Relation, baselines_of, benchmark_evaluations
from cord_pipeline.comparison.disputes.judging import Judging
from cord_pipeline.comparison.disputes.result import JudgedComparison
from cord_pipeline.comparison.disputes.wording import change_lines, judged_json
from cord_pipeline.comparison.rounds import DEFAULT_GATE, GateOptions
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.scoring.score_text import points
from cord_pipeline.store.evaluations import key_columns
from cord_pipeline.store.replacement import Replacement
from cord_pipeline.store.review.rulings import earlier_changes
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.tables import Row, Rows

# Shares of the values. Seven real runs of one model each changed 0.6% to 6% of the run before.
FIRST_LIMIT = 0.10
LOWEST_LIMIT = 0.02
TIMES_THE_USUAL = 3


class JudgedStanding(NamedTuple):
    """A round against its baselines, on one input path."""

    comparisons: dict[Relation, JudgedComparison]  # the nearest first
    error: str | None  # why its parent could not be compared with


def judged_standing(
    stored: StoredEvaluation, options: GateOptions = DEFAULT_GATE
) -> JudgedStanding:
    home, version, candidate, path = (
        stored.home,
        stored.version,
        stored.evaluation,
        stored.input_path,
    )
    baselines = baselines_of(benchmark_evaluations(home, version.benchmark), candidate, path)
    comparisons = {
        relation: Judging(StoredEvaluation(home, version, baseline, path), stored).compare(options)
        for relation, baseline in baselines.rounds.items()
    }
    error = baselines.absent_parent and (
        f"{candidate.name} names the parent '{baselines.absent_parent}', which has no usable "
        f"evaluation on {version.name}, so it was not compared with it. Evaluate that first."
    )
    return JudgedStanding(comparisons, error)


def sudden_change(stored: StoredEvaluation, standing: JudgedStanding) -> str | None:
    """Say so where a system changed far more since its previous evaluation than it usually does."""
    if not (comparison := standing.comparisons.get("previous evaluation")):
        return None
    share = comparison.assessment.pool.overall.disputed_share or 0
    usual = earlier_changes(stored.home, stored.evaluation, stored.input_path)
    limit = max(LOWEST_LIMIT, TIMES_THE_USUAL * median(usual)) if usual else FIRST_LIMIT
    if share <= limit:
        return None
    where = "; ".join(line for _, line in list(change_lines(comparison.assessment))[1:])
    return (
        f"{comparison.candidate} suddenly changed {points(share)}% of its values since "
        f"{comparison.baseline}, where the limit is {points(limit)}%. Most of all: {where}."
    )


def dispute_rows(candidate: Evaluation, standings: Sequence[JudgedStanding]) -> Replacement:
    """Make the rows of `disputes`, and those of `comparison`, with which the round is complete."""
    scope = key_columns(candidate)
    disputes, verdicts = Rows("disputes"), Rows("comparison")
    for standing in standings:
        for relation, comparison in standing.comparisons.items():
            signature, assessment = comparison.signature, comparison.assessment
            pair = {**scope, "input_path": signature.input_path, "baseline": comparison.baseline}
            disputes.extend({**pair, **row} for row in _disputes(comparison))
            verdict = {
                "relation": relation,
                "verdict": assessment.verdict,
                "gate_passed": assessment.outcome == "passed",
                "gate_outcome": assessment.outcome,
                "signature": str(signature),
                "report": judged_json(comparison),
            }
            verdicts.extend([pair | verdict])
    return Replacement(scope, (disputes, verdicts), completes=True)


def _disputes(comparison: JudgedComparison) -> Iterator[Row]:
    pool = comparison.assessment.pool
    for position, dispute in enumerate(pool.disputes()):
        question = dispute.question
        yield {
            "position": position,
            "dispute": dispute.id,
            "idx": dispute.document,
            "key": question.key,
            "a": question.text("a") or None,
            "b": question.text("b") or None,
            "weight": question.weight,
            "needed": dispute.id in pool.by_document[dispute.document].sample,
        }
