import json
from statistics import mean

import pytest

from cord_pipeline.demo.answers import write_answers
from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import tree_values
from cord_pipeline_tests.conftest import write_jsonl


@pytest.fixture
def answers(labels_path, tmp_path):
    return lambda damage: read_predictions(
        write_answers(labels_path, tmp_path / "answers.jsonl", damage=damage, seed=5)
    )


def lost(receipts, answers):
    return {
        (receipt.id, value)
        for receipt, answer in zip(receipts, answers, strict=True)
        for value in set(tree_values(receipt.labels)) - set(answer.values())
    }


def test_no_damage_gives_the_labels(receipts, answers):
    assert [answer.tree for answer in answers(0)] == [receipt.labels for receipt in receipts]


def test_damage_is_the_share_of_values_lost_and_more_keeps_the_mistakes_of_less(receipts, answers):
    values = sum(len(tree_values(receipt.labels)) for receipt in receipts)
    few, many = lost(receipts, answers(0.1)), lost(receipts, answers(0.4))
    assert few < many
    assert len(many) / values == pytest.approx(0.4, abs=0.1)


def test_each_field_has_its_box_and_a_confidence_a_word(labels_path, answers):
    boxes = json.loads(labels_path.with_name("boxes.json").read_text())
    for answer in answers(0.3):
        for value in answer.values():
            assert len(answer.confidences[value.path]) == len(value.text.split())
            assert list(answer.boxes[value.path].box) == boxes[answer.id][value.path]


def test_mistakes_are_less_confident(answers):
    def confidence(damage):
        return mean(min(each) for answer in answers(damage) for each in answer.confidences.values())

    assert confidence(1) < 0.85 < confidence(0)


def test_other_labels_get_no_boxes_and_paths_follow_what_is_left_out(tmp_path):
    labels = write_jsonl(
        tmp_path / "l.jsonl", [{"id": 1, "labels": {"m": [{"a": "차"}, {"a": "12"}] * 9}}]
    )
    (answer,) = read_predictions(write_answers(labels, tmp_path / "a.jsonl", damage=1, seed=0))
    assert 0 < len(answer.values()) <= 9
    assert set(answer.confidences) == {value.path for value in answer.values()}
    assert not answer.boxes


def test_damage_must_be_a_share(answers):
    with pytest.raises(InputError, match="from 0 to 1"):
        answers(15)
