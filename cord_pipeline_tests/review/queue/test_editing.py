import unicodedata

import pytest

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import plain_tree
from cord_pipeline.review.fields import fields_tree
from cord_pipeline.review.finished import finished_documents
from cord_pipeline.review.queue.editing import Outdated, Wish, apply_wish
from cord_pipeline_tests.review.queues import RECEIPT, act, queued, review_of

TEA, PIE = RECEIPT["menu"]


@pytest.fixture(autouse=True)
def receipt(home):
    queued(home, [{"id": "r", "prediction": RECEIPT}])


def tree_of(review):
    return plain_tree(fields_tree(review.fields()))


def test_a_finished_document_ties_each_corrected_field_to_its_prediction(home):
    act(home, 1, "edit", 2, text=unicodedata.normalize("NFD", " 파이 "))
    act(home, 1, "delete", 0, 1)
    act(home, 1, "add", 2, values={"menu.cnt": "1"})
    assert list(finished_documents(home)) == []
    act(home, 1, "finish")
    (finished,) = finished_documents(home)
    assert plain_tree(finished.tree)["menu"] == {"nm": "파이", "price": "2,000", "cnt": "1"}
    assert [(f.path, f.outcome) for f in finished.fields] == [
        ("menu[0].nm", "deleted"),
        ("menu[0].price", "deleted"),
        ("menu[1].nm", "edited"),
        ("menu[1].price", "kept"),
        (None, "added"),
        ("total[0].total_price", "kept"),
    ]
    assert plain_tree(finished.document.prediction.tree) == RECEIPT
    assert finished.document.file.is_relative_to(home.review_documents)


def test_a_new_line_item_follows_the_chosen_one_and_one_undo_removes_it(home):
    values = {"menu.nm": "Jam", "menu.cnt": " ", "menu.price": "5", "menu.sub.nm": "Lid"}
    review = act(home, 1, "add", 0, values=values, new_line_item=True)
    assert tree_of(review)["menu"] == [TEA, {"nm": "Jam", "price": "5", "sub": {"nm": "Lid"}}, PIE]
    assert tree_of(act(home, 1, "undo")) == RECEIPT
    assert [each.action for each in review_of(home, 1).acts] == ["add", "undo"]


def test_a_second_name_for_a_sub_item_begins_another(home):
    for name in ("Ice", "Lemon"):
        review = act(home, 1, "add", 0, values={"menu.sub.nm": name})
    assert tree_of(review)["menu"] == [{**TEA, "sub": [{"nm": "Ice"}, {"nm": "Lemon"}]}, PIE]


def test_a_field_of_another_group_joins_that_group(home):
    review = act(home, 1, "add", 0, values={"total.cashprice": "5", "shop": "A"})
    total = {"total_price": "3,000", "cashprice": "5"}
    assert tree_of(review) == {**RECEIPT, "total": total, "shop": "A"}


def test_undo_goes_back_step_by_step_and_then_has_nothing_left(home):
    act(home, 1, "edit", 0, text="A")
    act(home, 1, "edit", 0, text="B")
    assert [act(home, 1, "undo").fields()[0].text for _ in range(2)] == ["A", "Tea"]
    with pytest.raises(InputError, match="nothing to undo"):
        act(home, 1, "undo")


def test_the_second_of_two_editors_saves_nothing_and_learns_of_the_first(home):
    apply_wish(home, 1, Wish("edit", "Ann", 0, (0,), "A"))
    with pytest.raises(Outdated) as refusal:
        apply_wish(home, 1, Wish("edit", "Bo", 0, (0,), "B"))
    assert refusal.value.review.acts[-1].reviewer == "Ann"
    assert review_of(home, 1).fields()[0].text == "A"


def test_a_finished_document_changes_only_once_it_is_reopened(home):
    act(home, 1, "finish")
    with pytest.raises(InputError, match="Reopen"):
        act(home, 1, "delete", 0)
    act(home, 1, "undo")
    assert review_of(home, 1).document.state == "started"


def test_a_wish_that_makes_no_sense_is_refused_and_stores_nothing(home):
    for action, fields, more in [
        ("edit", [99], {"text": "x"}),
        ("delete", [], {}),
        ("add", [], {"values": {"a": " "}}),
        ("add", [], {"values": {"menu.": "x"}}),
        ("edit", [0], {"text": "\ud800"}),
    ]:
        with pytest.raises(InputError):
            apply_wish(home, 1, Wish(action, "Ann", 0, tuple(fields), **more))
    assert review_of(home, 1).acts == []
