"""A schema's way through the commands."""

import json

import pytest
from PIL import Image

from cord_pipeline.formats.config import read_config
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.scoring.schema_rules import schema_of
from cord_pipeline.store.versions import find_version
from cord_pipeline_tests.conftest import real_data, write_jsonl
from cord_pipeline_tests.formats.test_schemas import NUMBER, TEXT, of, saved
from cord_pipeline_tests.homes import evaluated

SCHEMA = of(total=NUMBER | {"x-tolerance": 0.5, "description": 'The "Σ", in €\x7f😀'}, tip=NUMBER)
READER = """
import pathlib
def read(document, task):
    with pathlib.Path(__file__).with_name("asked").open("a") as asked:
        print(task.schema["properties"]["total"].get("description"), file=asked)
    return {"total": 1}
"""


def labels_of(path, *names):
    return write_jsonl(path, [{"id": name, "labels": {"total": 10}} for name in names])


def answers_to(*names):
    return [{"id": name, "prediction": {"total": 10.25, "tip": 1, "x": 2}} for name in names]


def test_the_schema_is_in_the_fingerprint_but_its_layout_is_not(cli, tmp_path):
    labels, path = labels_of(tmp_path / "labels.jsonl", "a"), tmp_path / "schema.json"

    def frozen(*options):
        return cli("freeze", "b", labels, *options).stdout.split()[-1]

    assert frozen() == "b-v1"
    assert frozen("--schema", saved(path, SCHEMA)) == "b-v2"
    assert frozen("--schema", saved(path, json.dumps(SCHEMA, indent=4))) == "b-v2"
    assert frozen("--schema", saved(path, SCHEMA | {"description": "Receipts."})) == "b-v3"
    assert "scoring.json_schema" in cli("diff", "b-v2", "b-v3").stdout


def test_files_a_home_and_a_published_folder_agree(cli, home, tmp_path):
    labels, schema = labels_of(tmp_path / "labels.jsonl", *"ab"), saved(tmp_path / "s", SCHEMA)
    answers = write_jsonl(tmp_path / "answers.jsonl", answers_to(*"ab"))
    scored = json.loads(cli("score", labels, answers, "--schema", schema, "--json").stdout)
    assert scored["scores"]["normalized"]["f1_pooled"] == pytest.approx(2 / 3)
    assert "66.7" in cli("compare", labels, answers, answers, "--schema", schema).stdout
    cli("freeze", "b", labels, "--schema", schema)
    evaluated(home, "b-v1", "mine", answers)
    assert "`freeze`" in cli("compare", "b-v1", "mine", "mine", "--schema", schema, exits=2).stderr
    cli("publish", "b-v1", "mine", "--out", tmp_path / "out", "--public")
    assert "66.7" in (tmp_path / "out" / "README.md").read_text()
    cli("verify", tmp_path / "out", "--labels", labels)
    published = read_config(tmp_path / "out" / "scoring.toml").section("scoring", ScoringConfig)
    assert json.loads(published.json_schema) == SCHEMA


def test_a_grown_version_keeps_the_schema_or_takes_those_of_its_new_documents(cli, home, tmp_path):
    schema, folder = saved(tmp_path / "s.json", SCHEMA), tmp_path / "schemas"
    cli("freeze", "b", labels_of(tmp_path / "a.jsonl", "a"), "--schema", schema)
    cli("grow", "b-v1", labels_of(tmp_path / "b.jsonl", "b"))
    first, second = (find_version(home, name).scoring for name in ("b-v1", "b-v2"))
    assert second.keys == first.keys
    assert schema_of(second, "b") == schema_of(first, "a") is not None
    folder.mkdir()
    saved(folder / "c.json", of(total=NUMBER, x=TEXT))
    cli("grow", "b-v2", labels_of(tmp_path / "c.jsonl", "c"), "--schema", folder)
    third = find_version(home, "b-v3").scoring
    assert {name: sorted(keys) for name, keys in third.document_keys.items()} == {
        "a": ["tip", "total"],
        "b": ["tip", "total"],
        "c": ["total", "x"],
    }
    assert third.document_keys["a"]["total"].tolerance == 0.5
    assert third.keys["total"].tolerance is None  # or c would get a's
    refusal = cli("grow", "b-v3", labels_of(tmp_path / "d.jsonl", "d"), exits=2)
    assert "--schema" in refusal.stderr


def test_a_system_is_asked_again_for_a_new_description_but_not_a_new_tolerance(cli, home, tmp_path):
    Image.new("RGB", (30, 20)).save(tmp_path / "a.png")
    labels = write_jsonl(tmp_path / "l.jsonl", [{"file_name": "a.png", "labels": {"total": 1}}])
    home.root.mkdir()
    (home.root / "mine.py").write_text(READER)
    (home.root / "config.toml").write_text('[systems.mine]\nkind="python"\nfunction="mine:read"')
    for options in ({}, {"x-tolerance": 1}, {"description": "With tax."}):
        schema = saved(tmp_path / "s.json", of(total=NUMBER | options))
        version = cli("freeze", "b", labels, "--schema", schema).stdout.split()[-1]
        evaluated(home, version, "mine", carry_over=True)
    assert (home.root / "asked").read_text().splitlines() == ["None", "With tax."]


def test_docubench_goes_from_its_files_to_a_folder_that_verifies(cli, home, tmp_path):
    folder = real_data("docubench")
    labels, schemas = folder / "labels", ("--schema", folder / "schemas")
    rounds = {name: folder / "results" / name for name in ("gpt", "gemini")}
    on_files = json.loads(cli("compare", labels, *rounds.values(), *schemas, "--json").stdout)
    cli("freeze", "docubench", labels, *schemas, "--licence", "CC-BY-4.0")
    for name, answers in rounds.items():
        evaluated(home, "docubench-v1", name, answers)
    stored = json.loads(cli("compare", "docubench-v1", *rounds, "--json").stdout)
    for part in ("verdict", "change", "interval", "p"):
        assert stored[part] == on_files[part]
    assert [key["p"] for key in stored["keys"]] == [key["p"] for key in on_files["keys"]]
    cli("publish", "docubench-v1", "gpt", "--out", tmp_path / "out", "--public")
    cli("verify", tmp_path / "out", "--labels", labels)
