"""Nothing is lost or doubled, in Chromium, over a connection that fails."""

import pytest

from cord_pipeline.model.tree import plain_tree
from cord_pipeline.review.fields import fields_tree
from cord_pipeline.store.database import writing
from cord_pipeline_tests.review.queues import RECEIPT, act, queued, review_of, serving
from cord_pipeline_tests.web.screens import (
    chosen,
    expect,
    press,
    question,
    retype,
    saved_tree,
    texts,
)

TEA, PIE = RECEIPT["menu"]
JAM = {"nm": "Jam"}


@pytest.fixture(autouse=True)
def receipt(home):
    queued(home, [{"id": "r", "prediction": RECEIPT}])


def steps(home):
    return [f"{step.reviewer} {step.action}" for step in review_of(home, 1).corrections]


def require(home, key):
    (home.root / "config.toml").write_text(f'[review]\nrequired = ["{key}"]')


def test_a_line_item_is_saved_once_through_a_lost_reply_a_restart_and_a_repeat(home, visit, relay):
    page = visit("/documents/1")
    relay.faults, relay.usual = ["drop reply"], "drop request"
    press(page, "l", *"Jam", "Enter")
    expect(page.locator("#connection")).to_contain_text("does not answer")
    assert relay.forwarded.wait(60)
    act(home, 1, "edit", 2, text="Tart", reviewer="Bo")
    with serving(home) as relay.target:
        relay.usual = "repeat"
        assert saved_tree(home, page)["menu"] == [TEA, JAM, PIE | {"nm": "Tart"}]
        expect(page.locator("#connection")).to_be_hidden()
    expect(texts(page)).to_have_text(["Tea", "1,000", "Jam", "Tart", "2,000", "3,000"])
    assert steps(home) == ["Ann add", "Bo edit"]


def test_a_line_item_that_another_has_added_unseen_is_added_only_on_request(home, visit):
    page = visit("/documents/1")
    act(home, 1, "add", 0, values={"menu.nm": "Jam"}, new_line_item=True, reviewer="Bo")
    press(page, "l", *"jam", "Enter")
    expect(question(page)).to_contain_text("Bo added a line item with “Jam” meanwhile.")
    assert steps(home) == ["Bo add"]
    press(page, "m")
    assert saved_tree(home, page)["menu"] == [TEA, {"nm": "jam"}, JAM, PIE]


def test_a_new_line_item_asks_in_the_order_of_those_on_the_screen(home, visit):
    queued(home, [{"id": "s", "prediction": {"menu": [{"price": "1", "nm": "Tea"}] * 2}}])
    page = visit("/documents/2")
    press(page, "l")
    expect(page.locator("#add-line-item [data-key]").first).to_have_attribute(
        "data-key", "menu.price"
    )


def test_a_missing_field_that_is_filled_and_corrected_at_once_is_one_value(home, visit, relay):
    require(home, "shop")
    page = visit("/documents/1")
    relay.faults = ["delay"]
    retype(page, "Acne")
    retype(page, "Acme")
    relay.release.set()
    assert saved_tree(home, page) == {**RECEIPT, "shop": "Acme"}


def test_two_tabs_under_one_name_conflict_and_show_both_values(home, visit, relay):
    first = visit("/documents/1")
    second = first.context.new_page()
    second.goto("/documents/1")
    relay.usual = "drop request"
    retype(first, "Green")
    retype(second, "Black")
    relay.usual = "pass"
    for page in (first, second):
        expect(page.locator("#saving")).not_to_contain_text("waiting")
    (asked,) = (page for page in (first, second) if question(page).count())
    values = ["Green", "Black"] if asked is second else ["Black", "Green"]
    expect(question(asked).locator("b")).to_have_text(values)
    press(asked, "m")
    assert saved_tree(home, asked)["menu"][0]["nm"] == values[1]


def test_only_the_conflicting_one_of_several_waiting_changes_is_in_question(home, visit, relay):
    page = visit("/documents/1")
    relay.faults = ["delay"]
    retype(page, "Chai")
    press(page, "j", "j", "Shift+D", "f")
    act(home, 1, "edit", 0, text="Green", reviewer="Bo")
    relay.release.set()
    expect(page.locator("#saving")).to_have_text("Not saved")
    expect(question(page).locator("b")).to_have_text(["Green", "Chai"])
    assert steps(home) == ["Bo edit", "Ann delete", "Ann finish"]
    page.goto("/")
    page.locator("#unsaved a").click()
    expect(question(page)).to_have_count(1)
    press(page, "x")
    page.reload()
    expect(chosen(page)).to_be_visible()
    expect(question(page)).to_have_count(0)


