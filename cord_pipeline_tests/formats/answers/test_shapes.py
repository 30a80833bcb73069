import pytest

from cord_pipeline.formats.answers.answer_reader import read_answer
from cord_pipeline.model.predictions import Block, Prediction, Region, Word
from cord_pipeline.model.tree import plain_tree


def read(answer):
    return read_answer("1", "default", answer)


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1}',
        '\ufeff[{"a": "1"}]',
        '"{\\"a\\": 1}"',
        'Sure! Here\'s the {result}:\n```json\n{"a": 1}\n```\nAnything else?',
        '```json\n{"a": 1}',
        'The answer is {"a": 1}. Done :}',
        '<think>Perhaps {"a": 22222}, or {"b</think>\n{"a": 1}',
        '{"prediction": {"a": 1}}',
    ],
)
def test_json_is_found_in_model_text_without_a_repair(text):
    assert read(text) == Prediction("1", tree={"a": ["1"]})


@pytest.mark.parametrize(
    ("text", "tree", "repair"),
    [
        ('{"a": ["x,]", "y",],}', {"a": ["x,]", "y"]}, "dropped trailing comma"),
        ("{'a': \"it's\", 'b': None}", {"a": "it's"}, "read Python literal"),
        ("{'a': 'x\\xa0\\'\"'}", {"a": "x\xa0'\""}, "read Python literal"),
        ('{"a": "http://x" // it\'s a link\n}', {"a": "http://x"}, "dropped comment"),
        ('{a: "1"}', {"a": "1"}, "quoted key"),
        ('{"a": 1} or {"a": 22}', {"a": "22"}, "took the final of several JSON objects"),
    ],
)
def test_a_slip_with_one_reading_is_repaired_and_named(text, tree, repair):
    answer = read(text)
    assert (plain_tree(answer.tree), answer.repairs) == (tree, (repair,))


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("I cannot read this receipt.", "no JSON object and no tags: 'I cannot"),
        ('{"menu": [{"nm": "Tea"}, {"nm": "Pi', "cut off"),
        ('<think>The total is {"a": 1}', "cut off inside its <think>"),
        ('{"price": 60,000}', "not valid at column 14"),
        ("[" * 100_000, "nesting"),
        ("<s_a>" * 100, "nesting"),
        (42, "has no key"),
        (object(), "type object"),
        ({"prediction": {"a": "1"}, "err": "timed out"}, "timed out"),
        ({"prediction": {"a": "1"}, "confidences": {"a": 95}}, "from 0 to 1"),
        ({"cells": [{"value": "x"}]}, "no 'text'"),
        (Prediction("9", tree={"a": ["1"]}, err=""), "failed"),
    ],
    ids=lambda held: str(held)[:20] if isinstance(held, str) else "",
)
def test_a_broken_answer_is_a_failure_that_says_why_and_holds_no_values(answer, reason):
    prediction = read(answer)
    assert reason in prediction.err
    assert (prediction.status, prediction.values()) == ("failed", [])


@pytest.mark.parametrize("answer", [None, "", " \n", "{}", "null", [], {"prediction": None}])
def test_nothing_is_an_empty_answer_and_no_failure(answer):
    assert read(answer).status == "empty"


def test_a_tree_may_have_fields_named_like_a_records_keys():
    tree = {"id": "INV-1", "tags": "paid", "total": "1"}
    assert plain_tree(read(tree).tree) == tree


def test_confidences_and_boxes_follow_their_values_to_the_canonical_paths():
    answer = read(
        {
            "prediction": {
                "menu": [{"nm": ""}, {"menu.nm": "Tea"}, {"nm": ["A", None, "B"]}],
                "total": {"total_price": "9", "cash": "10"},
            },
            "confidences": {
                "menu[0].nm": [0.1],
                "menu[1].nm": [0.2, 0.3],
                "menu[2].nm[2]": 0.4,
                "total.total_price": 0.5,
                "total[0].cash": 0.6,
            },
            "boxes": {
                "menu[1].menu.nm": [1, 2, 3, 4],
                "total.cash": {"box": [5, 6, 7, 8], "page": 1},
            },
        }
    )
    assert answer.confidences == {
        "menu[0].nm": (0.2, 0.3),
        "menu[1].nm[1]": (0.4,),
        "total[0].total_price": (0.5,),
        "total[0].cash": (0.6,),
    }
    assert answer.boxes == {
        "menu[0].nm": Region((1, 2, 3, 4)),
        "total[0].cash": Region((5, 6, 7, 8), 1),
    }
    assert answer.repairs == ()


def test_confidences_may_be_nested_as_the_tree_is():
    answer = read({"prediction": "<s_t><s_a>1</s_a></s_t>", "confidences": {"t": {"a": 0.5}}})
    assert answer.confidences == {"t[0].a": (0.5,)}


def test_a_confidence_for_no_value_is_counted_as_dropped():
    answer = read({"prediction": {"a": "1"}, "confidences": {"b": 0.5}})
    assert answer.repairs == ("dropped confidences that name no value",)


def test_blocks_are_texts_or_objects():
    corners = [[1, 2], [9, 2], [9, 5], [1, 5]]
    cell = {"text": " Qty ", "box": corners, "row": 0, "header": True, "words": ["Qty"]}
    answer = read({"cells": [cell, " "], "text_blocks": ["Thanks", 12]})
    assert answer.cells == (Block("Qty", (1, 2, 9, 5), row=0, header=True, words=(Word("Qty"),)),)
    assert (answer.text_blocks, answer.tree) == ((Block("Thanks"), Block("12")), None)
