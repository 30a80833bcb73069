"""Evaluations as MLflow runs, in one experiment for each version."""

import logging
import os
import re
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, NamedTuple

from filelock import FileLock

from cord_pipeline.comparison.slices import slice_scores
from cord_pipeline.extras import require
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.systems.speed import measure_speed


@dataclass(frozen=True)
class MlflowSettings:
    tracking_uri: str | None = None  # by default, a SQLite file in the home


class MlflowUpdate(NamedTuple):
    logged: int
    problem: str | None = None


def update_mlflow(home: Home, version: Version) -> MlflowUpdate:
    """Run `log_version`, and report a failure: no outage of MLflow may hide what is stored."""
    try:
        return MlflowUpdate(log_version(home, version))
    except Exception as error:
        # Other errors can quote the tracking address, and with it a password.
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}."
        return MlflowUpdate(0, f"Nothing was logged to MLflow: {cause} The next run catches up.")


def log_version(home: Home, version: Version) -> int:
    """Log each usable evaluation that MLflow lacks, and move withdrawn ones to its trash."""
    home.locks.mkdir(parents=True, exist_ok=True)
    with FileLock(home.locks / "mlflow"):  # two runs at once would each log what both find lacking
        return _log_lacking(home, version)


def _log_lacking(home: Home, version: Version) -> int:
    client = _client(home)
    experiment = _experiment(client, home, version)
    runs = client.search_runs([experiment], "attributes.status = 'FINISHED'", max_results=50_000)
    logged = {run.data.tags.get("cord.key"): run.info.run_id for run in runs}
    evaluations = list_evaluations(home, version.name, with_withdrawn=True)
    withdrawn = {_key(e, path) for e in evaluations if e.withdrawn for path in e.input_paths}
    for key in withdrawn & logged.keys():
        client.delete_run(logged[key])
    new = [
        (evaluation, input_path)
        for evaluation in evaluations
        if evaluation.usable
        for input_path in evaluation.input_paths
        if _key(evaluation, input_path) not in logged
    ]
    for evaluation, input_path in new:
        _log(client, experiment, StoredEvaluation(home, version, evaluation, input_path))
    return len(new)


def _client(home: Home) -> Any:
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    mlflow = require("mlflow", "mlflow")
    for noisy in ("mlflow", "alembic"):
        logging.getLogger(noisy).setLevel(logging.ERROR)
    settings = home.config().section("mlflow", MlflowSettings)
    return mlflow.MlflowClient(settings.tracking_uri or f"sqlite:///{home.root / 'mlflow.db'}")


def _experiment(client: Any, home: Home, version: Version) -> str:
    """Find or make the version's experiment.

    A name is passed over where it belongs to another home's version, or to a deleted experiment,
    which takes no runs and keeps its name.
    """
    fingerprint = version.fingerprint.whole
    marked = f"{version.name}#{fingerprint[:12]}"
    for name in chain([version.name, marked], (f"{marked}-{number}" for number in count(2))):
        if (found := client.get_experiment_by_name(name)) is None:
            break
        if found.lifecycle_stage == "active" and found.tags.get("fingerprint") == fingerprint:
            return str(found.experiment_id)
    return str(client.create_experiment(name, tags={"fingerprint": fingerprint}))


def _key(evaluation: Evaluation, input_path: str) -> str:
    """Retrying failures changes an evaluation's scores, and so makes another run."""
    return digest([evaluation.name, input_path, str(evaluation.answered_at)])


def _log(client: Any, experiment: str, stored: StoredEvaluation) -> None:
    from mlflow.entities import Metric, Param

    evaluation, input_path, summary = stored.evaluation, stored.input_path, stored.summary
    figures = {
        f"{total.protocol}/{name}": value
        for total in summary.totals
        for name, value in total.figures.items()
    }
    for slice_score in slice_scores(stored.documents, stored.scores(summary.lead.protocol)):
        figures[f"{summary.lead.protocol}/slice/{_metric_name(slice_score.name)}"] = (
            slice_score.value
        )
    figures |= vars(measure_speed(evaluation, stored.predictions))
    # A metric's name holds its input path and protocol, so that no chart can mix them either.
    prefix = "" if input_path == DEFAULT_PATH else f"{_metric_name(input_path)}/"
    when = int(evaluation.started_at.timestamp() * 1000)
    about = {
        "signature": str(summary.signature(summary.lead)),
        "system": evaluation.system,
        "evaluation": str(evaluation.number),
        "input_path": input_path,
        "parent": evaluation.parent,
        "hardware": evaluation.hardware,
    }
    said = {name: text for name, text in about.items() if text is not None}
    tags = {"cord.key": _key(evaluation, input_path), **said}
    run = client.create_run(experiment, when, tags, evaluation.name).info.run_id
    client.log_batch(
        run,
        metrics=[Metric(prefix + k, v, when, 0) for k, v in figures.items() if v is not None],
        params=[Param(name, text) for name, text in said.items()],
    )
    client.set_terminated(run)


def _metric_name(name: str) -> str:
    """MLflow allows few signs in a name. A hash keeps apart the names that this makes alike."""
    plain = name.replace("=", ".", 1)
    allowed = re.sub(r"[^\w. -]", "_", plain)[:150]
    return plain if allowed == plain else f"{allowed}-{digest(name)[:6]}"
