import json
import os
import subprocess
import sys

import dagster as dg
import pytest

from cord_pipeline.evaluation import saved, steps
from cord_pipeline.orchestration.assets.lineage import LINEAGE
from cord_pipeline.orchestration.assets.reports import disclosure, mlflow_runs
from cord_pipeline.orchestration.factory import build_definitions
from cord_pipeline.orchestration.instance import open_instance
from cord_pipeline.orchestration.partitions import PARTITIONS_NAME, register_partitions
from cord_pipeline.store import consistency
from cord_pipeline.store.database import reading, writing
from cord_pipeline_tests.conftest import COMMAND, read_csv, write_jsonl
from cord_pipeline_tests.evaluation.conftest import configure_reader, text_documents
from cord_pipeline_tests.homes import evaluated, frozen

SIX = ["sample_list", "raw_predictions", "flattened_gt", "doc_scores", "value_breakdown", "summary"]
ANSWERS = [
    {"id": "tea", "prediction": {"t": "tea", "extra": "junk"}, "sec": 0.6},
    {"id": "pie", "err": "out of memory"},
]


@pytest.fixture
def version(home, tmp_path):
    return frozen(home, "b", text_documents(tmp_path, ["tea", "pie", "jam"]))


def query(home, sql):
    with reading(home) as db:
        return [tuple(row.values()) for row in db.rows(sql)]


def materialise(home, names, key="b-v1/s", config=None, job="evaluate"):
    """As the UI does for a selection of assets."""
    with dg.DagsterInstance.ephemeral() as instance:
        instance.add_dynamic_partitions(PARTITIONS_NAME, [key])
        job = build_definitions(home).resolve_job_def(job)
        selection = [dg.AssetKey(name) for name in names]
        return job.execute_in_process(config, instance, key, asset_selection=selection)


def test_the_six_assets_form_one_chain_with_descriptions_and_schemas():
    specs = [asset.get_asset_spec() for asset in LINEAGE[:6]]
    assert [spec.key.to_user_string() for spec in specs] == SIX
    for before, spec in zip(SIX, specs[1:], strict=False):
        assert dg.AssetKey(before) in {dep.asset_key for dep in spec.deps}
    for spec in specs:
        assert spec.description
        assert spec.metadata["dagster/column_schema"].columns[0].name == "version"


def test_evaluate_fills_each_table_and_records_its_run(home, version, cli, tmp_path):
    answers = write_jsonl(tmp_path / "out.jsonl", ANSWERS)
    printed = json.loads(cli("evaluate", "b-v1", "s", "--predictions", answers, "--json").stdout)
    # One document of three has recall 1 and precision 1/2; the other two have no precision.
    assert printed["documents"] == 3
    assert printed["scores"]["containment"]["f1_macro"] == pytest.approx(2 / 3 / 3, abs=1e-6)
    assert query(home, "SELECT status, sec FROM raw_predictions ORDER BY attempt") == [
        ("answered", 0.6),
        ("failed", None),
        ("missing", None),
    ]
    assert query(
        home, "SELECT recall, precision FROM doc_scores WHERE protocol ^@ 'cont' ORDER BY idx"
    ) == [(0, None), (0, None), (1, 0.5)]
    assert query(
        home, "SELECT key, gt_n, our_n, hit FROM key_scores WHERE protocol ^@ 'fields' ORDER BY 1"
    ) == [("extra", 0, 1, 0), ("t", 3, 1, 1)]
    for table in SIX:
        assert query(home, f"SELECT DISTINCT version FROM {table}") == [("b-v1",)]
    written = json.loads((home.summaries / "b-v1" / "s@1.json").read_text())
    assert written["scores"] == printed["scores"]
    with open_instance(home) as instance:
        (run,) = instance.get_runs()
        assert (run.is_success, run.tags["dagster/partition"]) == (True, "b-v1/s")
        for name in SIX:
            event = instance.get_latest_materialization_event(dg.AssetKey(name))
            assert next(iter(event.asset_materialization.metadata)) == "answer"
            assert event.asset_materialization.metadata["preview"].records


def test_the_later_assets_alone_score_again_without_new_answers(home, version, tmp_path):
    evaluated(home, version, "s", file := write_jsonl(tmp_path / "out.jsonl", ANSWERS))
    before = query(home, "FROM summary ORDER BY position")
    file.unlink()
    with writing(home) as db:
        db.execute("DELETE FROM doc_scores")
    with pytest.raises(dg.Failure, match="Materialise doc_scores"):
        materialise(home, ["summary"])
    assert materialise(home, SIX[2:]).success
    assert query(home, "FROM summary ORDER BY position") == before


