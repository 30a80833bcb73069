"""The Dagster instance inside a home."""

import os
import shutil
import socket
from pathlib import Path

import dagster as dg
import psutil
from filelock import FileLock

from cord_pipeline.store.database import check_format
from cord_pipeline.store.home import Home

_PROCESS_TAG = "cord/process"

# Capturing a step's output would take the terminal away from the progress bars.
_UNCAPTURED = {
    "compute_logs": {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
}


def open_instance(home: Home) -> dg.DagsterInstance:
    check_format(home)
    home.locks.mkdir(parents=True, exist_ok=True)
    with FileLock(home.locks / "dagster"):
        if not home.dagster.exists():
            _create(home)
        instance = dg.DagsterInstance.local_temp(str(home.dagster), overrides=_UNCAPTURED)
        _fail_killed_runs(instance)
    return instance


def process_tags() -> dict[str, str]:
    return {_PROCESS_TAG: f"{os.getpid()}@{socket.gethostname()}"}


def _create(home: Home) -> None:
    """Beside its place first, because a kill would leave SQLite files with half their tables."""
    draft = home.root / "dagster.draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    shutil.copyfile(Path(__file__).with_name("dagster.yaml"), draft / "dagster.yaml")
    with dg.DagsterInstance.from_config(str(draft)) as instance:
        instance.get_runs(limit=1)
        instance.all_instigator_state()
    draft.rename(home.dagster)


def _fail_killed_runs(instance: dg.DagsterInstance) -> None:
    """They would show as running for ever, and fill the queue that the daemon draws on."""
    unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=unfinished)):
        process, _, host = run.tags.get(_PROCESS_TAG, "").partition("@")
        if host == socket.gethostname() and not psutil.pid_exists(int(process)):
            instance.report_run_failed(run, "The command was killed. Running it again resumes.")