def test_two_changes_to_a_document_finished_meanwhile_are_both_applied(home, visit, relay):
    page = visit("/documents/1")
    relay.faults = ["delay"]
    retype(page, "Chai")
    press(page, "j", "j")
    retype(page, "Tart")
    act(home, 1, "finish", reviewer="Bo")
    relay.release.set()
    expect(question(page)).to_have_count(2)
    press(page, "m", "m")
    assert [item["nm"] for item in saved_tree(home, page)["menu"]] == ["Chai", "Tart"]
    assert review_of(home, 1).document.state == "finished"
    press(page, "o", "u")
    assert [item["nm"] for item in saved_tree(home, page)["menu"]] == ["Chai", "Pie"]
    assert review_of(home, 1).document.state == "started"


def test_an_edit_of_four_steps_ago_is_shown_and_later_typing_joins_its_question(home, visit, relay):
    page = visit("/documents/1")
    for field in range(4):
        act(home, 1, "edit", field, text=f"{field + 1}00", reviewer="Bo")
    relay.faults = ["delay"]
    retype(page, "Chia")
    retype(page, "Chai")
    relay.release.set()
    expect(question(page).locator("small, b")).to_have_text(["Bo", "100", "Mine", "Chai"])
    assert review_of(home, 1).fields()[0].text == "100"
    press(page, "m")
    assert saved_tree(home, page)["menu"][0] == {"nm": "Chai", "price": "200"}


def test_undo_takes_back_my_last_step_and_never_anothers(home, visit):
    page = visit("/documents/1")
    retype(page, "Chai")
    saved_tree(home, page)
    act(home, 1, "edit", 2, text="Tart", reviewer="Bo")
    press(page, "u", "u")
    expect(page.locator("#trouble")).to_contain_text("no step to undo")
    assert saved_tree(home, page)["menu"] == [TEA, PIE | {"nm": "Tart"}]


def test_changes_show_at_once_as_waiting_and_outlast_a_reload_and_their_tab(home, visit, relay):
    page = visit("/documents/1")
    relay.usual = "drop request"
    press(page, "l", *"Jam", "Enter", "j", "Shift+D", "j", "j", "d", "u")
    for _ in range(2):
        expect(page.locator(".row.waiting.added .text")).to_have_text("Jam")
        expect(page.locator(".row.waiting.deleted .text")).to_have_text(["Pie", "2,000"])
        expect(page.locator("#saving")).to_have_text("4 waiting")
        page.reload()
    context = page.context
    page.close()
    relay.usual = "pass"
    page = context.new_page()
    page.goto("/documents/1")
    assert saved_tree(home, page) == {**RECEIPT, "menu": [TEA, JAM]}


def test_text_typed_in_a_row_or_a_form_outlasts_a_reload(home, visit):
    page = visit("/documents/1")
    press(page, "e", *"Chai")
    page.reload()
    expect(page.locator("textarea")).to_have_value("Chai")
    press(page, "Enter", "l", *"Jam")
    page.reload()
    expect(page.get_by_label("nm")).to_have_value("Jam")
    press(page, "Enter")
    assert saved_tree(home, page)["menu"] == [TEA | {"nm": "Chai"}, JAM, PIE]


def test_d_twice_on_an_added_field_leaves_its_neighbour(home, visit):
    act(home, 1, "add", 0, values={"menu.cnt": "2"})
    page = visit("/documents/1")
    press(page, "j", "j", "d")
    saved_tree(home, page)
    press(page, "d")
    expect(chosen(page)).to_contain_text("deleted")
    assert saved_tree(home, page) == RECEIPT


def test_a_server_that_hangs_is_reported(home, visit, relay):
    page = visit("/documents/1")
    page.clock.install()
    relay.faults = ["delay"]
    retype(page, "Chai")
    page.clock.fast_forward(3000)
    expect(page.locator("#connection")).to_contain_text("does not answer")
    relay.release.set()
    assert saved_tree(home, page)["menu"][0]["nm"] == "Chai"


def test_a_change_to_a_document_that_is_gone_is_shown_until_it_is_discarded(home, visit):
    page = visit("/documents/1")
    with writing(home) as db:
        db.execute("DELETE FROM review_documents")
    retype(page, "Chai")
    expect(question(page)).to_contain_text("no document 1")
    page.reload()
    expect(question(page).locator("b")).to_have_text("Chai")
    press(page, "x")
    expect(question(page)).to_have_count(0)


def test_a_refused_key_is_edited(home, visit):
    page = visit("/documents/1")
    press(page, "i", *".cnt", "Tab", "2", "Enter")
    expect(question(page)).to_contain_text("'menu..cnt' is no key")
    press(page, "m")
    page.get_by_label("Key", exact=True).fill("menu.cnt")
    press(page, "Enter")
    assert saved_tree(home, page)["menu"] == [TEA | {"cnt": "2"}, PIE]


def test_finishing_with_a_required_field_empty_asks_first(home, visit):
    require(home, "shop")
    page = visit("/documents/1")
    press(page, "f", "f")
    expect(question(page)).to_contain_text("Required, but empty: shop")
    assert steps(home) == []
    press(page, "m")
    expect(page.get_by_text("All done")).to_be_visible()
    assert plain_tree(fields_tree(review_of(home, 1).fields())) == RECEIPT
