"""The definitions for one home. The command line, the UI and the daemon all use these."""

import dagster as dg

from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.orchestration import later_assets
from cord_pipeline.orchestration.assets import LINEAGE
from cord_pipeline.orchestration.automation import (
    EVALUATE_JOB,
    inbox_sensor,
    live_schedule,
    partitions_sensor,
)
from cord_pipeline.orchestration.io_manager import TableIOManager
from cord_pipeline.orchestration.resources import partition_resource
from cord_pipeline.publishing.mlflow_runs import MlflowSettings
from cord_pipeline.store.home import Home

PUBLISH_JOB = "publish"
SITE_JOB = "build_site"


def build_definitions(home: Home, progress: Progress = no_progress) -> dg.Definitions:
    evaluation = [*LINEAGE, later_assets.comparison]
    if "mlflow" in (config := home.config()).tables:
        config.section("mlflow", MlflowSettings)
        evaluation.append(later_assets.mlflow_runs)
    return dg.Definitions(
        assets=[
            *evaluation,
            later_assets.disclosure,
            later_assets.site,
            later_assets.correction_rate,
        ],
        jobs=[
            dg.define_asset_job(EVALUATE_JOB, evaluation, description="Answers to verdict."),
            dg.define_asset_job(PUBLISH_JOB, [later_assets.disclosure]),
            dg.define_asset_job(SITE_JOB, [later_assets.site]),
        ],
        sensors=[inbox_sensor(home), partitions_sensor(home)],
        schedules=[live_schedule(home)],
        resources={
            "home": dg.ResourceDefinition.hardcoded_resource(home),
            "partition": partition_resource(home, progress),
            "io_manager": dg.IOManagerDefinition.hardcoded_io_manager(TableIOManager(home)),
        },
        # A process for each step would take thirty times as long, and share no `Partition`.
        executor=dg.in_process_executor,
    )
