"""The schedule of live systems, and the sensor that keeps the list of partitions whole."""

import dagster as dg

from cord_pipeline.evaluation.live import ScheduleSettings, runnable_pairs
from cord_pipeline.evaluation.request import Request
from cord_pipeline.model.errors import InputError
from cord_pipeline.orchestration.locks import is_running
from cord_pipeline.orchestration.partitions import (
    PARTITIONS_NAME,
    partition_key,
    register_partitions,
    split_key,
)
from cord_pipeline.orchestration.run_config import EVALUATE_JOB, AssetsFor, run_config
from cord_pipeline.store.home import Home


def partitions_sensor(home: Home) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=30, default_status=dg.DefaultSensorStatus.RUNNING)
    def partitions(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Offers a partition for each stored evaluation and each configured system."""
        return dg.SkipReason(f"Added {len(register_partitions(context.instance, home))}.")

    return partitions


def live_schedule(home: Home, assets_for: AssetsFor) -> dg.ScheduleDefinition:
    config = home.config()
    settings = config.section("schedule", ScheduleSettings)

    def live_systems(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        keys = [partition_key(*pair) for pair in runnable_pairs(home, live_only=True)]
        context.instance.add_dynamic_partitions(PARTITIONS_NAME, keys)
        # A live service may have changed behind the same settings, so nothing carries over.
        fresh = run_config(Request(carry_over=False), unattended=True)
        return [
            dg.RunRequest(
                key, fresh, partition_key=key, asset_selection=assets_for(split_key(key)[0])
            )
            for key in keys
            if not is_running(home, key)
        ] or dg.SkipReason("No system has live = true, or each is still running.")

    try:
        return dg.schedule(
            cron_schedule=settings.cron,
            execution_timezone=settings.timezone,
            job_name=EVALUATE_JOB,
            default_status=dg.DefaultScheduleStatus.RUNNING,
            description="Evaluates the live systems on each benchmark's latest version.",
        )(live_systems)
    except dg.DagsterInvalidDefinitionError as error:
        raise InputError(
            f"{config.path}: [schedule] needs a cron line of five fields, such as '0 3 * * *', "
            f"and a timezone such as 'Asia/Seoul'. {error}"
        ) from error
