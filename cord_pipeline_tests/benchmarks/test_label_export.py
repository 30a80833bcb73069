import json

import pytest

from cord_pipeline.store.versions import find_version, load_documents
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.review.queues import page_file

# Written by hand, since `json.dumps` cannot write 12.50.
LABELS = """\
{"id": "a", "file_name": "x/scan.png", "note": "torn", "split": "test", "slices": {"shop": "김"}, \
"labels": {"total": 12.50, "code": "007", "tip": null, "pay": {"card": null, "cash": 1e3}}}
{"id": "b", "file_name": "y/scan.png", "labels": [{"nm": "Tea", "cnt": 1}, {"nm": "Pie"}]}
{"id": "c", "labels": {}, "tags": ["O", "B-total"], "started_from": ["one"]}
"""


@pytest.fixture
def frozen(cli, home, tmp_path):
    page_file(tmp_path / "x" / "scan.png")
    page_file(tmp_path / "other.png").rename(page_file(tmp_path / "y" / "scan.png"))
    (tmp_path / "labels.jsonl").write_text(LABELS, "utf-8")
    cli("freeze", "shop", tmp_path / "labels.jsonl")
    return find_version(home, "shop-v1")


@pytest.mark.parametrize("out", ["export", "beside.jsonl"])
def test_exported_labels_freeze_to_the_same_fingerprint(frozen, cli, home, tmp_path, out):
    for _ in range(2):
        cli("export-labels", "shop-v1", "--out", tmp_path / out)
    cli("freeze", "copy", tmp_path / out)
    assert find_version(home, "copy-v1").fingerprint == frozen.fingerprint
    assert [d.started_from for d in load_documents(home, "copy-v1")] == [(), (), ("one",)]


def test_labels_come_back_in_the_shapes_of_their_schema(cli, home, tmp_path):
    text, flag = {"type": "string"}, {"type": "boolean"}
    row = {
        "type": "object",
        "properties": {"taxed": flag, "codes": {"type": "array", "items": text}},
    }
    fields = {"paid": flag, "remark": text, "items": {"type": "array", "items": row}}
    labels = {"paid": False, "remark": "true", "items": [{"taxed": True, "codes": ["A"]}]}
    fields |= {"po": {"type": ["string", "null"]}, "fees": fields["items"], "unused": text}
    fields |= {"terms": row}
    labels |= {"po": None, "fees": [], "terms": {}}
    (schema := tmp_path / "schema.json").write_text(
        json.dumps({"type": "object", "properties": fields, "required": ["po", "fees", "terms"]})
    )
    write_jsonl(tmp_path / "labels.jsonl", [{"id": "a", "labels": labels}])
    cli("freeze", "shop", tmp_path / "labels.jsonl", "--schema", schema)
    cli("export-labels", "shop-v1", "--out", out := tmp_path / "out.jsonl")
    assert json.loads(out.read_text())["labels"] == labels
    cli("freeze", "copy", out, "--schema", schema)
    assert find_version(home, "copy-v1").fingerprint == find_version(home, "shop-v1").fingerprint


@pytest.mark.parametrize("out", ["mine.jsonl", "x", "labels.csv"])
def test_an_export_overwrites_nothing_of_the_users(frozen, cli, tmp_path, out):
    (tmp_path / "mine.jsonl").write_text("mine")
    cli("export-labels", "shop-v1", "--out", tmp_path / out, exits=2)
    assert (tmp_path / "mine.jsonl").read_text() == "mine"
    assert [file.name for file in (tmp_path / "x").iterdir()] == ["scan.png"]


def test_cords_labels_freeze_to_the_same_fingerprint(cli, home, cord, tmp_path):
    cli("freeze", "cord", cord / "labels.jsonl")
    cli("export-labels", "cord-v1", "--out", tmp_path / "export")
    assert cli("freeze", "cord", tmp_path / "export").stdout.split()[-1] == "cord-v1"


def test_every_score_says_whose_answers_the_labels_started_from(cli, tmp_path):
    records = [{"id": f"d{n}", "labels": {"total": f"{n}"}} for n in range(3)]
    started = [record | {"started_from": ["one"]} for record in records[:2]]
    labels = write_jsonl(tmp_path / "labels.jsonl", [*started, records[2]])
    answers = [{"id": record["id"], "prediction": record["labels"]} for record in records]
    file = write_jsonl(tmp_path / "answers.jsonl", answers)
    cli("freeze", "shop", labels, "--licence", "MIT")
    cli("evaluate", "shop-v1", "one", "--predictions", file)
    for command in [
        ("score", labels, file),
        ("compare", labels, file, file),
        ("evaluate", "shop-v1", "two", "--predictions", file),
        ("compare", "shop-v1", "one", "two"),
    ]:
        assert "answers of one (2 of the documents)" in cli(*command).stdout
        assert json.loads(cli(*command, "--json").stdout)["started_from"] == {"one": 2}
    for command in [("explain", "shop-v1", "one"), ("history", "shop")]:
        assert "answers of one (2 of the documents)" in cli(*command).stdout
    cli("publish", "shop-v1", "one", "--out", tmp_path / "out")
    cli("site", "--out", tmp_path / "site")
    for page in ("out/README.md", "site/benchmark/index.html"):
        assert "answers of one on 2 of the documents" in (tmp_path / page).read_text("utf-8")
    summary = json.loads((tmp_path / "out" / "breakdown_summary.json").read_text("utf-8"))
    assert summary["started_from"] == {"one": 2}
    cli("export-labels", "shop-v1", "--out", tmp_path / "export")
    cli("verify", tmp_path / "out", "--labels", tmp_path / "export")
