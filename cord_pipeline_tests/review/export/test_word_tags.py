from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.model.predictions import Block, Prediction, Word
from cord_pipeline.model.tree import listed_tree
from cord_pipeline.review.export.word_tags import tag_words
from cord_pipeline.review.fields import Field, predicted_fields
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.tokens.fields import merge_tags

TASK = Task("a", "default", None, ("menu[].nm", "menu[].price", "total"))


def printed(*lines):
    return tuple(
        Word(text, 0.9, (50 * column, 20 * row, 50 * column + 40, 20 * row + 15))
        for row, line in enumerate(lines)
        for column, text in enumerate(line.split())
    )


def corrected(prediction, edits=(), added=()):
    fields = [
        replace(each, text=dict(edits).get(each.path, each.text))
        for each in predicted_fields(prediction)
    ]
    return tag_words(prediction, [*fields, *(Field(99, *each) for each in added)])


def test_a_misread_word_keeps_its_tag_and_a_deleted_value_loses_it():
    words = printed("Iced Tea 1,O00", "Thanks")
    answer = merge_tags(TASK, words, ["B-menu.nm", "I-menu.nm", "B-menu.price", "B-total"])
    tags, unplaced = corrected(answer, {"menu[0].price": "1,000", "total": None})
    assert (tags, unplaced) == (["B-menu.nm", "I-menu.nm", "B-menu.price", "O"], [])


def test_an_edit_moves_the_tag_to_the_words_that_spell_the_new_value():
    words = printed("Iced Tea", "Cash 5,000", "Total 3,000")
    answer = merge_tags(TASK, words, ["O", "B-menu.nm", "O", "B-total", "O", "O"])
    tags, _ = corrected(answer, {"menu[0].nm": "Iced Tea", "total": "3,000"})
    assert tags == ["B-menu.nm", "I-menu.nm", "O", "O", "O", "B-total"]


def test_an_added_value_that_is_printed_twice_goes_beside_its_line_item():
    words = printed("Subtotal 2,000", "Pie 2,000")
    answer = merge_tags(TASK, words, ["O", "O", "B-menu.nm", "O"])
    tags, _ = corrected(answer, added=[((("menu", 0),), "price", "2,000")])
    assert tags == ["O", "O", "B-menu.nm", "B-menu.price"]


def test_a_value_is_unplaced_where_it_is_absent_part_of_a_word_or_ambiguous():
    answer = Prediction("a", tree={}, words=printed("Cash 2,000", "Total 2,000"))
    for text in ("7,000", "000", "2,000"):
        tags, unplaced = corrected(answer, added=[((), "total", text)])
        assert (set(tags), [each.text for each in unplaced]) == ({"O"}, [text])


def test_equal_values_of_one_line_item_are_not_told_apart_by_the_order_of_their_keys():
    item = {"nm": "Pie", "price": "2,000", "unitprice": "2,000"}
    words = printed("Pie 2,000", "x1 2,000")
    tags, unplaced = corrected(Prediction("a", tree=listed_tree({"menu": item}), words=words))
    assert tags == ["B-menu.nm", "O", "O", "O"]
    assert [each.name for each in unplaced] == ["price", "unitprice"]


def test_a_value_that_one_key_holds_as_often_as_the_page_takes_each_place():
    menu = [{"nm": "Tea", "cnt": "1"}, {"nm": "Tea", "cnt": "1"}]
    answer = Prediction("a", tree=listed_tree({"menu": menu}), words=printed("Tea 1", "Tea 1"))
    assert corrected(answer) == (["B-menu.nm", "B-menu.cnt"] * 2, [])
    once_more = replace(answer, words=printed("Tea", "Tea", "Tea"))
    assert corrected(once_more).tags == ["O"] * 3


def test_the_words_of_cells_serve_and_spacing_and_case_do_not_matter():
    cell = Block("아이스 TEA", words=printed("아이스 TEA"))
    answer = Prediction("a", tree=listed_tree({"nm": "아이스tea"}), cells=(cell,))
    assert corrected(answer).tags == ["B-nm", "I-nm"]


@given(
    st.lists(
        st.tuples(st.sampled_from("12a"), st.sampled_from(["", "menu.nm", "total"]), st.booleans()),
        max_size=12,
    ),
    st.booleans(),
)
def test_an_answer_that_nobody_changed_gets_its_own_tags_back(spec, has_boxes):
    words = printed(" ".join(text for text, _, _ in spec))
    words = words if has_boxes else [word._replace(box=None) for word in words]
    tags = []
    for _, key, goes_on in spec:
        inside = goes_on and tags and tags[-1][2:] == key
        tags.append(f"{'I' if inside else 'B'}-{key}" if key else "O")
    assert corrected(merge_tags(TASK, words, tags)) == (tags, [])
