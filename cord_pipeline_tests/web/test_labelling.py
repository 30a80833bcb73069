"""From a folder and a schema to a frozen version, in Chromium."""

from cord_pipeline_tests.review.labelling.invoices import INVOICE, PIE, TEA, add, frozen_labels
from cord_pipeline_tests.web.screens import (
    PHONE,
    chosen,
    cut_off,
    expect,
    press,
    question,
    retype,
    texts,
)


def finish(page):
    press(page, "f")
    expect(page.get_by_text("All done")).to_be_visible()


def keys_on(page):
    return page.locator(".row").evaluate_all("rows => rows.map(row => row.dataset.key)")


def test_an_empty_form_follows_the_schema_and_is_frozen_as_it_was_typed(
    home, visit, relay, cli, tmp_path
):
    add(cli, tmp_path)
    page = visit("/")
    expect(page.locator("nav [aria-current=page]")).to_have_text("Labelling")
    press(page, "Enter")
    expect(chosen(page)).to_contain_text("As printed after “No.”")
    assert keys_on(page) == [
        *("number", "seller.name", "seller.address.street", "seller.address.city", "currency"),
        *("items.name", "items.amount", "items.taxes.rate", "total", "due"),
    ]
    press(page, "f")
    expect(question(page)).to_contain_text("Required, but empty: number, seller.name, total.")
    relay.usual = "drop request"  # so every value must find its place without the server's help
    press(page, "e", *"A1", "Tab", *"Acme", "Tab", "Tab", *"Bonn", "Tab")
    expect(page.locator(".row option")).to_have_text(["", "EUR", "USD"])
    press(page, "U", "Tab", *"Tea", "Tab", *"1,50", "Tab", "7", "Tab", *"3,50", "Enter")
    press(page, "k", "k", "l", *"Pie", "Tab", "2", "Tab", *"19", "Enter")
    relay.usual = "pass"
    expect(page.locator("#saving")).to_have_text("Saved")
    shown = ["A1", "Acme", "empty", "Bonn", "USD", "Tea", "1,50", "7", "Pie", "2", "19", "3,50"]
    expect(texts(page)).to_have_text([*shown, "empty"])
    page.get_by_text("7", exact=True).click()
    press(page, "Escape", "l", "5", "Enter")
    expect(page.locator("#saving")).to_have_text("Saved")
    finish(page)
    assert frozen_labels(cli, tmp_path)["a"] == {
        "number": "A1",
        "seller": {"name": "Acme", "address": {"city": "Bonn"}},
        "currency": "USD",
        "items": [
            {"name": "Tea", "amount": "1,50", "taxes": [{"rate": 7}, {"rate": 5}]},
            {"name": "Pie", "amount": 2, "taxes": [{"rate": 19}]},
        ],
        "total": "3,50",
    }


def test_where_two_systems_disagree_comes_first_and_shows_both(home, visit, cli, tmp_path):
    add(cli, tmp_path, "one", a=INVOICE | {"due": "2024-01-31"})
    second = {"currency": "EUR", "items": [PIE | {"amount": 2.25}, TEA, {"name": "Jam"}]}
    add(cli, tmp_path, "two", a=INVOICE | second)
    page = visit("/documents/1")
    assert keys_on(page)[:5] == ["currency", "items.amount", "items.name", "due", "number"]
    expect(page.locator(".answers small").first).to_have_text("one")
    expect(page.locator(".answers :is(b, i)")).to_have_text(
        ["nothing", "EUR", "2", "2.25", "nothing", "Jam", "2024-01-31", "nothing"]
    )
    page.set_viewport_size(PHONE)
    assert cut_off(page) == []
    for is_open in (True, False):
        page.locator(".menu summary").click()
        assert page.get_by_role("link", name="Audit").is_visible() == is_open
    page.locator(".menu summary").blur()
    press(page, "2", "2", "f")
    expect(question(page)).to_contain_text("Still disputed: due, items.name.")
    press(page, "1")
    page.locator(".row[data-key=due] button").last.click()
    expect(page.locator("#saving")).to_have_text("Saved")
    page.reload()
    expect(page.locator("[aria-pressed=true] :is(b, i)")).to_have_text(
        ["EUR", "2.25", "nothing", "nothing"]
    )
    press(page, "j", "j", "j", "j")
    retype(page, "A2")
    finish(page)
    expected = {"number": "A2", "currency": "EUR", "items": [TEA, PIE | {"amount": 2.25}]}
    assert frozen_labels(cli, tmp_path)["a"] == INVOICE | expected


def test_deleting_a_line_item_takes_the_items_within_it(home, visit, cli, tmp_path):
    add(cli, tmp_path, "one", a=INVOICE | {"items": [TEA | {"taxes": [{"rate": 7}]}, PIE]})
    page = visit("/documents/1")
    page.get_by_text("Delete line item").first.click()
    finish(page)
    assert frozen_labels(cli, tmp_path)["a"]["items"] == [PIE]
