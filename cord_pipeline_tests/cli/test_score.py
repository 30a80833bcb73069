import json

import pytest

from cord_pipeline.cli import output
from cord_pipeline_tests.conftest import write_jsonl


@pytest.fixture
def files(tmp_path):
    labels = [{"id": n, "labels": {"day": "2018-06-05", "total": "50.00"}} for n in range(3)]
    answers = [{"id": 0, "prediction": '{"day": "05.06.2018", "total": "50,00 €",}'}]
    answers.append({"id": 1, "err": "timeout"})
    folder = tmp_path / "영수증 [red]"
    return write_jsonl(folder / "l.jsonl", labels), write_jsonl(folder / "[b]a.jsonl", answers)


@pytest.fixture
def two_paths(tmp_path):
    labels = [{"id": 0, "input_path": path, "labels": {"a": "x"}} for path in ("ocr", "xml")]
    answers = [
        {"id": 0, "input_path": p, "prediction": {"a": a}} for p, a in (("ocr", "y"), ("xml", "x"))
    ]
    return write_jsonl(tmp_path / "l.jsonl", labels), write_jsonl(tmp_path / "a.jsonl", answers)


def test_the_table_marks_the_headline_and_counts_what_went_wrong(cli, files, home):
    out = cli("score", *files, "--details").stdout
    for part in ("[b]a.jsonl", "1 answered, 1 failed, 1 missing", "normalized/2 *", "95% interval"):
        assert part in out
    for part in ("chance", "partial matches", "trailing comma × 1", "unfrozen#", "day_order"):
        assert part in out
    assert not home.root.exists()


def test_perfect_scores_fit_in_80_columns(cli, files, monkeypatch):
    monkeypatch.setattr(output.console, "_width", 80)
    lines = cli("score", files[0], files[0], "--details").stdout.splitlines()
    rows = [line for line in lines[1:] if "100.0 to 100.0" in line]
    assert len(rows) == 6
    assert max(map(len, rows)) <= 80


def test_by_default_the_answer_comes_first_with_what_cost_most(cli, tmp_path):
    trees = [{"total": "1", "name": "Tea"}, {"total": "2", "name": "Pie"}]
    answers = [trees[0], {"total": "3", "name": "Pie"}]
    files = [
        write_jsonl(
            tmp_path / f"{key}.jsonl", [{"id": n, key: tree} for n, tree in enumerate(side)]
        )
        for key, side in (("labels", trees), ("prediction", answers))
    ]
    first, *rest = (" ".join(line.split()) for line in cli("score", *files).stdout.splitlines())
    assert first.startswith("prediction.jsonl scores 75.0 (95% interval")
    assert first.endswith("and 50% of 2 documents need no correction.")
    assert {"points lost, by cause different_number 25.0", "points lost, by key total 25.0"} < {
        *rest
    }


def test_json_holds_just_the_protocols_that_were_asked_for(cli, files):
    asked = ("--protocol", "tree", "--protocol", "fields/1", "--protocol", "entities")
    done = cli("score", *files, *asked, "--json")
    found = json.loads(done.stdout)
    assert (list(found["scores"]), found["not_applicable"]) == (["fields", "tree"], ["entities"])
    assert "Warning" in done.stderr


def test_a_config_sets_the_day_order(cli, files, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text('[scoring]\nday_order = "dmy"\n')
    found = json.loads(cli("score", *files, "--config", config, "--json").stdout)
    assert found["scores"]["normalized"]["precision_pooled"] == 1


def test_the_encoding_can_be_named(cli, tmp_path):
    labels = tmp_path / "l.jsonl"
    labels.write_bytes('{"id": 0, "labels": {"a": "Чай"}}'.encode("koi8-r"))
    answers = write_jsonl(tmp_path / "a.jsonl", [])
    answers.write_text(json.dumps({"id": 0, "prediction": {"a": "Чай"}}))
    found = json.loads(cli("score", labels, answers, "--encoding", "koi8-r", "--json").stdout)
    assert found["scores"]["fields"]["f1_pooled"] == 1


def test_input_paths_are_scored_apart(cli, two_paths):
    out = cli("score", *two_paths).stdout
    assert "input path ocr" in out and "input path xml" in out
    assert "--input-path" in cli("score", *two_paths, "--json", exits=2).stderr
    for path, f1 in (("ocr", 0), ("xml", 1)):
        found = json.loads(cli("score", *two_paths, "--json", "--input-path", path).stdout)
        assert (found["documents"], found["scores"]["fields"]["f1_pooled"]) == (1, f1)


def test_bad_input_exits_with_2_and_names_the_place(cli, files, tmp_path):
    absent = tmp_path / "absent.jsonl"
    assert "absent.jsonl" in cli("score", files[0], absent, exits=2).stderr
    assert "absent.jsonl" in cli("score", *files, "--config", absent, exits=2).stderr
    assert "'fields'" in cli("score", *files, "--protocol", "field", exits=2).stderr
