"""The audit pages in Chromium, by keyboard."""

import re

from cord_pipeline.store.database import reading
from cord_pipeline_tests.review.audit.shop import (
    LABELS,
    MINE,
    answered,
    labels_of,
    mark,
    mend,
    misread_shop,
    receipt,
    shop,
)
from cord_pipeline_tests.web.screens import (
    PHONE,
    SCRIPT,
    chosen,
    cut_off,
    expect,
    press,
    question,
    retype,
)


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


def test_a_mend_and_its_draft_outlast_a_reload_and_meet_anothers_mend(home, visit, relay, client):
    shop(home, receipt(), {**receipt(), "shop": {"name": "Acme"}})
    page = visit(f"{LABELS}/0")
    relay.usual = "drop request"
    retype(page, "Chai")
    press(page, "i", "e", *"Acme")
    page.reload()
    expect(page.locator("#editor textarea")).to_have_value("Acme")
    press(page, "Enter")
    expect(page.locator(".row", has_text="waiting").locator("ins")).to_have_text(["Chai", "Acme"])
    mend(client, "menu[0].nm", "Green", reviewer="Bo")
    relay.usual = "repeat"
    expect(question(page).locator("b")).to_have_text(["Green", "Chai"])
    press(page, "m")
    leave(page, "q", to=LABELS)
    page.get_by_role("button", name="Freeze shop-v2").click()
    expect(page.locator("#latest")).to_contain_text("shop-v2")
    assert labels_of(home, "shop-v2")[0] == {**receipt("Chai"), "shop": {"name": "Acme"}}


def test_a_double_click_marks_one_value_and_anothers_mark_is_shown(home, visit, relay, client):
    misread_shop(home)
    page = visit(f"{MINE}/documents/0")
    relay.faults = ["drop reply"]
    page.get_by_role("button", name="Caption").dblclick()
    expect(page.locator("#saving")).to_have_text("Saved")
    expect(page.locator(".markable .badge")).to_have_text(["caption", "not reviewed"])
    mark(client, "no_place", "menu[1].nm", "Pue", reviewer="Bo")
    press(page, "5")
    expect(question(page).locator("b")).to_have_text(["no place", "real error"])
    press(page, "x")
    with reading(home) as db:
        rows = db.rows("SELECT mark FROM audit_marks ORDER BY sequence")
    assert [row["mark"] for row in rows] == ["caption", "no_place"]

    mend(client, "menu[0].nm", "A much longer name than the label had")
    page.set_viewport_size(PHONE)
    for address in ("/audit", MINE, f"{MINE}/documents/0", LABELS, f"{LABELS}/0"):
        page.goto(address)
        assert cut_off(page) == []
