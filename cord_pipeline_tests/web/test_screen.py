"""The screen in Chromium, by keyboard."""

import re

import pytest

from cord_pipeline.formats.labels import read_labels
from cord_pipeline_tests.review.queues import RECEIPT, queued, review_of
from cord_pipeline_tests.web.screens import (
    PHONE,
    SCRIPT,
    chosen,
    cut_off,
    expect,
    press,
    question,
    retype,
    saved_tree,
)

MISREAD = {
    "id": "misread",
    "prediction": {**RECEIPT, "total": {"total_price": "8,000"}},
    "confidences": {"total[0].total_price": [0.6]},
    "boxes": {"total[0].total_price": {"box": [100, 300, 200, 330], "page": 1}},
}


class InputMethod:
    def __init__(self, page):
        self.send = page.context.new_cdp_session(page).send

    def key_down(self, key, code, number):
        event = {"type": "rawKeyDown", "key": key, "code": code, "windowsVirtualKeyCode": number}
        self.send("Input.dispatchKeyEvent", event)

    def compose(self, text):
        self.send("Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1})

    def commit(self, text):
        self.send("Input.insertText", {"text": text})


def test_from_the_queue_through_correcting_to_the_rate_and_the_export(home, visit, cli, tmp_path):
    queued(home, [{"id": "clean", "prediction": RECEIPT}, MISREAD])
    page = visit("/", reviewer=None)
    press(page, "Enter")
    expect(chosen(page)).to_contain_text("Subtotal to total: comes to 3,000, not 8,000 (−20)")
    expect(chosen(page).locator(".badge")).to_have_text("error40")
    expect(page.locator("#left")).to_contain_text("3 doubtful")
    retype(page, "3,000")
    page.get_by_label("Name").fill("김민아")
    press(page, "Enter")
    expect(page.locator("#left")).to_have_text("No doubtful fields left · 1 corrected")
    page.reload()
    expect(page.locator(".row.edited")).to_contain_text("was 8,000")
    press(page, "f")
    expect(page.locator("h1")).to_have_text("clean")
    expect(chosen(page)).to_contain_text("Tea")
    press(page, "f")
    expect(page.get_by_text("All done")).to_be_visible()
    page.get_by_text("See the correction rate").click()
    expect(page.locator("#overall strong")).to_have_text("10.0%")
    expect(page.locator("#by-badge tr", has_text="error")).to_contain_text("100.0%")
    expect(page.locator(".chart rect.edited")).to_have_count(1)
    assert review_of(home, 2).document.reviewer == "김민아"
    cli("export-training", "--out", tmp_path / "training")
    exported = read_labels(tmp_path / "training" / "metadata.jsonl")
    assert [each.labels["total"][0]["total_price"] for each in exported] == [["3,000"]] * 2


def test_fields_and_line_items_are_added_deleted_and_restored_by_keyboard(home, visit):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    page = visit("/documents/1")
    press(page, "a", "d", "d", "u", "u", "j", "Shift+D", "l")
    page.keyboard.type("Jam")
    press(page, "Tab", "9", "Enter")
    expect(chosen(page)).to_contain_text("Jam")
    press(page, "i", *"cnt", "Tab", "2", "Enter")
    expect(chosen(page)).to_contain_text("cnt")
    jam = {"nm": "Jam", "price": "9", "cnt": "2"}
    assert saved_tree(home, page)["menu"] == [RECEIPT["menu"][0], jam]
    press(page, "?")
    expect(page.get_by_text("Delete the line item")).to_be_visible()


def test_a_new_line_item_is_no_second_total(home, visit):
    queued(home, [MISREAD])
    page = visit("/documents/1")
    expect(chosen(page)).to_contain_text("8,000")
    press(page, "l", *"Jam", "Enter")
    expect(chosen(page)).to_contain_text("Jam")
    assert saved_tree(home, page)["menu"] == [*RECEIPT["menu"], {"nm": "Jam"}]


def test_a_failed_answer_is_keyed_in_from_its_required_fields(home, visit):
    home.root.mkdir()
    (home.root / "config.toml").write_text('[review]\nrequired = ["number", "total"]')
    queued(home, [{"id": "r", "err": "timed out"}])
    page = visit("/documents/1")
    expect(page.locator("#note")).to_contain_text("The system failed: timed out")
    expect(page.locator(".row.missing .badge")).to_have_text(["error0", "error0"])
    press(page, "e", *"A1", "Tab", *"50", "Enter")
    assert saved_tree(home, page) == {"number": "A1", "total": "50"}


def test_markup_in_values_keys_ids_and_slices_stays_text(home, visit):
    queued(home, [{"id": SCRIPT, "prediction": {SCRIPT: SCRIPT}}], slices={SCRIPT: SCRIPT})
    page = visit("/documents/1")
    expect(page.locator(".row .text")).to_have_text(SCRIPT)
    retype(page, SCRIPT + "!")
    expect(page.locator(".row s")).to_have_text(SCRIPT)
    press(page, "f")
    expect(page.get_by_text("All done")).to_be_visible()
    for path in ("/?state=all", "/correction-rate", "/documents/1"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(SCRIPT)
        assert page.locator("img[src=x]").count() == 0
        assert page.evaluate("window.ran") is None


def test_the_second_of_two_reviewers_is_told_and_loses_no_typing(home, visit):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    ann = visit("/documents/1")
    bo = visit("/documents/1", reviewer="Bo")
    expect(bo.locator("#others")).to_have_text("Ann also has this document open.")
    retype(ann, "Green tea")
    assert saved_tree(home, ann)["menu"][0]["nm"] == "Green tea"
    retype(bo, "Black tea")
    expect(question(bo).locator("b")).to_have_text(["Green tea", "Black tea"])
    expect(chosen(bo).locator(".text")).to_have_text("Green tea")
    press(bo, "m")
    assert saved_tree(home, bo)["menu"][0]["nm"] == "Black tea"
    assert [each.reviewer for each in review_of(home, 1).corrections] == ["Ann", "Bo"]


def test_korean_composition_is_cut_short_by_no_key_and_no_answer_of_the_server(home, visit):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    page = visit("/documents/1")
    held = []
    page.route("**/corrections", lambda route: held.append(route), times=1)
    korean = InputMethod(page)
    with page.expect_request("**/corrections"):
        korean.key_down("ㅁ", "KeyA", 65)  # accept, on a Korean layout
    korean.key_down("Process", "KeyE", 229)  # edit, as Windows reports it
    korean.compose("기")
    korean.key_down("ㅁ", "KeyA", 229)
    korean.compose("김")
    held[0].continue_()
    expect(page.locator("#saving")).to_have_text("Saved")
    korean.key_down("Enter", "Enter", 229)  # it only ends the composition
    korean.commit("김밥")
    expect(page.locator("textarea")).to_have_value("김밥")
    press(page, "Enter")
    assert saved_tree(home, page)["menu"][0] == {"nm": "Tea", "price": "김밥"}


def test_composing_in_a_dialog_sends_no_form_and_a_click_keeps_the_whole_syllable(home, visit):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    page = visit("/documents/1")
    korean = InputMethod(page)
    press(page, "l")
    korean.compose("기")
    for key, code in [("ㅇ", "KeyD"), ("Enter", "Enter"), ("Escape", "Escape")]:
        korean.key_down(key, code, 229)
    korean.commit("김")
    expect(page.get_by_label("nm")).to_have_value("김")
    press(page, "Enter", "j", "e")
    korean.compose("바")
    korean.compose("밥")
    page.get_by_text("3,000").first.click()
    assert [item["nm"] for item in saved_tree(home, page)["menu"]] == ["Tea", "김", "밥"]
    assert [step.action for step in review_of(home, 1).corrections] == ["add", "edit"]


def test_a_new_line_item_of_an_invoice_offers_a_description_first(home, visit):
    queued(home, [{"id": "i", "prediction": {"invoice_number": "7", "total": "5"}}])
    page = visit("/documents/1")
    press(page, "l", *"Nails", "Enter")
    assert saved_tree(home, page)["items"] == {"description": "Nails"}


def test_at_a_phones_width_nothing_is_cut_off_and_the_zoom_bar_covers_no_box(home, visit):
    low = {"total[0].total_price": {"box": [0, 570, 400, 600]}}
    queued(home, [{**MISREAD, "boxes": low}], slices={"shop": "A long name of a shop"})
    page = visit("/")
    page.set_viewport_size(PHONE)
    assert cut_off(page) == []
    page.goto("/documents/1")
    expect(page.locator(".viewer-box.chosen")).to_be_visible()
    assert cut_off(page) == []
    box, bar = (page.locator(f".viewer-{part}").bounding_box() for part in ("box", "tools"))
    assert box["y"] + box["height"] <= bar["y"]


def test_the_viewer_turns_to_a_fields_page_and_its_box_follows_the_zoom(home, visit):
    queued(home, [MISREAD], pages=2)
    page = visit("/documents/1")
    expect(page.locator("[data-show=page]")).to_have_text("Page 2 of 2")
    expect(page.locator(".viewer-box.chosen")).to_be_visible()
    widths = []
    for _ in range(2):
        image, box = (page.locator(f".viewer {part}").bounding_box() for part in ("img", ".chosen"))
        assert (box["x"] - image["x"]) / image["width"] == pytest.approx(100 / 400, abs=0.01)
        assert (box["y"] - image["y"]) / image["height"] == pytest.approx(300 / 600, abs=0.01)
        widths.append(image["width"])
        press(page, "+")
    assert widths[1] == pytest.approx(1.25 * widths[0], abs=1)
    press(page, "[")
    expect(page.locator(".viewer img")).to_have_attribute("src", re.compile("/pages/0$"))
    expect(page.locator(".viewer-box")).to_have_count(0)
