import shlex

from cord_pipeline_tests.review.thresholds.shop import benchmark, production
from cord_pipeline_tests.web.screens import PHONE, cut_off, expect


def test_without_an_evaluation_the_screen_says_how_to_get_one(client):
    assert "cord-pipeline evaluate" in client.get("/thresholds").text
    assert client.post("/thresholds").status_code == 400


def test_a_point_is_chosen_and_saved_and_the_queue_holds_back_the_rest(cli, home, visit):
    benchmark(home)
    page = visit("/thresholds")
    page.get_by_label("Evaluation").select_option(label="mine@1 on shop-v1")
    expect(page.locator("#command")).to_contain_text("mine@1")
    page.get_by_role("checkbox", name="other@1").check()
    expect(page.locator("#command")).to_contain_text("--second other@1")
    page.locator("#documents a").filter(has_text="80.0% pass").click()
    # 80 right documents of 80 bound the error at 3.68%.
    expect(page.get_by_label("Allowed error")).to_have_value("3.7")
    printed = " ".join(cli(*shlex.split(page.locator("#command").inner_text())[1:]).stdout.split())
    for text in page.locator("#answer, .curves header p, .verdict > p.muted").all_inner_texts():
        assert text in printed
    assert "80.0% of whole documents" in printed

    page.get_by_role("button", name="Save for the queue").click()
    expect(page.locator("#saved")).to_contain_text("--threshold 1")
    page.set_viewport_size(PHONE)
    assert cut_off(page) == []
    cli("review", "add", *production(home, range(100, 150)), "--threshold", 1)
    page.goto("/")
    expect(page.locator("tbody tr")).to_have_count(14)
    expect(page.locator(".chip.sample")).to_have_count(4)
    page.locator("#start").click()
    expect(page.locator("#note")).to_contain_text("was drawn to check it")
    page.goto("/?state=passed")
    expect(page.locator(".chip.passed")).to_have_count(36)
    page.locator("tbody a").first.click()
    expect(page.locator("#note")).to_contain_text("no person has checked it")
