"""Working the screens by keyboard."""

import pytest

from cord_pipeline.model.tree import plain_tree
from cord_pipeline.review.fields import fields_tree
from cord_pipeline_tests.review.queues import review_of

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

PHONE = {"width": 360, "height": 740}
SCRIPT = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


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


def texts(page):
    return page.locator(".row .text")


def question(page):
    return page.locator(".question")


def cut_off(page):
    """The texts that reach past the window's right edge."""
    return page.locator("header a, header button, h1, td, .row, footer button").evaluate_all(
        "all => all.filter(e => e.getBoundingClientRect().right > innerWidth).map(e => e.innerText)"
    )
