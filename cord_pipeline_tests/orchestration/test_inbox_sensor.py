import os
from itertools import count

import dagster as dg
import pytest

from cord_pipeline.orchestration import inbox_sensor
from cord_pipeline.orchestration.factory import build_definitions
from cord_pipeline.orchestration.instance import open_instance
from cord_pipeline_tests.comparison.rounds import answers, labels
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.orchestration.test_lineage import SIX, query

RECORDS = labels({"a": 8})
SECONDS = count(1_700_000_000)


def land(home, system, parent=None, given=None, version="b-v1"):
    folder = home.inbox / version / system
    write_jsonl(folder / "out.jsonl", answers(RECORDS) if given is None else given)
    (folder / "DONE").write_text(f'parent = "{parent}"' if parent else "")
    os.utime(folder / "DONE", (next(SECONDS),) * 2)


class Daemon:
    """Ticks the sensor, and runs what it asks for."""

    def __init__(self, home, instance):
        self.definitions, self.instance, self.cursor = build_definitions(home), instance, None

    def tick(self):
        context = dg.build_sensor_context(
            instance_ref=self.instance.get_ref(), cursor=self.cursor, definitions=self.definitions
        )
        tick = self.definitions.resolve_sensor_def("inbox").evaluate_tick(context)
        self.cursor = tick.cursor
        return tick

    def drain(self):
        """Return each run's partition, and whether it succeeded."""
        job, runs = self.definitions.resolve_job_def("evaluate"), []
        while requests := self.tick().run_requests:
            for request in requests:
                result = job.execute_in_process(
                    request.run_config,
                    self.instance,
                    request.partition_key,
                    raise_on_error=False,
                    asset_selection=request.asset_selection,
                    tags={"dagster/run_key": request.run_key or ""},
                )
                runs.append((request.partition_key.partition("/")[2], result.success))
        return runs


@pytest.fixture
def daemon(home):
    frozen(home, "b", RECORDS)
    with open_instance(home) as instance:
        yield Daemon(home, instance)


def baselines(home):
    return query(home, "SELECT system, baseline FROM comparison ORDER BY system")


def test_rounds_that_land_together_run_parents_first_and_a_worse_one_fails(home, daemon):
    land(home, "r3", "r2", answers(RECORDS, a=["total", "buyer"]))
    land(home, "r2", "r1")
    land(home, "r1")
    assert daemon.drain() == [("r1", True), ("r2", True), ("r3", False)]
    assert baselines(home) == [("r2", "r1@1"), ("r3", "r2@1")]


def test_a_failed_round_does_not_show_as_failed_in_an_asset_that_it_has_no_use_for(home, daemon):
    land(home, "child", "absent")
    assert daemon.drain() == [("child", False)]
    planned = dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED
    events = daemon.instance.all_logs(daemon.instance.get_run_ids()[0], of_type=planned)
    names = {event.dagster_event.asset_key.to_user_string() for event in events}
    assert names == {*SIX, "comparison"}


def test_a_round_is_compared_again_once_its_parent_is_evaluated(home, daemon):
    land(home, "child", "late")
    assert (daemon.drain(), baselines(home)) == ([("child", False)], [])
    evaluated(home, "b-v1", "late", answers(RECORDS))
    assert (daemon.drain(), baselines(home)) == ([("child", True)], [("child", "late@1")])


def test_a_round_waits_for_a_run_under_way_but_not_for_a_killed_one(home, daemon, monkeypatch):
    tags = {"dagster/sensor_name": "inbox", "dagster/partition": "b-v1/r1"}
    daemon.instance.add_run(
        dg.DagsterRun("evaluate", tags=tags, status=dg.DagsterRunStatus.STARTED)
    )
    land(home, "r2")
    assert daemon.tick().skip_message == "b-v1/r2 waits for the round before it."
    monkeypatch.setattr(inbox_sensor, "_SECONDS_TO_START", 0)
    assert len(daemon.tick().run_requests) == 1


def test_rounds_that_name_each_other_hold_up_nothing(home, daemon):
    land(home, "hen", "egg")
    land(home, "egg", "hen")
    assert [len(daemon.tick().run_requests) for _ in range(3)] == [1, 1, 0]


def test_an_old_round_is_not_read_again_and_hides_no_skip_reason(home, daemon, monkeypatch):
    land(home, "old")
    daemon.drain()
    with monkeypatch.context() as patch:
        patch.setattr(inbox_sensor, "read_round", None)
        assert daemon.tick().skip_message == "No new round has landed in the inbox."
        daemon.cursor = None
        assert not daemon.tick().run_requests
    land(home, "lost", version="b-v9")
    land(home, "empty")
    (home.inbox / "b-v1" / "empty" / "out.jsonl").unlink()
    said = daemon.tick().skip_message
    assert "inbox/b-v9/lost was passed over: There is no benchmark version 'b-v9'" in said
    assert "inbox/b-v1/empty was passed over: it holds no outputs." in said
    land(home, "old")
    assert len(daemon.tick().run_requests) == 1
