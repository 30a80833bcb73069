import pytest

from cord_pipeline.model.errors import InputError
from cord_pipeline.store import stored_evaluation
from cord_pipeline.store.database import writing
from cord_pipeline.store.evaluations import reopen
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline_tests.homes import evaluated, frozen


@pytest.fixture
def stored(home, monkeypatch):
    monkeypatch.setattr(stored_evaluation, "_POSITIONS_AT_ONCE", 7)
    version = frozen(home, "b", [{"id": id, "labels": {"t": id}} for id in ("tea", "pie", "jam")])
    answers = [
        {"id": "jam", "err": "timeout", "sec": 9.0},
        {"id": "pie", "prediction": {"t": "bun"}, "cost": 0.25},
        {"id": "tea", "prediction": {"t": "tea"}},
    ]
    evaluated(home, version, "s", answers)
    return StoredEvaluation.find(home, "b-v1", "s")


def test_judgements_come_in_the_documents_order_across_pages(stored):
    assert [(j.id, j.text, j.matched) for j in stored.judgements("fields/1")] == [
        ("tea", "tea", True),
        ("tea", "tea", True),
        ("pie", "pie", False),
        ("pie", "bun", False),
        ("jam", "jam", False),
    ]
    assert [j.text for j in stored.judgements("fields/1", matched=False)] == ["pie", "bun", "jam"]


def test_one_document_is_read_alone(stored):
    assert stored.prediction("pie").tree == {"t": ["bun"]}
    assert [score.score for score in stored.scores("fields/1", "tea")] == [1]
    assert [value.value for value in stored.breakdown("pie")] == ["bun"]


def test_run_facts_say_how_each_document_went(stored):
    assert {facts.id: (facts.status, facts.sec, facts.cost) for facts in stored.run_facts} == {
        "tea": ("answered", None, None),
        "pie": ("answered", None, 0.25),
        "jam": ("failed", 9.0, None),
    }


def test_judgements_that_are_outdated_meanwhile_are_not_read_in_part(home, stored):
    judgements = stored.judgements("fields/1")
    next(judgements)
    with writing(home) as db:
        reopen(db, stored.evaluation)
    with pytest.raises(InputError, match="s@1 got new answers"):
        list(judgements)
