"""The options for reading answers, at each place that reads them."""

import json

import pytest

from cord_pipeline.evaluation.inbox import find_markers, read_round
from cord_pipeline.formats.answers.shapes import read_answer_record
from cord_pipeline.store.database import reading
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.formats.vendors.test_extraction_services import RESPONSES
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.review.queues import page_file

LABELS = [{"id": "a", "labels": {"total": "5", "seller": "Acme"}}]
SAVED = [
    {
        "job": {"ref": name},
        "draft": {"Sum": 1, "seller": "?"},
        "final": {"Sum": 5, "seller": "Acme"},
    }
    for name in ("a", "unknown")
]
FLAGS = ["--id-key", "job.ref", "--answer-key", "final", "--map", "Sum=total", "--ignore-unknown"]
TOML = 'id_key = "job.ref"\nanswer_key = "final"\nmap = {Sum = "total"}\nignore_unknown = true\n'
READ = {"total": ["5"], "seller": ["Acme"]}


@pytest.fixture
def saved(tmp_path):
    return write_jsonl(tmp_path / "saved.jsonl", SAVED)


def stored_tree(home):
    return StoredEvaluation.find(home, "b-v1", "mine").prediction("a").tree


def queued(home, query):
    with reading(home) as db:
        return db.rows(query)


def test_score_and_compare(cli, tmp_path, saved):
    labels = write_jsonl(tmp_path / "labels.jsonl", LABELS)
    cli("score", labels, saved, exits=2)
    scored = json.loads(cli("score", labels, saved, *FLAGS, "--json").stdout)
    assert scored["scores"]["normalized"]["f1_pooled"] == 1
    assert "100.0 → 100.0" in cli("compare", labels, saved, saved, *FLAGS).stdout


def test_evaluate(cli, home, saved):
    frozen(home, "b", LABELS)
    cli("evaluate", "b-v1", "mine", "--predictions", saved, *FLAGS)
    assert stored_tree(home) == READ


def test_a_systems_config(home, saved):
    frozen(home, "b", LABELS)
    (home.root / "config.toml").write_text(
        f'[systems.mine]\nkind = "command"\ncommand = ["cat", "{{document}}"]\n{TOML}'
    )
    evaluated(home, "b-v1", "mine", saved)
    assert stored_tree(home) == READ


def test_the_inbox(home):
    frozen(home, "b", LABELS)
    saved = write_jsonl(home.inbox / "b-v1" / "mine" / "saved.jsonl", SAVED)
    saved.with_name("DONE").write_text(TOML)
    landed = read_round(home, *find_markers(home))
    evaluated(home, "b-v1", "mine", saved, reading_options=landed.request.reading_options)
    assert stored_tree(home) == READ


def test_review_add(cli, home, tmp_path, saved):
    cli("review", "add", page_file(tmp_path / "a.png"), "mine", "--predictions", saved, *FLAGS)
    fields = queued(home, "SELECT key, value FROM review_fields")
    assert {field["key"]: [field["value"]] for field in fields} == READ


@pytest.mark.parametrize(("response", "maps"), [RESPONSES[0], RESPONSES[2], RESPONSES[5]])
def test_a_vendors_confidence_and_box_reach_review(cli, home, tmp_path, response, maps):
    saved = write_jsonl(tmp_path / "out" / "a.json", [response]).parent
    flags = [word for pair in maps.items() for word in ("--map", "=".join(pair))]
    cli("review", "add", page_file(tmp_path / "a.png"), "mine", "--predictions", saved, *flags)
    [total] = queued(home, "SELECT base FROM review_fields WHERE key = 'total'")
    assert total["base"] == 87.5
    [document] = queued(home, "SELECT answer FROM review_documents")
    answer = read_answer_record("a", "default", document["answer"])
    assert answer.boxes["total"] == ((0.5, 0.25, 0.75, 0.5), 1)
