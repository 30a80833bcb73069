import pytest
from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.model.predictions import Region, Word
from cord_pipeline.model.tree import plain_tree
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.tokens.fields import find_entities, merge_tags, standard_tag

MENU = ("menu[].nm", "menu[].cnt", "menu[].price", "menu[].sub[].nm", "total.sum")


def merge(*lines, keys=MENU):
    """Each line is printed below the last, as `text/TAG text/TAG`."""
    words, tags = [], []
    for row, line in enumerate(lines):
        for column, (text, tag) in enumerate(part.split("/") for part in line.split()):
            words.append(Word(text, None, (column * 10, row * 10, column * 10 + 8, row * 10 + 8)))
            tags.append(tag)
    return plain_tree(merge_tags(Task("1", None, keys=keys), words, tags).tree)


def tags_of(names):
    return st.lists(st.sampled_from(["O", *(f"{p}-{n}" for p in "BIES" for n in names)]))


def test_a_field_keeps_its_words_confidences_and_their_box():
    words = [
        Word("Item", 0.5, (0, 0, 8, 8), 1),
        Word("Green", 0.9, (10, 1, 18, 8), 1),
        Word("tea", 0.7, (20, 0, 28, 9), 1),
    ]
    answer = merge_tags(Task("7", None, "xml", keys=MENU), words, ["O", "B-menu.nm", "I-menu.nm"])
    assert answer.key == ("xml", "7")
    assert answer.tree == {"menu": [{"nm": ["Green tea"]}]}
    assert answer.confidences == {"menu[0].nm": (0.9, 0.7)}
    assert answer.boxes == {"menu[0].nm": Region((10, 0, 28, 9), 1)}
    assert (answer.words, answer.tags) == (tuple(words), ("O", "B-menu.nm", "I-menu.nm"))


def test_a_field_across_pages_has_the_box_of_its_first():
    words = [Word("a", 1, (0, 90, 8, 98), 0), Word("b", 1, (0, 0, 8, 8), 1)]
    answer = merge_tags(Task("1", None), words, ["B-x", "I-x"])
    assert answer.boxes == {"x": Region((0, 90, 8, 98), 0)}


def test_bioes_ends_a_field_and_a_stray_inside_tag_begins_one():
    assert merge("a/B-x b/E-x c/S-x -/O d/I-x e/I-y") == {"x": ["a b", "c", "d"], "y": "e"}


def test_a_repeated_key_opens_the_next_row():
    assert merge("Tea/B-menu.nm 1/B-menu.price Pie/B-menu.nm 2/B-menu.price") == {
        "menu": [{"nm": "Tea", "price": "1"}, {"nm": "Pie", "price": "2"}]
    }


def test_a_value_stays_with_its_printed_line_when_the_row_above_lacks_its_key():
    assert merge("Tea/B-menu.nm", "3/B-menu.cnt Pie/B-menu.nm") == {
        "menu": [{"nm": "Tea"}, {"cnt": "3", "nm": "Pie"}]
    }


def test_a_row_may_take_two_printed_lines():
    assert merge("Tea/B-menu.nm", "3/B-menu.cnt 9/B-menu.price", "Pie/B-menu.nm") == {
        "menu": [{"nm": "Tea", "cnt": "3", "price": "9"}, {"nm": "Pie"}]
    }


def test_sub_items_repeat_inside_their_row():
    assert merge("Tea/B-menu.nm", "ice/B-menu.sub.nm", "lime/B-menu.sub.nm", "Pie/B-menu.nm") == {
        "menu": [{"nm": "Tea", "sub": [{"nm": "ice"}, {"nm": "lime"}]}, {"nm": "Pie"}]
    }


def test_a_line_that_repeats_a_sub_item_and_its_item_opens_one_row():
    line = "ice/B-menu.sub.nm Tea/B-menu.nm"
    assert merge(line, line) == {"menu": [{"sub": {"nm": "ice"}, "nm": "Tea"}] * 2}


def test_an_object_that_never_repeats_lists_its_values():
    assert merge("1/B-total.sum", "2/B-total.sum") == {"total": {"sum": ["1", "2"]}}


def test_tags_take_the_benchmarks_spelling_unless_it_has_two():
    assert merge("ice/B-MENU.SUB_NM") == {"menu": {"sub": {"nm": "ice"}}}
    assert merge("1/B-a_b 2/B-a.b", keys=("a_b", "a.b")) == {"a_b": "1", "a": {"b": "2"}}


def test_other_schemes_are_renamed_to_bioes():
    names = ["O", "B-a", "L-a", "U-a", "total", "due-date"]
    assert [*map(standard_tag, names)] == ["O", "B-a", "E-a", "S-a", "I-total", "I-due-date"]


@given(tags_of("ab"))
def test_entities_are_those_of_seqeval(tags):
    peer = pytest.importorskip("seqeval.metrics.sequence_labeling")
    expected = [(name, start, last + 1) for name, start, last in peer.get_entities(tags)]
    assert list(find_entities(tags)) == expected


@given(tags_of(["menu", "menu.nm", "menu.price", "menu.sub", "menu.sub.nm", "total.sum", "x"]))
def test_every_tagged_word_is_in_one_value_with_its_own_confidence(tags):
    words = [
        Word(str(n), n / 1000, (n % 3, n // 3 * 9, n % 3 + 1, n // 3 * 9 + 8))
        for n in range(len(tags))
    ]
    answer = merge_tags(Task("1", None, keys=MENU), words, tags)
    found = []
    for value in answer.values():
        numbers = [int(text) for text in value.text.split()]
        assert answer.confidences[value.path] == tuple(number / 1000 for number in numbers)
        assert {tags[number][2:] for number in numbers} == {value.key}
        found += numbers
    assert sorted(found) == [number for number, tag in enumerate(tags) if tag != "O"]
    assert "{}" not in repr(answer.tree.values())
