"""Accepted mends outlast another freeze of the labels file, and a stranger can follow them."""

import json

import pytest

from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.tree import plain_tree
from cord_pipeline.publishing.folder import publish
from cord_pipeline.publishing.verify.verifying import verify
from cord_pipeline.review.audit.mending import freeze_mends, plan_mends
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.review.mends import Mend, add_mend
from cord_pipeline.store.tables import now
from cord_pipeline.store.versions import load_documents
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.homes import evaluated, frozen

LABELS = [
    {"id": "a", "labels": {"item": {"name": "Tca", "price": "3"}, "note": "stray"}},
    {"id": "b", "labels": {"item": {"name": "Pie"}, "note": "kept"}},
]
MENDS = [
    ("a", "item[0].name", "Tca", "Tea"),
    ("a", "note", "stray", ""),
    ("b", "item[0].price", "", "4"),
]
MENDED = [
    {"item": {"name": "Tea", "price": "3"}},
    {"item": {"name": "Pie", "price": "4"}, "note": "kept"},
]


@pytest.fixture(autouse=True)
def mended(home):
    version = frozen(home, "b", LABELS, licence="CC BY 4.0", credit="cord")
    with writing(home) as db:
        for id, path, label, text in MENDS:
            add_mend(db, "b-v1", Mend("default", id, path, label, "accepted", text, "Ann", now()))
        digest = plan_mends(db, version).digest
    return freeze_mends(home, "b-v1", "b-v1", digest).version


def labels_of(home, version):
    with reading(home) as db:
        return [plain_tree(document.labels) for document in load_documents(db, version)]


def test_the_same_file_gives_the_mended_version_unless_asked_otherwise(cli, tmp_path):
    file = write_jsonl(tmp_path / "labels.jsonl", LABELS)
    said = cli("freeze", "b", file).stdout
    assert "Kept 3 accepted mends" in said and said.split()[-1] == "b-v2"
    assert cli("freeze", "b", file, "--without-mends").stdout.split()[-1] == "b-v1"


def test_a_longer_file_keeps_the_mends(home, cli, tmp_path):
    more = [{"id": "c", "labels": {"note": "new"}}, *LABELS]
    cli("freeze", "b", write_jsonl(tmp_path / "labels.jsonl", more))
    assert labels_of(home, "b-v3") == [{"note": "new"}, *MENDED]


def test_a_label_that_the_file_changed_stands_and_is_named(home, cli, tmp_path):
    changed = json.loads(json.dumps(LABELS).replace("Tca", "Chai"))
    done = cli("freeze", "b", write_jsonl(tmp_path / "labels.jsonl", changed))
    assert "1 accepted mend could not be kept" in done.stderr and "a item[0].name" in done.stderr
    assert labels_of(home, "b-v3") == [{"item": {"name": "Chai", "price": "3"}}, MENDED[1]]


def test_a_mended_folder_keeps_its_credit_and_verifies_against_the_source(home, mended, tmp_path):
    answers = [{"id": id, "prediction": tree} for id, tree in zip("ab", MENDED, strict=True)]
    evaluated(home, mended, "s", answers)
    publish(home, "b-v2", "s", out := tmp_path / "out")
    assert "NAVER CLOVA" in (out / "README.md").read_text("utf-8")
    assert "a,default,item[0].name,Tca,Tea,b-v1\n" in (out / "mends.csv").read_text("utf-8")
    result = verify(out, lambda: read_labels(LABELS))
    assert (
        result.disagreement is None
        and "That the mends in mends.csv are right." in result.not_proved
    )
    other = json.loads(json.dumps(LABELS).replace("Tca", "Chai"))
    assert "another text" in verify(out, lambda: read_labels(other)).disagreement
    publish(home, "b-v2", "s", out, figures_only=True)
    assert not any(b"Tca" in file.read_bytes() for file in out.iterdir())
