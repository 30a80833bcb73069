import pytest

from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.predictions import Prediction, Region, Word
from cord_pipeline.web.judging.locating import locate
from cord_pipeline_tests.comparison.disputes.pools import pool_of

NAME, PRICE, OTHER_PRICE = (0, 10, 30, 20), (50, 10, 80, 20), (50, 30, 80, 40)
BOXES = {"items[0].name": Region(NAME), "items[0].price": Region(PRICE)}
WORDS = [
    Word("Green", box=(0, 10, 18, 20)),
    Word("TEA", box=(20, 10, 30, 20)),
    Word("13,50", box=PRICE),
    Word("Pie", box=(0, 30, 30, 40)),
    Word("13,50", box=OTHER_PRICE),
]


def places(prices, boxes=({}, {}), words=()):
    pie = {"name": "Pie", "price": "13.50"}
    trees = [{"items": [{"name": "Green tea", "price": price}, pie]} for price in prices]
    (dispute,) = pool_of(trees[:1], trees[1:]).disputes()
    answers = [
        Prediction("0", tree=read_tree(tree), boxes=boxed)
        for tree, boxed in zip(trees, boxes, strict=True)
    ]
    return [region.box for region in locate(dispute, answers, words)]


def test_of_two_places_that_spell_a_value_that_on_its_rows_line_is_taken():
    assert places(("13.50", "18.50"), words=WORDS) == [PRICE]


def test_a_value_that_the_words_lack_is_shown_by_its_row():
    assert places(("7.50", "8.50"), words=WORDS) == [NAME]
    assert places(("7.50", "8.50")) == []


def test_two_readings_of_one_print_take_its_box_from_either_round():
    assert places(("13.50", "18.50"), ({}, BOXES)) == [PRICE]


@pytest.mark.parametrize("other", [None, "999"])
def test_where_one_round_alone_has_boxes_they_do_not_point_at_its_value(other):
    as_given = places(("13.50", other), (BOXES, {}))
    assert as_given == places((other, "13.50"), (BOXES, {})) == [NAME]