# `disputes` has no rows on a version with labels, and its edges have a test of their own.
EDGES = sorted(
    (dependency.asset_key.to_user_string(), asset.key.to_user_string())
    for asset in (*LINEAGE, mlflow_runs, disclosure)
    for dependency in asset.get_asset_spec().deps
)


@pytest.mark.parametrize(("upstream", "asset"), EDGES)
def test_an_emptied_table_stops_each_asset_that_takes_it(home, version, upstream, asset):
    evaluated(home, version, "s", ANSWERS)
    if asset == "mlflow_runs":
        (home.root / "config.toml").write_text("[mlflow]")
    with writing(home) as db:
        db.execute(f"DELETE FROM {upstream.replace('raw_predictions', 'attempts')}")
    with pytest.raises(dg.Failure, match=f"{upstream} is missing or stale .* {upstream} first"):
        materialise(home, [asset], job="publish" if asset == "disclosure" else "evaluate")


def test_an_emptied_summary_stops_the_site(home, version, cli, tmp_path):
    evaluated(home, version, "s", ANSWERS)
    with writing(home) as db:
        db.execute("DELETE FROM summary")
    assert "s@1 on b-v1 has no summary" in cli("site", "--out", tmp_path / "site", exits=2).stderr


@pytest.mark.parametrize(
    ("damage", "asset", "upstream"),
    [
        ("UPDATE sample_list SET note = 'x' WHERE idx = 'tea'", "raw_predictions", "sample_list"),
        ("UPDATE sample_list SET idx = 'x' WHERE idx = 'tea'", "flattened_gt", "sample_list"),
        ("UPDATE flattened_gt SET value = 'junk' WHERE idx = 'tea'", "doc_scores", "flattened_gt"),
        ("UPDATE doc_scores SET numerator = 0", "comparison", "summary"),
        ("UPDATE doc_scores SET supported = 9", "summary", "value_breakdown"),
        ("DELETE FROM doc_scores WHERE protocol = 'normalized/2'", "summary", "doc_scores"),
    ],
)
def test_an_altered_table_stops_the_next_asset(home, version, damage, asset, upstream):
    evaluated(home, version, "s", ANSWERS)
    with writing(home) as db:
        db.execute(damage)
    with pytest.raises(dg.Failure, match=f"Materialise {upstream} first"):
        materialise(home, [asset])


@pytest.mark.parametrize(
    ("rows", "damaged"),
    [
        ("doc_scores WHERE system = 'old'", "old"),
        ("doc_scores WHERE system = 'old' AND idx = 'jam'", "old"),
        ("judgements WHERE system = 'old'", "old"),
        ("judgements WHERE system = 's'", "s"),
    ],
)
def test_the_gate_refuses_either_round_where_it_lost_rows(home, version, rows, damaged):
    evaluated(home, version, "old", ANSWERS)
    evaluated(home, version, "s", ANSWERS)
    with writing(home) as db:
        db.execute(f"DELETE FROM {rows}")
    with pytest.raises(dg.Failure, match=f"doc_scores is missing or stale for {damaged}@1"):
        materialise(home, ["comparison"])


def test_each_asset_computes_from_the_rows_before_it(home, version):
    evaluated(home, version, "s", ANSWERS)
    right = json.dumps({"id": "jam", "prediction": {"t": "jam"}})
    with writing(home) as db:
        db.execute("UPDATE attempts SET answer = ? WHERE idx = 'jam'", [right])
    materialise(home, ["doc_scores", "value_breakdown"])
    assert query(home, "SELECT DISTINCT recall FROM doc_scores WHERE idx = 'jam' AND hit") == [(1,)]
    with writing(home) as db:
        db.execute("UPDATE doc_scores SET numerator = denominator / 4")
    materialise(home, ["summary"])
    assert query(home, "SELECT value FROM summary WHERE headline") == [(0.25,)]


def test_scores_of_an_earlier_evaluation_are_stale(home, version, tmp_path):
    evaluated(home, version, "s", file := write_jsonl(tmp_path / "out.jsonl", ANSWERS))
    write_jsonl(file, [{"id": "jam", "prediction": {"t": "jam"}}])
    materialise(home, ["raw_predictions"])
    with pytest.raises(dg.Failure, match="doc_scores is missing or stale for s@2 on b-v1"):
        materialise(home, ["summary"])


def test_later_assets_follow_the_evaluation_that_raw_predictions_gave(home, tmp_path):
    paths = ("ocr", "xml")
    version = frozen(home, "b", [{"id": "a", "input_path": p, "labels": {"t": "x"}} for p in paths])
    for path in paths:
        answers = [{"id": "a", "input_path": path, "prediction": {"t": "x"}}]
        evaluated(home, version, "s", write_jsonl(tmp_path / f"{path}.jsonl", answers))
    config = {"ops": {"raw_predictions": {"config": {"input_path": "ocr"}}}}
    materialise(home, ["raw_predictions"], config=config)
    assert materialise(home, ["summary"]).output_for_node("summary").scope["evaluation"] == 1


