import pytest

from cord_pipeline.comparison.disputes.settling import settle
from cord_pipeline_tests.comparison.disputes.pools import pool_of, ruled, side_of

TEA, PIE = (
    {"name": "Tea", "count": "1", "price": "3.50"},
    {"name": "Pie", "count": "1", "price": "9"},
)


def ruling(baseline, candidate, winner, right_value=None):
    (dispute,) = pool_of([baseline], [candidate]).disputes()
    return ruled(dispute, winner, right_value)


def winners(baseline, candidate, *rulings):
    pool = pool_of([baseline], [candidate])
    names = ("candidate", "baseline", "both", "neither", "skip")
    return {
        pool.by_id[name].question.key: next(
            w for w in names if side_of(pool.by_id[name], w) == choice
        )
        for name, choice in settle(pool, rulings).items()
    }


def total(text):
    return {"total": text}


def test_a_ruling_settles_the_same_question_whichever_round_says_what_and_however_written():
    made = ruling(total("5.00"), total("6.00"), "candidate")
    assert winners(total("6.00"), total("5.00"), made) == {"total": "baseline"}
    assert winners(total("5"), total(6), made) == {"total": "candidate"}


def test_a_new_value_is_asked_about():
    made = ruling(total("$5"), total("$6"), "candidate")
    assert winners(total("$6"), total("$7"), made) == {}
    assert winners(total("$5"), total("€6"), made) == {}


def test_the_right_value_of_neither_settles_the_round_that_finds_it():
    made = ruling(total("5"), total("6"), "neither", "7")
    assert winners(total("6"), total("7"), made) == {"total": "candidate"}


def test_a_ruling_follows_its_row_when_rows_move_and_other_cells_change():
    made = ruling({"i": [TEA, PIE]}, {"i": [TEA | {"price": "4"}, PIE]}, "baseline")
    later = {"i": [PIE, TEA | {"price": "4", "count": "2"}]}
    assert winners(later, {"i": [TEA, PIE]}, made) == {"i.price": "candidate"}


def test_a_ruling_does_not_pass_to_another_row_with_the_same_two_values():
    rows = [TEA, PIE | {"price": "3.50"}]
    made = ruling({"i": rows}, {"i": [TEA | {"price": "4"}, rows[1]]}, "baseline")
    assert winners({"i": rows}, {"i": [TEA, PIE | {"price": "4"}]}, made) == {}


@pytest.mark.parametrize("item", [TEA, "tea"])
def test_that_something_is_there_once_does_not_settle_that_it_is_there_twice(item):
    made = ruling({"k": "x"}, {"k": "x", "i": [item]}, "candidate")
    assert winners({"k": "x", "i": [item]}, {"k": "x", "i": [item, item]}, made) == {}


def test_the_later_ruling_holds_but_a_skip_replaces_none():
    first, second, third = (
        ruling(total("5"), total("6"), winner) for winner in ("baseline", "candidate", "skip")
    )
    assert winners(total("5"), total("6"), first, second, third) == {"total": "candidate"}
