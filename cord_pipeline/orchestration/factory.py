"""The definitions for one home. The command line, the UI and the daemon all use these."""

import dagster as dg

from cord_pipeline.evaluation.saved import OutputsReader
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.orchestration.assets.defining import NOT_A_TABLE
from cord_pipeline.orchestration.assets.disputes import disputes
from cord_pipeline.orchestration.assets.lineage import LINEAGE, raw_predictions, sample_list
from cord_pipeline.orchestration.assets.reports import (
    correction_rate,
    disclosure,
    mlflow_runs,
    site,
)
from cord_pipeline.orchestration.automation import live_schedule, partitions_sensor
from cord_pipeline.orchestration.inbox_sensor import inbox_sensor
from cord_pipeline.orchestration.io_manager import table_io_manager
from cord_pipeline.orchestration.run_config import EVALUATE_JOB
from cord_pipeline.publishing.mlflow_runs import MlflowSettings
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version

PUBLISH_JOB = "publish"
SITE_JOB = "build_site"


def build_definitions(
    home: Home, progress: Progress = no_progress, outputs_reader: OutputsReader | None = None
) -> dg.Definitions:
    evaluation = [*LINEAGE, disputes]
    if "mlflow" in (config := home.config()).tables:
        config.section("mlflow", MlflowSettings)
        evaluation.append(mlflow_runs)

    def assets_for(version: str) -> list[dg.AssetKey]:
        """A failed run shows each asset that it skipped as failed, so it must not ask for those."""
        if find_version(home, version, with_unlabelled=True).has_labels:
            return [asset.key for asset in evaluation if asset is not disputes]
        return [sample_list.key, raw_predictions.key, disputes.key]

    given = dg.ResourceDefinition.hardcoded_resource
    return dg.Definitions(
        assets=[*evaluation, disclosure, site, correction_rate],
        jobs=[
            dg.define_asset_job(EVALUATE_JOB, evaluation, description="Answers to verdict."),
            dg.define_asset_job(PUBLISH_JOB, [disclosure]),
            dg.define_asset_job(SITE_JOB, [site]),
        ],
        sensors=[inbox_sensor(home, assets_for), partitions_sensor(home)],
        schedules=[live_schedule(home, assets_for)],
        resources={
            "home": given(home),
            "progress": given(progress),
            "outputs_reader": given(outputs_reader or OutputsReader()),
            "io_manager": table_io_manager(home, progress),
            NOT_A_TABLE: dg.mem_io_manager,
        },
        # A process for each step works too, but each would spend seconds on starting.
        executor=dg.in_process_executor,
    )