def test_an_asset_runs_alone_in_its_own_process(home, version):
    evaluated(home, version, "s", ANSWERS)
    before = query(home, "FROM doc_scores ORDER BY ALL")
    with open_instance(home) as instance:
        register_partitions(instance, home)
    with writing(home) as db:
        db.execute("DELETE FROM doc_scores")
    command = [sys.executable, "-m", "dagster", "asset", "materialize", "--partition", "b-v1/s"]
    subprocess.run(
        [*command, "-m", "cord_pipeline.definitions", "--select", "doc_scores"],
        env={**os.environ, "DAGSTER_HOME": str(home.dagster)},
        check=True,
    )
    assert query(home, "FROM doc_scores ORDER BY ALL") == before


def test_evaluate_parses_saved_outputs_once(home, version, cli, tmp_path, monkeypatch):
    files, read = [], saved.read_saved_answers
    monkeypatch.setattr(
        saved, "read_saved_answers", lambda *a, **k: files.append(a[0]) or read(*a, **k)
    )
    cli("evaluate", "b-v1", "s", "--predictions", out := write_jsonl(tmp_path / "o", ANSWERS))
    assert files == [out]


def files_of(home):
    return {file: file.read_bytes() for file in home.root.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("lines", "arguments", "message"),
    [
        ("", "evaluate b-v1 s --predictions gone.jsonl", "gone.jsonl does not exist"),
        ('{"id": "tea"}\n{"id": ', "evaluate b-v1 s --predictions out.jsonl", "out.jsonl, line 2"),
        ('{"id": "x", "cells": []}', "evaluate b-v1 s --predictions out.jsonl", "unknown id x"),
        ('{"id": "tea"}\n' * 2, "evaluate b-v1 s --predictions out.jsonl", "tea is repeated"),
        ("", "evaluate b-v2 s", "no benchmark version"),
        ("", "evaluate b-v1 a/b", "cannot name a system"),
        ("", "evaluate b-v1 orc", "no system 'orc'"),
        ("", "evaluate b-v1 ocr --input-path xml", "no input path 'xml'"),
        ("", "publish b-v1 s --out new --input-path xml", "no input path 'xml'"),
        ("", "publish b-v1 s --out .", "you are working in it"),
        ("", "site --out .", "you are working in it"),
    ],
)
def test_bad_input_leaves_every_byte_of_the_home_as_it_was(
    home, version, cli, tmp_path, monkeypatch, lines, arguments, message
):
    evaluated(home, version, "s", ANSWERS)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out.jsonl").write_text(lines)
    before = files_of(home)
    assert message in cli(*arguments.split(), exits=2).stderr
    assert files_of(home) == before


def test_a_run_that_cannot_begin_leaves_no_partition_behind(home, version, cli):
    assert "no evaluation" in cli("evaluate", "b-v1", "ocr", "--retry-failed", exits=2).stderr
    with open_instance(home) as instance:
        assert instance.get_dynamic_partitions(PARTITIONS_NAME) == []


def test_each_input_path_has_its_own_latency(home, cli, tmp_path):
    seconds = {"ocr": 4, "xml": 0.5}
    frozen(home, "b", [{"id": "a", "input_path": p, "labels": {"t": "x"}} for p in seconds])
    answers = [{"id": "a", "input_path": p, "cells": ["x"], "sec": s} for p, s in seconds.items()]
    arguments = ("evaluate", "b-v1", "s", "--predictions", write_jsonl(tmp_path / "o", answers))
    printed = json.loads(cli(*arguments, "--json").stdout)
    assert {p: own["speed"]["median_sec"] for p, own in printed["input_paths"].items()} == seconds
    assert printed["speed"]["median_sec"] is None
    assert cli(*arguments, "--hardware", "T4").stdout.splitlines()[-5:-2] == [
        "Input path ocr · Median s: 4.00 · p95 s: 4.00",
        "Input path xml · Median s: 0.500 · p95 s: 0.500",
        "All input paths · Hardware: T4",
    ]


def test_a_fresh_instance_gets_its_partitions_from_the_store_and_config(home, version, tmp_path):
    evaluated(home, version, "s", ANSWERS)
    configure_reader(home, tmp_path)
    with dg.DagsterInstance.ephemeral() as instance:
        assert register_partitions(instance, home) == ["b-v1/s", "b-v1/mine"]


