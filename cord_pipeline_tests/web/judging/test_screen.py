import json

from cord_pipeline_tests.comparison.disputes.conftest import answers
from cord_pipeline_tests.review.queues import review_command
from cord_pipeline_tests.web.judging.pool import PAIR, stored_rulings, two_rounds
from cord_pipeline_tests.web.screens import PHONE, SCRIPT, cut_off, expect, press


def shown(page):
    expect(page.locator("#dispute")).to_be_visible()
    return page.locator("#name").inner_text()


def rule_rightly(page):
    """Press the key of the total that is not 999, and return what should be stored."""
    name, is_second = shown(page), page.locator("#side-a").inner_text() == "999"
    press(page, "2" if is_second else "1")
    return name, "b" if is_second else "a"


def test_judging_by_keyboard_through_a_killed_server_to_a_verdict(home, relay, visit, cli):
    two_rounds(home)
    with review_command() as relay.target:
        page = visit("/rounds")
        expect(page.locator("#verdict")).to_contain_text("unjudged: 30 disputes are open")
        page.locator("#judge").press("Enter")
        relay.faults = ["drop reply", "repeat"]
        made = [rule_rightly(page) for _ in range(3)]
        expect(page.locator("#progress")).to_contain_text("3 judged · about")
    made += [rule_rightly(page) for _ in range(2)]
    expect(page.locator("#connection")).to_contain_text("does not answer")
    expect(page.locator("#saving")).to_have_text("2 waiting")
    with review_command() as relay.target:
        expect(page.locator("#progress")).to_contain_text("5 judged")
        while page.locator("#settled").is_hidden():
            made.append(rule_rightly(page))
            expect(page.locator("#progress")).to_contain_text(f"{len(made)} judged")
        press(page, "q")
        expect(page.locator("#verdict")).to_contain_text("new@1 is better than old@1")
    assert stored_rulings(home) == made
    report = json.loads(cli("compare", "pool-v1", "old", "new", "--json").stdout)
    assert (report["verdict"], report["disputes"]["judges"]) == ("better", ["Ann"])
    assert report["disputes"]["open"] == 30 - len(made) > 0


def test_undo_neither_and_a_typed_value_outlast_a_reload(home, visit):
    two_rounds(home, old=answers(wrong=range(30), total=SCRIPT))
    page = visit(f"{PAIR}/judge")
    first = shown(page)
    expect(page.locator(".choices")).to_contain_text(SCRIPT)
    press(page, "b")
    second = shown(page)
    press(page, "s")
    expect(page.locator("#saving")).to_have_text("Saved")
    page.reload()
    third = shown(page)
    press(page, "u", "u")
    assert shown(page) == first
    press(page, "e")
    page.keyboard.type("12 b")
    page.on("dialog", lambda leaving: leaving.accept())
    expect(page.locator("#progress")).to_contain_text("0 judged")
    page.reload()
    expect(page.locator("#right-value input")).to_have_value("12 b")
    press(page, "Enter")
    expect(page.locator("#name")).to_have_text(second)
    page.keyboard.down("n")
    page.keyboard.down("n")  # held down
    expect(page.locator("#progress")).to_contain_text("2 judged")
    assert (shown(page), page.evaluate("window.ran")) == (third, None)
    assert stored_rulings(home, "idx, ruling, right_value") == [
        (first, "both", None),
        (second, "skip", None),
        (second, None, None),
        (first, None, None),
        (first, "neither", "12 b"),
        (second, "neither", None),
    ]


def test_the_documents_of_a_judge_who_leaves_go_to_the_others(home, visit, monkeypatch):
    monkeypatch.setattr("cord_pipeline.web.judging.sitting.CLAIM_SECONDS", 3600)
    two_rounds(home, old=answers(wrong=[7]))
    ann = visit(f"{PAIR}/judge")
    assert shown(ann) == "doc7"
    bo = visit(f"{PAIR}/judge", "Bo")
    expect(bo.locator("#progress")).to_contain_text("0 judged")
    expect(bo.locator("#idle")).to_be_visible()
    expect(bo.locator(".viewer-empty")).to_be_hidden()
    press(ann, "q")
    assert shown(bo) == "doc7"


def test_a_doubled_row_is_marked_as_a_repeat_on_the_screen_and_in_the_sheet(
    home, visit, cli, tmp_path
):
    def round_with(teas):
        items = [{"name": "Tea", "price": "3.50"}] * teas
        return [{**line, "prediction": {"items": items}} for line in answers()]

    two_rounds(home, round_with(1), round_with(2))
    note = "right only if the page has it 2 times"
    expect(visit(f"{PAIR}/judge").locator("#repeat")).to_contain_text(note)
    cli("disputes", "pool-v1", "old", "new", "--out", tmp_path / "sheet.csv", "--documents", 1)
    assert note in (tmp_path / "sheet.csv").read_text("utf-8")


def test_the_next_page_is_loaded_ahead_and_opens_zoomed_to_the_marked_difference(home, visit):
    def round_with(price):
        items = [{"name": "Tea", "price": price}, {"name": "Pie", "price": "2.00"}]
        boxes = {"items[0].price": [300, 560, 340, 570]}
        return [{**line, "prediction": {"items": items}, "boxes": boxes} for line in answers()]

    two_rounds(home, round_with("13.50"), round_with("18.50"))
    page = visit(f"{PAIR}/judge")
    shown(page)
    loaded = "performance.getEntriesByType('resource').filter(e => e.name.includes('/images/'))"
    page.wait_for_function(f"() => {loaded}.length >= 5")
    page.route("**/images/**", lambda route: route.abort())
    press(page, "1")
    expect(page.locator(".viewer-box.chosen")).to_be_in_viewport(ratio=1)
    assert page.locator(".viewer img").bounding_box()["width"] > 800
    assert sorted(page.locator(".choices mark").all_inner_texts()) == ["3", "8"]
    expect(page.locator("#row dd")).to_have_text(["Tea"])
    page.set_viewport_size(PHONE)
    assert cut_off(page) == []
