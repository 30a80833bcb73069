"""A right answer, damaged in one way, loses its points to that one cause."""

import copy

import pytest

from cord_pipeline import score
from cord_pipeline.scoring.breakdown.causes import CAUSES
from cord_pipeline_tests.scoring.cases import score_one

TEA = {"nm": "Iced Tea", "cnt": "1", "price": "12,000", "sub": {"nm": "Less Sugar"}}
PIE = {"nm": "Apple Pie", "cnt": "2", "price": "30,000"}
LABELS = {"day": "2018-03-05", "menu": [TEA, PIE], "total": {"cash": "50,000"}}


def with_menu(tea=(), pie=(), *more):
    return LABELS | {"menu": [TEA | dict(tea), PIE | dict(pie), *more]}


DAMAGE = [
    ("number_format", 2, with_menu({"price": "Rp 12.000"})),
    ("date_format", 2, LABELS | {"day": "5 March 2018"}),
    ("spacing_case_punctuation", 2, with_menu({"nm": "ICED-TEA"})),
    ("wrong_line_item", 4, with_menu({"price": "30,000"}, {"price": "12,000"})),
    ("item_or_sub_item", 2, with_menu({"sub": None}, {}, {"nm": "Less Sugar"})),
    ("wrong_key", 2, LABELS | {"total": {"card": "50.000"}}),
    ("merged_or_split", 3, with_menu({"nm": "Iced Tea Less Sugar", "sub": None})),
    ("merged_or_split", 3, with_menu({}, {"nm": ["Apple", "Pie"]})),
    ("different_number", 2, with_menu({"price": "120.00"})),
    ("different_number", 2, with_menu({"price": "-12,000"})),
    ("ambiguous_date", 2, LABELS | {"day": "05.03.2018"}),
    ("different_date", 2, LABELS | {"day": "2018-05-03"}),
    ("near_miss", 2, with_menu({"nm": "Iced Tee"})),
    ("different_text", 2, with_menu({"nm": "Coffee"})),
    ("omitted", 3, LABELS | {"menu": TEA}),
    ("extra", 1, LABELS | {"shop": "Kopi"}),
    ("no_answer", 9, "{ this is no tree"),
]


@pytest.mark.parametrize(("cause", "values", "answer"), DAMAGE)
def test_one_kind_of_damage_has_one_cause(cause, values, answer):
    protocol = "normalized" if cause == "wrong_line_item" else "fields"
    result = score_one(LABELS, copy.deepcopy(answer), protocols=protocol)
    assert [(each.cause, each.unmatched) for each in result.causes] == [(cause, values)]


def test_every_cause_has_a_case():
    assert {cause for cause, _, _ in DAMAGE} == CAUSES.keys()


def test_of_two_equal_values_the_one_in_the_wrong_row_is_left_over():
    result = score_one(LABELS, with_menu({"cnt": "2"}))
    wrong = [j for j in result.judgements("d", "fields") if not j.matched]
    assert [(j.side, j.path, j.other_text) for j in wrong] == [
        ("label", "menu[0].cnt", "2"),
        ("prediction", "menu[0].cnt", "1"),
    ]


def test_a_short_value_in_another_row_is_a_coincidence():
    result = score([{"a": {"cnt": "1"}}], [{"b": {"guests": "1"}}], protocols="fields")
    assert {cause.cause for cause in result.causes} == {"omitted", "extra"}
