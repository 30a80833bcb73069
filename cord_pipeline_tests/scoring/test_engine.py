import pytest

from cord_pipeline import InputError, score
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.scoring.engine import count_documents, score_documents
from cord_pipeline_tests.scoring.cases import KEYED, pair

LABELS = [{"a": "x"}, {"a": "y"}]


def values(result):
    return {name: total.value for name, total in result.totals.items()}


def test_a_failed_document_scores_as_empty_under_every_protocol():
    result = score(LABELS, [{"id": 0, "prediction": {"a": "x"}}, {"id": 1, "err": "timeout"}])
    assert [s.score for s in result.documents if s.id == "1"] == [0] * 6
    assert result.summary.statuses == {"answered": 1, "empty": 0, "failed": 1, "missing": 0}


def test_a_system_whose_every_answer_failed_gets_no_score():
    with pytest.raises(InputError, match="Every answer is a failure"):
        score(LABELS, [{"id": n, "err": "timeout"} for n in range(2)])


def test_crashing_on_a_blank_document_earns_nothing_under_anls():
    answers = [{"id": 0, "prediction": {}}, {"id": 1, "err": "timeout"}]
    result = score([{}, {}, {}], answers, protocols="anls")
    assert [each.score for each in result.documents] == [1, 0, 0]


def test_protocols_that_need_keys_do_not_apply_to_a_system_without_any():
    result = score(LABELS, [{"id": 0, "cells": ["x"]}, {"id": 1, "err": "timeout"}])
    assert values(result) == {"containment": 0.5}
    assert result.to_dict()["not_applicable"] == [*KEYED, "entities"]
    assert result.headline == 0.5


def test_an_empty_tree_beside_text_blocks_gives_a_system_no_keys():
    answers = [{"id": 0, "prediction": {}, "text_blocks": ["x"]}, {"id": 1, "prediction": {}}]
    assert values(score(LABELS, answers)) == {"containment": 0.5}


def test_a_tagger_that_finds_no_entity_scores_0():
    result = score([{"id": 0, "tags": ["B-nm"]}], [{"id": 0, "tags": ["O"]}])
    assert values(result) == {"entities": 0}


def test_one_keyed_answer_makes_the_system_keyed():
    result = score(LABELS, [{"id": 0, "cells": ["x"]}, {"id": 1, "prediction": {"a": "y"}}])
    assert values(result)["fields"] == pytest.approx(2 / 3)


def test_judging_gives_the_same_counts_as_counting():
    document, prediction = pair({"a": "x", "b": "y"}, {"a": "x"})
    arguments = ([document], [prediction], ScoringConfig())
    judged = list(score_documents(*arguments))
    assert [counts for counts, _ in judged] == list(count_documents(*arguments))
    assert [len(judgements) for _, judgements in judged] == [3, 3, 0, 3, 0, 3]