def test_a_changed_file_fails_the_fingerprint_check_and_blocks_the_rest(
    home, version, cli, tmp_path
):
    (stored,) = [f for f in home.documents.rglob("*.txt") if f.read_text() == "pie"]
    stored.write_text("cake")
    answers = write_jsonl(tmp_path / "out.jsonl", ANSWERS)
    said = cli("evaluate", "b-v1", "s", "--predictions", answers, exits=2).stderr
    assert "the file of document pie was changed" in said
    assert query(home, "FROM evaluations") == []
    with open_instance(home) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("sample_list"), "fingerprint_holds")
        assert instance.get_latest_asset_check_evaluation_record(key).status.value == "FAILED"


def test_a_breakdown_that_loses_a_value_blocks_the_summary(home, version, monkeypatch):
    evaluated(home, version, "s", ANSWERS)
    whole = steps.break_down
    monkeypatch.setattr(steps, "break_down", lambda *given: whole(*given)[:-1])
    with pytest.raises(dg.Failure, match=r"breakdown_sums_to_the_scores failed: document tea"):
        materialise(home, SIX[3:])


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("DELETE FROM attempts WHERE idx = 'jam'", "jam has 0 rows in raw_predictions"),
        ("DELETE FROM doc_scores WHERE idx = 'jam' AND protocol = 'tree/1'", "jam has 0 rows"),
        ("INSERT INTO doc_scores FROM doc_scores WHERE idx = 'jam'", "jam has 2 rows"),
        ("UPDATE value_breakdown SET category = 'match'", "tea has 2 matches of 2"),
        ("UPDATE value_breakdown SET category = 'x' WHERE value = 'junk'", "1 matches of 1"),
        ("UPDATE doc_scores SET signature = 'b-v2#0|'", "in doc_scores is not from b-v1"),
        ("UPDATE attempts SET idx = 'x' WHERE idx = 'jam'", "x in raw_predictions is not from"),
    ],
)
def test_each_check_finds_its_fault(home, version, damage, fault):
    evaluation = evaluated(home, version, "s", ANSWERS)

    def faults(db):
        return [
            *consistency.unanswered_documents(db, evaluation),
            *consistency.unscored_documents(db, evaluation),
            *consistency.breakdown_mismatches(db, evaluation),
            *consistency.foreign_rows(db, version, evaluation),
        ]

    with writing(home) as db:
        assert faults(db) == []
        db.execute(damage)
        assert fault in "; ".join(faults(db))


def test_a_drop_against_the_previous_evaluation_fails_a_check(home, cli, tmp_path):
    texts = list("abcdefgh")
    version = frozen(home, "b", text_documents(tmp_path, texts))
    evaluated(home, version, "s", [{"id": t, "prediction": {"t": t}} for t in texts])
    worse = write_jsonl(tmp_path / "o.jsonl", [{"id": t, "prediction": {"t": "?"}} for t in texts])
    assert (
        "The gate fails against s@1" in cli("evaluate", "b-v1", "s", "--predictions", worse).stderr
    )
    assert query(home, "SELECT evaluation, baseline, verdict, gate_passed FROM comparison") == [
        (2, "s@1", "worse", False)
    ]
    with open_instance(home) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("comparison"), "no_drop")
        assert instance.get_latest_asset_check_evaluation_record(key).status.value == "FAILED"


def test_evaluations_at_once_all_complete(home, version, tmp_path):
    answers = write_jsonl(tmp_path / "out.jsonl", ANSWERS)
    runs = [
        subprocess.Popen([*COMMAND, "evaluate", "b-v1", system, "--predictions", answers])
        for system in ("one", "two", "two")
    ]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert query(home, "SELECT system, evaluation, complete FROM evaluations ORDER BY 1") == [
        ("one", 1, True),
        ("two", 1, True),
    ]


def test_evaluate_gives_the_reference_scores_on_cord(home, cli, cord):
    cli("freeze", "cord100", cord / "labels.jsonl")
    for system, expected in json.loads((cord / "expected.json").read_text()).items():
        answers = cord / "predictions" / f"{system}.jsonl"
        done = cli("evaluate", "cord100-v1", system, "--predictions", answers, "--json")
        printed = json.loads(done.stdout)
        assert printed["documents"] == expected["documents"]
        for protocol, figures in expected["scores"].items():
            got = {name: printed["scores"][protocol][name] for name in figures}
            assert got == pytest.approx(figures, abs=1e-6)
    columns = ["gt_n", "our_n", "hit", "supported", "recall", "precision", "f1"]
    sql = f"SELECT system, idx, {', '.join(columns)} FROM doc_scores WHERE protocol ^@ 'cont'"
    stored = {row[:2]: row[2:] for row in query(home, sql)}
    for row in read_csv(cord / "expected-per-document.csv"):
        expected = [float(row[name]) if row[name] else None for name in columns]
        assert stored.pop((row["system"], row["idx"])) == pytest.approx(expected, abs=1e-6)
    assert stored == {}
