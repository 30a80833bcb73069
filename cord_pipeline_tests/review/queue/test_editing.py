import unicodedata
from uuid import uuid4

import pytest

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import plain_tree
from cord_pipeline.review.correction_rate import store_correction_rates
from cord_pipeline.review.fields import fields_tree
from cord_pipeline.review.finished import finished_documents
from cord_pipeline.review.queue.editing import EditRequest, FieldEdit, apply_edit
from cord_pipeline.review.rules.settings import Rules
from cord_pipeline.store.database import writing
from cord_pipeline.store.review.changes import ConflictError
from cord_pipeline.store.tables import now
from cord_pipeline_tests.review.queues import RECEIPT, act, queued, review_of

TEA, PIE = RECEIPT["menu"]


@pytest.fixture(autouse=True)
def receipt(home):
    queued(home, [{"id": "r", "prediction": RECEIPT}])


def save(home, action, *fields, **more):
    with writing(home) as db:
        apply_edit(db, 1, str(uuid4()), EditRequest(action, "Bo", fields, **more), Rules())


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
    assert [each.action for each in review_of(home, 1).corrections] == ["add", "undo"]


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


def test_undo_passes_over_anothers_steps_and_leaves_their_text(home):
    act(home, 1, "edit", 0, text="A")
    act(home, 1, "add", values={"shop": "Ann's"})
    act(home, 1, "edit", 5, text="Bo's", reviewer="Bo")
    review = act(home, 1, "edit", 2, text="B", reviewer="Bo")
    with pytest.raises(InputError, match="only your own"):
        act(home, 1, "undo", undoes=review.corrections[-1].id)
    act(home, 1, "undo")
    expected = {**RECEIPT, "menu": [TEA, {**PIE, "nm": "B"}], "shop": "Bo's"}
    assert tree_of(act(home, 1, "undo")) == expected


def test_an_undo_of_format_1_takes_back_the_last_step_that_stood_whoever_made_it(home):
    steps = [("edit", 0, "A"), ("edit", 0, "B"), ("delete", 2, None), *[("undo", None, None)] * 2]
    rows = [
        {"action": action, "field": field, "value": value, "revision": n, "reviewer": f"R{n}"}
        for n, (action, field, value) in enumerate(steps, 1)
    ]
    with writing(home) as db:
        shared = {"document": 1, "position": 0, "made_at": now()}
        db.insert("corrections", [row | shared for row in rows])
    assert tree_of(review_of(home, 1))["menu"] == [TEA | {"nm": "A"}, PIE]
    assert tree_of(act(home, 1, "undo", reviewer="R1")) == RECEIPT


def test_a_field_added_later_joins_no_line_item_that_was_undone(home):
    act(home, 1, "add", 2, values={"menu.nm": "Jam"}, new_line_item=True)
    act(home, 1, "undo")
    assert tree_of(act(home, 1, "add", values={"menu.cnt": "1"}))["menu"] == [
        TEA,
        PIE | {"cnt": "1"},
    ]


def test_only_a_field_that_changed_unseen_conflicts(home):
    act(home, 1, "edit", 0, text="A")
    save(home, "edit", FieldEdit("2", text="Tart", seen="Pie"))
    with pytest.raises(ConflictError) as conflict:
        save(home, "delete", FieldEdit("0", seen="Tea"), FieldEdit("1", seen="1,000"))
    assert conflict.value.differences == [("0", "0", "A", "Ann")]
    assert tree_of(review_of(home, 1))["menu"] == [TEA | {"nm": "A"}, PIE | {"nm": "Tart"}]


def test_two_who_fill_one_missing_field_do_not_double_it(home):
    save(home, "add", FieldEdit("first", "shop", "A"))
    with pytest.raises(ConflictError) as conflict:
        save(home, "add", FieldEdit("second", "shop", "B"))
    assert conflict.value.differences == [("second", "first", "A", "Bo")]
    save(home, "add", FieldEdit("second", "shop", "B"), seen_fields=("first",))
    assert tree_of(review_of(home, 1))["shop"] == ["A", "B"]


def test_a_confirmed_change_leaves_a_finished_document_finished_and_counted(home):
    act(home, 1, "finish")
    act(home, 1, "edit", 0, text="A", reviewer="Bo", confirmed=True)
    assert review_of(home, 1).document.state == "finished"
    assert store_correction_rates(home)[0].rate == 1 / 5


def test_a_finished_document_changes_only_once_it_is_reopened(home):
    act(home, 1, "finish")
    with pytest.raises(InputError, match="Ann finished"):
        act(home, 1, "delete", 0)
    act(home, 1, "undo")
    assert review_of(home, 1).document.state == "started"


def test_a_request_that_makes_no_sense_is_refused_and_stores_nothing(home):
    for action, *fields in [
        ("edit", FieldEdit("99", text="x")),
        ("delete",),
        ("add", FieldEdit("new", "a", " ")),
        ("add", FieldEdit("new", "menu.", "x")),
        ("add", FieldEdit("0", "a", "x")),
        ("edit", FieldEdit("0", text="\ud800", seen="Tea")),
    ]:
        with pytest.raises(InputError):
            save(home, action, *fields)
    assert review_of(home, 1).corrections == []
