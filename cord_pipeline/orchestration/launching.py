"""Runs that the command line starts, in the same instance that the UI shows."""

import logging
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import dagster as dg
from sqlalchemy.exc import DatabaseError

from cord_pipeline.evaluation.answering import check_request
from cord_pipeline.evaluation.request import Request
from cord_pipeline.evaluation.saved import OutputsReader
from cord_pipeline.files import replaceable
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.versions import Evaluation, EvaluationName
from cord_pipeline.orchestration.assets.reports import DisclosureConfig, SiteConfig
from cord_pipeline.orchestration.factory import PUBLISH_JOB, SITE_JOB, build_definitions
from cord_pipeline.orchestration.instance import open_instance, process_tags
from cord_pipeline.orchestration.partitions import PARTITIONS_NAME, partition_key
from cord_pipeline.orchestration.run_config import EVALUATE_JOB, run_config
from cord_pipeline.store.evaluations import find_evaluation, list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import find_version

CODE_LOCATION = "cord_pipeline"

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# On a version without labels, the planner would warn of each check of the skipped scores.
logging.getLogger("dagster._core.execution.plan.active").setLevel(logging.ERROR)
# The pool would log a Ctrl-C that reaches it with a traceback, and then raise it all the same.
logging.getLogger("sqlalchemy.pool").setLevel(logging.CRITICAL)


class Outcome(NamedTuple):
    evaluation: Evaluation
    failed_checks: list[str]
    notes: tuple[str, ...]  # on how saved outputs were read


def launch_evaluation(
    home: Home, version: str, system: str, request: Request, progress: Progress = no_progress
) -> Outcome:
    if (named := EvaluationName.parse(system)).number is not None:
        raise InputError(
            f"{system} names an evaluation that is already made. See it with `explain`, or give "
            f"the bare name '{named.system}' to make the next one."
        )
    reader = OutputsReader()
    frozen = find_version(home, version, with_unlabelled=True)
    notes = check_request(home, frozen, system, request, reader)
    job = build_definitions(home, progress, reader).resolve_job_def(EVALUATE_JOB)
    result = _launch(home, job, run_config(request), (version, system))
    last_output = ("summary",) if frozen.has_labels else ("disputes", "disputes")
    number = result.output_for_node(*last_output).scope["evaluation"]
    evaluation = find_evaluation(home, version, str(EvaluationName(system, number)))
    return Outcome(
        evaluation=evaluation,
        failed_checks=[
            check.description or check.check_name
            for check in result.get_asset_check_evaluations()
            if not check.passed
        ],
        notes=notes,
    )


def launch_disclosure(
    home: Home, version: str, system: str, out: Path, **options: Any
) -> tuple[list[Path], str | None]:
    """Publish with `DisclosureConfig`'s options. Return the files, and any advice on them."""
    found = StoredEvaluation.find(home, version, system, options.get("input_path"))
    config = DisclosureConfig(out=str(replaceable(out)), evaluation=system, **options)
    job = build_definitions(home).resolve_job_def(PUBLISH_JOB)
    ops = {"ops": {"disclosure": {"config": config.model_dump()}}}
    result = _launch(home, job, ops, (version, found.evaluation.system))
    files, advice = result.output_for_node("disclosure")
    return [out / file.name for file in files], advice


def launch_site(home: Home, out: Path, **options: Any) -> tuple[Path, list[str]]:
    """Build with `SiteConfig`'s options. Return the page, and any advice on it."""
    if not home.database.exists():
        raise InputError(f"{home.root} holds no evaluation. Run one, or choose another --home.")
    config = SiteConfig(out=str(replaceable(out)), **options)
    job = build_definitions(home).resolve_job_def(SITE_JOB)
    result = _launch(home, job, {"ops": {"site": {"config": config.model_dump()}}})
    page, advice = result.output_for_node("site")
    return page, advice


def _launch(
    home: Home,
    job: dg.JobDefinition,
    config: Mapping[str, Any],
    partition: tuple[str, str] | None = None,
) -> dg.ExecuteInProcessResult:
    key = partition and partition_key(*partition)
    # The UI files a run under its job by this tag, which only its own launcher would set.
    tags = {**process_tags(), ".dagster/repository": f"__repository__@{CODE_LOCATION}"}
    try:
        with open_instance(home) as instance:
            if key:
                instance.add_dynamic_partitions(PARTITIONS_NAME, [key])
            try:
                return job.execute_in_process({**config, **_QUIET}, instance, key, tags=tags)
            except dg.Failure as failure:
                if key and partition and not list_evaluations(home, *partition):
                    instance.delete_dynamic_partition(PARTITIONS_NAME, key)
                raise InputError(str(failure.description)) from None
    except dg.DagsterExecutionInterruptedError as error:
        raise KeyboardInterrupt from error
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise InputError(
            f"Dagster cannot keep its records in {home.dagster} ({getattr(error, 'orig', error)}). "
            "Check that the disk has space and the folder can be written to; no score was lost."
        ) from error
