"""The audit pages in Chromium, by keyboard."""

import re

from cord_pipeline_tests.review.audit.shop import (
    LABELS,
    MINE,
    answered,
    labels_of,
    misread_shop,
    receipt,
    shop,
)
from cord_pipeline_tests.web import test_screen
from cord_pipeline_tests.web.test_screen import SCRIPT, chosen, expect, press, retype

visit = test_screen.visit


def leave(page, *keys, to):
    """Keys are dropped while a page loads."""
    press(page, *keys)
    page.wait_for_url(re.compile(re.escape(to) + "(#.*)?$"))


def test_from_the_first_page_through_marking_and_undoing_to_the_counts(home, visit):
    misread_shop(home)
    page = visit("/")
    page.get_by_role("link", name="Audit").click()
    page.wait_for_url("**/audit")
    leave(page, "j", "Enter", to=MINE)
    leave(page, "Enter", to="/documents/0")
    leave(page, "4", "2", to="/documents/2")
    leave(page, "u", to="/documents/0")
    expect(chosen(page)).to_contain_text(re.compile("Pue.*not reviewed", re.DOTALL))
    leave(page, "5", to="/documents/2")
    leave(page, "5", to=MINE)
    expect(page.locator(".counts dt + dd")).to_have_text(["0", "0", "0", "1", "2", "0"])


def test_a_documents_last_unmarked_value_can_be_skipped(home, visit):
    misread_shop(home)
    page = visit(f"{MINE}/documents/2")
    leave(page, "n", to="/documents/0")
    expect(page.locator(".meter")).to_have_text("0 of 3 marked")


def test_from_the_list_through_accepting_adding_and_removing_to_the_next_version(home, visit):
    tea, pie = receipt()["menu"]
    shop(home, {"menu": [{**tea, "nm": "Tca", "etc": "Drinks"}, {"nm": "Pie"}]})
    answered(home, "one", {"menu": [tea]})
    answered(home, "two", {"menu": [tea, pie]})
    page = visit(LABELS)
    expect(page.locator("mark")).to_have_text(["c", "e"])
    leave(page, "Enter", to="/labels/0")
    press(page, "a", "j", "j")
    expect(chosen(page)).to_contain_text("Drinks")
    press(page, "e", "Delete", "Enter")
    expect(chosen(page)).to_contain_text("accepted")
    press(page, "j", "i", "j")
    expect(chosen(page)).to_contain_text("menu[1].price")
    retype(page, "2,000")
    expect(chosen(page)).to_contain_text("accepted")
    leave(page, "n", to=LABELS)
    page.get_by_role("button", name="Freeze shop-v2").press("Enter")
    expect(page.locator("#latest")).to_contain_text("shop-v2")
    assert labels_of(home, "shop-v2") == [{"menu": [tea, pie]}]


def test_markup_and_korean_stay_text_and_m_opens_the_chosen_label(home, visit):
    shop(home, {"a": "x", "상호 100%+": "김밥"})
    answered(home, "mine", {"a": "x", "상호 100%+": SCRIPT})
    page = visit(f"{MINE}/documents/0")
    expect(chosen(page).locator(".text")).to_have_text(SCRIPT)
    assert page.evaluate("window.ran") is None
    leave(page, "m", to="/labels/0")
    expect(chosen(page)).to_contain_text("김밥")
    retype(page, f"김밥 {SCRIPT}")
    expect(chosen(page).locator("ins")).to_have_text(f"김밥 {SCRIPT}")
    page.reload()
    expect(chosen(page).locator("ins")).to_have_text(f"김밥 {SCRIPT}")
    assert page.evaluate("window.ran") is None


def test_a_failed_save_is_told_and_keeps_the_typed_text(home, visit):
    shop(home, receipt())
    page = visit(f"{LABELS}/0")
    page.route("**/mends", lambda route: route.abort(), times=1)
    retype(page, "Chai")
    expect(page.locator("#trouble")).to_contain_text("Not saved")
    press(page, "e", "Enter")
    expect(chosen(page).locator("ins")).to_have_text("Chai")
    expect(page.locator("#trouble")).to_be_hidden()
