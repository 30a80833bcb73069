"""The asset that takes the place of scores on a version without labels."""

import dagster as dg

from cord_pipeline.comparison.disputes import wording
from cord_pipeline.comparison.disputes.rounds import dispute_rows, judged_standing, sudden_change
from cord_pipeline.evaluation.inputs import RawPredictions
from cord_pipeline.orchestration import checks
from cord_pipeline.orchestration.assets.defining import (
    GROUP,
    Events,
    refusals_as_failures,
    stored,
)
from cord_pipeline.orchestration.metadata import table_metadata
from cord_pipeline.orchestration.partitions import PARTITIONS
from cord_pipeline.orchestration.run_config import GateConfig
from cord_pipeline.store.stored_evaluation import StoredEvaluation


# Only an asset that can be subset may skip its checks, as this one does where there are labels.
@dg.multi_asset(
    outs={
        "disputes": dg.AssetOut(
            is_required=False,
            description="Without labels: where the answers differ from each baseline's.",
            group_name=GROUP,
            metadata=table_metadata("disputes"),
            kinds={"duckdb"},
        )
    },
    check_specs=[checks.NOT_WORSE, checks.NO_SUDDEN_CHANGE],
    partitions_def=PARTITIONS,
    can_subset=True,
)
def disputes(
    context: dg.AssetExecutionContext, config: GateConfig, raw_predictions: RawPredictions
) -> Events:
    version, evaluation = raw_predictions.version, raw_predictions.evaluation
    if version.has_labels:
        return
    with refusals_as_failures():
        rounds = StoredEvaluation.on_each_path(raw_predictions.home, version, evaluation)
        standings = [judged_standing(on_path) for on_path in rounds]
        changes = " ".join(filter(None, map(sudden_change, rounds, standings)))
        if context.selected_asset_keys:
            said = [wording.sentence(c) for s in standings for c in s.comparisons.values()]
            said += [standing.error for standing in standings if standing.error]
            answer = " ".join(said) or f"{evaluation.name} has no earlier round to compare with."
            output = stored(dispute_rows(evaluation, standings), answer)
            yield dg.Output(output.value, "disputes", output.metadata)
        results = [
            checks.not_worse(evaluation, standings),
            checks.result(checks.NO_SUDDEN_CHANGE, evaluation.full_name, changes or None),
        ]
        asked = {key.name for key in context.selected_asset_check_keys}
        yield from (result for result in results if result.check_name in asked)
        if config.fail_run:
            checks.stop_on_errors(results)
