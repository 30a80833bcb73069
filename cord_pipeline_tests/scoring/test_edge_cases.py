"""Cases that have each gone wrong in a public tool."""

import pytest

from cord_pipeline import score
from cord_pipeline_tests.scoring.cases import KEYED, figure, score_one


def menu(*items):
    return {"m": [{"nm": name, "cnt": count} for name, count in items]}


ORDER = menu(("tea", 1), ("pie", 2))


@pytest.mark.parametrize(
    ("labels", "answer", "protocol", "expected"),
    [
        ({"a": "1", "b": "2"}, {"a": "1"}, "fields", 2 / 3),
        ({"t": "tea"}, {"t": "tee"}, "tree", 0.75),
        ({"m": [{"a": "x"}]}, {"m": [{"a": "x"}, "junk"]}, "fields", 2 / 3),
        ({"m": {"nm": "A"}}, {"m": {"nm": "A", "bogus": "x"}}, "rows", 2 / 3),
        (ORDER, menu(("tea", 2), ("pie", 1)), "fields", 1),
        (ORDER, menu(("tea", 2), ("pie", 1)), "rows", 0.5),
        (ORDER, menu(("pie", 2), ("tea", 1)), "rows", 1),
        ({"t": "abcd"}, {"t": "axyz"}, "anls", 0),
        ({"t": "abcd"}, {"t": "abyz"}, "anls", 0.5),
    ],
)
def test_the_case_has_its_right_score(labels, answer, protocol, expected):
    assert figure(protocol, labels, answer) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("labels", "answer"),
    [
        ({"m": {"a": "x"}}, {"m": [{"a": "x"}, {}], "b": None}),
        ({"a": "0"}, {"a": 0}),
        ({"nm": "A\nB", "sub": {"nm": "C"}}, "<s_nm>A\nB</s_nm><s_sub><s_nm>C</s_nm></s_sub>"),
    ],
)
def test_another_spelling_of_the_same_tree_scores_1_under_every_protocol(labels, answer):
    totals = score_one(labels, answer).totals
    assert {name: t.value for name, t in totals.items()} == dict.fromkeys(
        ("containment", *KEYED), 1
    )


@pytest.mark.parametrize("protocol", ["containment", "fields", "rows", "normalized"])
def test_a_second_text_is_one_match_and_one_extra(protocol):
    judgements = score_one({"nm": "A"}, {"nm": ["A", "B"]}).judgements("d", protocol)
    assert [(j.side, j.text, j.matched) for j in judgements] == [
        ("label", "A", True),
        ("prediction", "A", True),
        ("prediction", "B", False),
    ]


def test_nothing_against_nothing_is_1_under_anls_and_otherwise_undefined():
    result = score_one({}, {})
    scores = result.to_dict()["scores"]
    assert scores.pop("anls") == {"score_macro": 1}
    assert scores["normalized"].pop("exact_documents") == 1
    assert len(scores) == 5
    assert {value for figures in scores.values() for value in figures.values()} == {None}
    assert result.causes == result.keys == result.summary.warnings == ()


def test_five_documents_with_two_answers_are_five_scored_and_three_missing():
    result = score({n: {"a": "x"} for n in range(5)}, {1: {"a": "x"}, 3: {"a": "x"}})
    assert result.summary.documents == 5
    assert result.summary.statuses["missing"] == 3
    assert result.totals["tree"].value == pytest.approx(2 / 5)
    assert result.totals["fields"].value == pytest.approx(4 / 7)
