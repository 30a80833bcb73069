"""The lineage on a version without labels, from the command, the inbox, the schedule and Dask."""

import json

import dagster as dg
import pytest

from cord_pipeline.benchmarks.freezing import freeze
from cord_pipeline.benchmarks.unlabelled import load_pool
from cord_pipeline.orchestration.instance import open_instance
from cord_pipeline.store.database import writing
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.evaluation.conftest import configure_reader, text_documents
from cord_pipeline_tests.homes import evaluated
from cord_pipeline_tests.orchestration.test_inbox_sensor import Daemon, land
from cord_pipeline_tests.orchestration.test_lineage import materialise, query
from cord_pipeline_tests.systems.dask_cluster import dask_cluster

TEXTS = "abcde"
DISPUTES = "SELECT system, baseline, idx, list_sort([a, b]) FROM disputes ORDER BY ALL"


def answers(**changed):
    return [{"id": text, "prediction": {"t": changed.get(text, text)}} for text in TEXTS]


@pytest.fixture(autouse=True)
def pool(home, tmp_path):
    (folder := tmp_path / "pool").mkdir()
    text_documents(folder, TEXTS)
    freeze(home, "b", *load_pool(folder), unlabelled=True)


@pytest.fixture
def daemon(home):
    with open_instance(home) as instance:
        yield Daemon(home, instance)


def test_evaluate_shows_the_changes_and_no_score(home, cli, tmp_path, caplog):
    evaluated(home, "b-v1", "old", answers())
    file = write_jsonl(tmp_path / "new.jsonl", answers(a="x")[:-1])
    shown = cli("evaluate", "b-v1", "new", "--predictions", file).stdout
    for said in ("no score", "4 answered, 1 missing", "40.0% of 5 values", "is unjudged"):
        assert said in shown
    printed = json.loads(cli("evaluate", "b-v1", "new", "--json").stdout)
    assert (printed["scores"], printed["comparisons"][0]["disputes"]["open"]) == ({}, 2)
    assert query(home, "FROM doc_scores") == query(home, "FROM summary") == []
    assert "emitted no result" not in caplog.text


def test_disputes_follow_the_stored_answers_of_both_rounds(home):
    evaluated(home, "b-v1", "old", answers())
    evaluated(home, "b-v1", "s", answers(a="x"))
    assert query(home, DISPUTES) == [("s", "old@1", "a", ["a", "x"])]
    with writing(home) as db:
        changed = json.dumps(answers(a="y")[0])
        db.execute("UPDATE attempts SET answer = ? WHERE system = 'old' AND idx = 'a'", [changed])
    assert materialise(home, ["disputes"]).success
    assert query(home, DISPUTES) == [("s", "old@1", "a", ["x", "y"])]
    for system in ("old", "s"):
        with writing(home) as db:
            db.execute("DELETE FROM attempts WHERE system = ?", [system])
        with pytest.raises(dg.Failure, match=f"raw_predictions is missing or stale for {system}@1"):
            materialise(home, ["disputes"])


def test_a_score_asked_for_alone_is_refused(home):
    evaluated(home, "b-v1", "s", answers())
    with pytest.raises(dg.Failure, match="b-v1 has no labels"):
        materialise(home, ["doc_scores"])


def test_the_inbox_finds_disputes_once_a_late_parent_is_evaluated(home, daemon):
    land(home, "child", "late", answers(b="x"))
    assert (daemon.drain(), query(home, DISPUTES)) == ([("child", False)], [])
    land(home, "late", given=answers())
    assert daemon.drain() == [("late", True), ("child", True)]
    assert query(home, DISPUTES) == [("child", "late@1", "b", ["b", "x"])]


def test_a_live_system_that_suddenly_changes_fails_its_scheduled_run(home, tmp_path, daemon):
    configure_reader(home, tmp_path, "live = true")

    def night():
        definitions, instance = daemon.definitions, daemon.instance
        repository = definitions.get_repository_def()
        context = dg.build_schedule_context(instance, repository_def=repository)
        (asked,) = repository.get_schedule_def("live_systems").evaluate_tick(context).run_requests
        result = definitions.resolve_job_def("evaluate").execute_in_process(
            asked.run_config,
            instance,
            asked.partition_key,
            raise_on_error=False,
            asset_selection=asked.asset_selection,
        )
        checks = {check.check_name: check for check in result.get_asset_check_evaluations()}
        return result.success, checks["no_sudden_change"].description

    assert [night(), night()] == [(True, None)] * 2
    reader = tmp_path / "reader.py"
    reader.write_text(reader.read_text().replace('{"t": text}', '{"t": text.replace("a", "x")}'))
    succeeded, said = night()
    assert not succeeded
    assert said.startswith("mine@3 suddenly changed 20.0% of its values since mine@2")


def test_a_cluster_answers_documents_without_labels(home, tmp_path, cli):
    pytest.importorskip("distributed")
    evaluated(home, "b-v1", "old", answers(c="x"))
    configure_reader(home, tmp_path)
    with dask_cluster(tmp_path / "cluster") as dask:
        dask.start_workers(["--no-nanny"])
        shown = cli("evaluate", "b-v1", "mine", "--scheduler", dask.address).stdout
    assert "1 Dask worker" in shown
    assert query(home, DISPUTES) == [("mine", "old@1", "c", ["c", "x"])]
