"""Runs that the command line starts, in the same instance that the UI shows."""

import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import dagster as dg
from sqlalchemy.exc import DatabaseError

from cord_pipeline.evaluation.answering import check_request
from cord_pipeline.evaluation.request import Request
from cord_pipeline.files import replaceable
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.versions import EvaluationName
from cord_pipeline.orchestration.automation import EVALUATE_JOB, run_config
from cord_pipeline.orchestration.factory import PUBLISH_JOB, SITE_JOB, build_definitions
from cord_pipeline.orchestration.instance import open_instance, process_tags
from cord_pipeline.orchestration.partitions import PARTITIONS_NAME, partition_key
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import find_evaluation, list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import choose_path
from cord_pipeline.store.versions import find_version

CODE_LOCATION = "cord_pipeline"

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Outcome(NamedTuple):
    evaluation: str  # SYSTEM@N
    verdicts: str | None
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
    with reading(home) as db:
        frozen = find_version(db, version)
    notes = check_request(home, frozen, system, request)
    result = _launch(home, EVALUATE_JOB, run_config(request), (version, system), progress)
    return Outcome(
        evaluation=_metadata(result, "summary")["evaluation"],
        verdicts=_metadata(result, "comparison").get("verdicts"),
        failed_checks=[
            check.description or check.check_name
            for check in result.get_asset_check_evaluations()
            if not check.passed
        ],
        notes=notes,
    )


def launch_disclosure(
    home: Home,
    version: str,
    system: str,
    out: Path,
    *,
    input_path: str | None = None,
    lang: str = "en",
    conditions: str | None = None,
    licence: str | None = None,
    public: bool = False,
    figures_only: bool = False,
) -> tuple[list[Path], str | None]:
    """Return the files, and any advice on why they have figures only."""
    with reading(home) as db:
        frozen = find_version(db, version)
        path = choose_path(db, frozen, [system], input_path)
        evaluation = find_evaluation(db, frozen.name, system, path)
    config = {
        "out": str(replaceable(out)),
        "evaluation": system,
        "input_path": input_path,
        "lang": lang,
        "conditions": conditions,
        "licence": licence,
        "public": public,
        "figures_only": figures_only,
    }
    ops = {"ops": {"disclosure": {"config": config}}}
    result = _launch(home, PUBLISH_JOB, ops, (version, evaluation.system))
    published = _metadata(result, "disclosure")
    return [out / name for name in published["files"]], published.get("advice")


def launch_site(
    home: Home,
    out: Path,
    *,
    versions: Sequence[str] = (),
    systems: Sequence[str] = (),
    lang: str = "en",
    public: Sequence[str] = (),
    figures_only: bool = False,
) -> tuple[Path, list[str]]:
    """Return the page, and any advice on why versions have figures only."""
    if not home.database.exists():
        raise InputError(f"{home.root} holds no evaluation. Run one, or choose another --home.")
    config = {
        "out": str(replaceable(out)),
        "versions": list(versions),
        "systems": list(systems),
        "public": list(public),
        "lang": lang,
        "figures_only": figures_only,
    }
    result = _launch(home, SITE_JOB, {"ops": {"site": {"config": config}}})
    built = _metadata(result, "site")
    return Path(built["page"]), built.get("advice", "").splitlines()


def _launch(
    home: Home,
    job_name: str,
    config: Mapping[str, Any],
    partition: tuple[str, str] | None = None,
    progress: Progress = no_progress,
) -> dg.ExecuteInProcessResult:
    key = partition and partition_key(*partition)
    job = build_definitions(home, progress).resolve_job_def(job_name)
    # The UI files a run under its job by this tag, which only its own launcher would set.
    tags = {**process_tags(), ".dagster/repository": f"__repository__@{CODE_LOCATION}"}
    try:
        with open_instance(home) as instance:
            if key:
                instance.add_dynamic_partitions(PARTITIONS_NAME, [key])
            try:
                return job.execute_in_process({**config, **_QUIET}, instance, key, tags=tags)
            except InputError:
                if key and partition and not _was_evaluated(home, *partition):
                    instance.delete_dynamic_partition(PARTITIONS_NAME, key)
                raise
    except dg.DagsterExecutionInterruptedError as error:
        raise KeyboardInterrupt from error
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise InputError(
            f"Dagster cannot keep its records in {home.dagster} ({getattr(error, 'orig', error)}). "
            "Check that the disk has space and the folder can be written to; no score was lost."
        ) from error


def _was_evaluated(home: Home, version: str, system: str) -> bool:
    with reading(home) as db:
        return bool(list_evaluations(db, version, system))


def _metadata(result: dg.ExecuteInProcessResult, asset: str) -> dict[str, Any]:
    (materialisation,) = result.asset_materializations_for_node(asset)
    return {name: held.value for name, held in materialisation.metadata.items()}
