import struct
from collections import defaultdict
from itertools import groupby

import pytest

from cord_pipeline.formats.answers.joining import join
from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.review.field_scores import shown_score
from cord_pipeline.review.queue.rows import score_answer
from cord_pipeline.review.rules.settings import Rules, Sum
from cord_pipeline.scoring.defaults import complete_config
from cord_pipeline.scoring.engine import score_documents
from cord_pipeline.store.review.queue import Answers

SUM = Rules(sums=(Sum("S", "a", "b"),))


def scored(record, rules=None, past=None):
    (prediction,) = read_predictions([{"id": "1", **record}])
    return score_answer(Answers("mine", prediction), past or {}, rules or Rules(), "none")


def first_field(text, confidences, rules=None, **others):
    record = {"prediction": {"a": text, **others}, "confidences": {"a": confidences}}
    return scored(record, rules).fields[0]


def test_the_least_sure_word_sets_the_score_and_is_named():
    field = first_field("Iced Lemon Tea", [0.99, 0.99, 0.60])
    assert (field["score"], field["badge"]) == (60, "error")
    assert field["base_reason"] == "“Tea” was read at 0.6"


def test_a_broken_date_is_an_error_at_full_confidence():
    field = first_field("2018-13-45", [1.0], Rules(formats={"a": "date"}))
    assert (field["score"], field["badge"]) == (65, "error")


@pytest.mark.parametrize(
    ("confidence", "badge"),
    [
        (0.85, "ok"),
        (0.8499, "warning"),
        (0.70, "warning"),
        (0.6999, "error"),
        (struct.unpack("f", struct.pack("f", 0.7))[0], "warning"),
        (0.95 - 0.1, "ok"),
    ],
)
def test_exactly_85_is_ok_and_exactly_70_a_warning(confidence, badge):
    assert first_field("x", [confidence])["badge"] == badge


def test_a_penalty_can_land_exactly_on_a_threshold():
    field = first_field("1", [0.9], SUM, b="2")
    assert (field["score"], field["badge"]) == (70, "warning")


def test_a_rule_that_passes_adds_nothing_and_no_score_is_below_0():
    assert first_field("1", [0.5], SUM, b="1")["score"] == 50
    assert first_field("1", [0.1], SUM, b="2")["score"] == 0


def test_a_shown_score_never_contradicts_its_badge():
    assert [shown_score(score) for score in (84.99, 85.0, 69.5)] == ["84", "85", "69"]


def test_past_accuracy_stands_in_only_where_there_is_no_confidence():
    record = {"prediction": {"a": "x", "b": "y", "c": "z"}, "confidences": {"a": [0.9]}}
    fields = scored(record, past={"a": (1, 10), "b": (7, 10)}).fields
    assert [(f["basis"], f["score"]) for f in fields] == [
        ("words", 90),
        ("key", 70),
        ("system", 40),
    ]
    assert [(f["basis"], f["score"]) for f in scored(record).fields[1:]] == [("none", 100)] * 2


def test_a_text_block_is_scored_by_its_own_words():
    words = [{"text": "Iced", "confidence": 0.5}, {"text": "Tea", "confidence": 0.9}]
    (field,) = scored({"text_blocks": [{"text": "Iced Tea", "words": words}]}).fields
    assert (field["key"], field["score"]) == ("text_block", 50)


def test_a_missing_required_field_gives_its_document_the_score_0():
    columns = scored({"prediction": {"a": "x"}}, Rules(required=("b",))).columns
    assert (columns["score"], columns["errors"]) == (0, 1)
    assert columns["reason"] == "b: Required, but missing"


def errors_in_lowest_fifth(cord, system, folds=5):
    """Each receipt is scored with past accuracy from the other folds. Ties share the places."""
    documents = read_labels(cord / "labels.jsonl")
    answers = join(documents, read_predictions(cord / f"predictions/{system}.jsonl"), system)
    config = complete_config(documents, ScoringConfig())
    judged = [
        {each.path: each for each in judgements if each.side == "prediction"}
        for _, judgements in score_documents(documents, answers, config, ["normalized"])
    ]
    fields = []
    for fold in range(folds):
        seen = defaultdict(list)
        for place, judgements in enumerate(judged):
            for each in judgements.values() if place % folds != fold else ():
                seen[each.key].append(each.matched)
        past = {key: (sum(matched), len(matched)) for key, matched in seen.items()}
        for answer, judgements in list(zip(answers, judged, strict=True))[fold::folds]:
            for field in score_answer(Answers(system, answer), past, Rules(), "cord").fields:
                if judgement := judgements.get(field["path"]):  # none under an ignored key
                    fields.append((field["score"], not judgement.matched))
    room, held = len(fields) / 5, 0
    for _, tied in groupby(sorted(fields), lambda field: field[0]):
        wrong = [is_wrong for _, is_wrong in tied]
        taken = min(room, len(wrong))
        held, room = held + sum(wrong) * taken / len(wrong), room - taken
    errors = sum(is_wrong for _, is_wrong in fields)
    print(f"{system}: {held / errors:.1%} of {errors} errors in {len(fields)} fields")
    return held / errors


@pytest.mark.parametrize(("system", "least"), [("qwen", 0.45), ("donut", 0.2)])
def test_the_lowest_scored_fifth_holds_more_than_its_share_of_the_errors(cord, system, least):
    assert errors_in_lowest_fifth(cord, system) >= least
