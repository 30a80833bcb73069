"""The screen in Chromium, by keyboard."""

import re

import pytest

from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.tree import plain_tree
from cord_pipeline.review.fields import fields_tree
from cord_pipeline_tests.review.queues import RECEIPT, queued, review_of, serving

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

SCRIPT = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
MISREAD = {
    "id": "misread",
    "prediction": {**RECEIPT, "total": {"total_price": "8,000"}},
    "confidences": {"total[0].total_price": [0.6]},
    "boxes": {"total[0].total_price": {"box": [100, 300, 200, 330], "page": 1}},
}


@pytest.fixture
def visit(home, browser):
    """Open a page as a reviewer. No script error, CSP refusal or outside request may occur."""
    contexts, faults = [], []

    def open_page(path, reviewer="Ann"):
        contexts.append(context := browser.new_context(base_url=url))
        context.set_default_timeout(60_000)
        if reviewer:
            context.add_init_script(f"localStorage.setItem('reviewer', '{reviewer}')")
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.goto(path)
        return page

    with serving(home) as url:
        yield open_page
        for context in contexts:
            context.close()
    assert faults == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def retype(page, text):
    press(page, "e")
    page.keyboard.insert_text(text)
    press(page, "Enter")


def saved_tree(home, page):
    expect(page.locator("#saving")).to_have_text("Saved")
    return plain_tree(fields_tree(review_of(home, 1).fields()))


def chosen(page):
    return page.locator(".row[aria-current]")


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
    expect(bo.locator("#trouble")).to_contain_text("Ann edited menu.nm: Green tea")
    expect(bo.locator("#trouble")).to_contain_text("Your text for menu.nm: Black tea")
    expect(chosen(bo).locator(".text")).to_have_text("Green tea")
    press(bo, "m")
    assert saved_tree(home, bo)["menu"][0]["nm"] == "Black tea"
    assert [each.reviewer for each in review_of(home, 1).acts] == ["Ann", "Bo"]


def test_korean_composition_is_cut_short_by_no_key_and_no_answer_of_the_server(home, visit):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    page = visit("/documents/1")
    held = []
    page.route("**/corrections", lambda route: held.append(route), times=1)
    keyboard = page.context.new_cdp_session(page)

    def key_down(key, code, number):
        event = {"type": "rawKeyDown", "key": key, "code": code, "windowsVirtualKeyCode": number}
        keyboard.send("Input.dispatchKeyEvent", event)

    def compose(text):
        keyboard.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1}
        )

    with page.expect_request("**/corrections"):
        key_down("ㅁ", "KeyA", 65)  # accept, on a Korean layout
    key_down("Process", "KeyE", 229)  # edit, as Windows reports it
    compose("기")
    key_down("ㅁ", "KeyA", 229)
    compose("김")
    held[0].continue_()
    expect(page.locator("#saving")).to_have_text("Saved")
    key_down("Enter", "Enter", 229)  # it only ends the composition
    keyboard.send("Input.insertText", {"text": "김밥"})
    expect(page.locator("textarea")).to_have_value("김밥")
    press(page, "Enter")
    assert saved_tree(home, page)["menu"][0] == {"nm": "Tea", "price": "김밥"}


def test_a_correction_is_kept_and_sent_again_while_the_server_is_away(home, visit):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    page = visit("/documents/1")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/corrections", lose_the_answer, times=1)
    page.route("**/corrections", lambda route: route.abort(), times=1)
    retype(page, "Chai")
    assert saved_tree(home, page)["menu"][0]["nm"] == "Chai"
    assert len(review_of(home, 1).acts) == 1
    expect(page.locator("#trouble")).to_be_hidden()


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
