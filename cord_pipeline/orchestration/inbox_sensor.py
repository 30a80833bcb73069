"""The sensor that evaluates the inbox's rounds: each once, and each after its baseline."""

import json
import time
from dataclasses import asdict, dataclass, field

import dagster as dg

from cord_pipeline.evaluation.inbox import InboxRound, Marker, find_markers, read_round
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.versions import EvaluationName
from cord_pipeline.orchestration.locks import is_running
from cord_pipeline.orchestration.partitions import PARTITION_TAG, PARTITIONS_NAME, split_key
from cord_pipeline.orchestration.run_config import EVALUATE_JOB, UNATTENDED, AssetsFor, run_config
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version

_SECONDS_TO_START = 120
_Status = dg.DagsterRunStatus


@dataclass
class _Cursor:
    """What the sensor remembers, by `VERSION/SYSTEM`."""

    asked: dict[str, int] = field(default_factory=dict)  # the marker's time when it was evaluated
    absent_parents: dict[str, str] = field(default_factory=dict)  # to compare with once evaluated


def inbox_sensor(home: Home, assets_for: AssetsFor) -> dg.SensorDefinition:
    @dg.sensor(
        job_name=EVALUATE_JOB,
        minimum_interval_seconds=5,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def inbox(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Evaluates each round once, when inbox/VERSION/SYSTEM/ gets its DONE marker."""
        cursor = _Cursor(**json.loads(context.cursor or "{}"))
        rounds, reasons = _new_rounds(home, context.instance, cursor)
        busy = _versions_in_progress(home, context.instance) if rounds else set()
        requests = _comparisons_now_possible(home, cursor)
        for marker, landed in rounds.items():
            parent = landed.request.parent
            parent_key = parent and f"{landed.version}/{EvaluationName.parse(parent).system}"
            if landed.version in busy:
                reasons.append(f"{marker.place} waits for the round before it.")
            elif parent_key and (
                _comes_first(parent_key, marker, rounds) or is_running(home, parent_key)
            ):
                reasons.append(f"{marker.place} waits for its parent {parent}.")
            else:
                busy.add(landed.version)
                request = _evaluate(home, context.instance, cursor, marker, landed)
                assets = assets_for(landed.version)
                requests.append(request.with_replaced_attrs(asset_selection=assets))
        for reason in reasons if requests else ():
            context.log.info(reason)  # a tick that asks for a run can have no skip reason
        return dg.SensorResult(
            requests,
            None if requests else " ".join(reasons) or "No new round has landed in the inbox.",
            json.dumps(asdict(cursor)),
        )

    return inbox


def _new_rounds(
    home: Home, instance: dg.DagsterInstance, cursor: _Cursor
) -> tuple[dict[Marker, InboxRound], list[str]]:
    """Read the rounds that no run was asked for, oldest first, and say why any is passed over."""
    rounds, reasons = {}, []
    for marker in find_markers(home):
        if cursor.asked.get(marker.place) == marker.landed:
            continue
        if instance.get_run_ids(dg.RunsFilter(tags={"dagster/run_key": _run_key(marker)}), limit=1):
            cursor.asked[marker.place] = marker.landed  # the cursor is new, or was reset
            continue
        try:
            rounds[marker] = read_round(home, marker)
        except InputError as error:
            reasons.append(str(error))
    return rounds, reasons


def _versions_in_progress(home: Home, instance: dg.DagsterInstance) -> set[str]:
    """Find the versions with an inbox round under way. A run that was killed holds up nothing."""
    unfinished = [_Status.QUEUED, _Status.NOT_STARTED, _Status.STARTING, _Status.STARTED]
    records = instance.get_run_records(
        dg.RunsFilter(statuses=unfinished, tags={"dagster/sensor_name": "inbox"})
    )
    return {
        split_key(key)[0]
        for record in records
        if (key := record.dagster_run.tags.get(PARTITION_TAG))
        and (
            record.dagster_run.status == _Status.QUEUED
            or time.time() - record.update_timestamp.timestamp() < _SECONDS_TO_START
            or is_running(home, key)
        )
    }


def _comes_first(parent_key: str, child: Marker, rounds: dict[Marker, InboxRound]) -> bool:
    """Tell whether the parent is waiting too. Rounds that name each other go by their times."""
    parents = {
        marker.place: f"{landed.version}/{EvaluationName.parse(landed.request.parent or '').system}"
        for marker, landed in rounds.items()
    }
    ancestors = [parent_key]
    while ancestors[-1] in parents and len(ancestors) <= len(parents):
        ancestors.append(parents[ancestors[-1]])
    return parent_key in parents and child.place not in ancestors


def _evaluate(
    home: Home, instance: dg.DagsterInstance, cursor: _Cursor, marker: Marker, landed: InboxRound
) -> dg.RunRequest:
    cursor.asked[marker.place] = marker.landed
    cursor.absent_parents.pop(marker.place, None)
    parent = landed.request.parent
    if parent and parent != landed.system and not _is_evaluated(home, landed.version, parent):
        cursor.absent_parents[marker.place] = parent
    instance.add_dynamic_partitions(PARTITIONS_NAME, [marker.place])
    config = run_config(landed.request, unattended=True)
    return dg.RunRequest(_run_key(marker), config, partition_key=marker.place)


def _comparisons_now_possible(home: Home, cursor: _Cursor) -> list[dg.RunRequest]:
    """Ask to compare again each round whose parent was evaluated after it."""
    requests = []
    for key, parent in list(cursor.absent_parents.items()):
        version, system = split_key(key)
        if _is_evaluated(home, version, parent) and _is_evaluated(home, version, system):
            del cursor.absent_parents[key]
            has_labels = find_version(home, version, with_unlabelled=True).has_labels
            requests.append(
                dg.RunRequest(
                    run_config={"ops": UNATTENDED},
                    asset_selection=[dg.AssetKey("comparison" if has_labels else "disputes")],
                    partition_key=key,
                )
            )
    return requests


def _is_evaluated(home: Home, version: str, name: str) -> bool:
    named = EvaluationName.parse(name).among(list_evaluations(home, version))
    return any(evaluation.usable for evaluation in named)


def _run_key(marker: Marker) -> str:
    return f"{marker.place}/{marker.landed}"
