import re
from urllib.parse import unquote

import pytest

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.selection import Filtered
from cord_pipeline.publishing.site import documents
from cord_pipeline.publishing.site.building import build_site
from cord_pipeline.publishing.verify.verifying import verify
from cord_pipeline.store.home import Home
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.publishing.sample import (
    ANSWERS,
    LABELS,
    SCRIPT,
    VERSION,
    all_text,
    audit,
    contents,
    fill,
)

ARCHIVE = "benchmark/shop-v1-evidence.zip"
CONFIG = """
[site]
title = "Ours <b>&</b> theirs"
program = "https://code.example/cord-pipeline"
conditions = { reader = "One CPU core" }
references = [
  { model = "Elsewhere", score = 91.3, metric = "Own metric", source = "javascript:alert(1)" },
]
"""
BROKEN_WORDS = r"""() => {
  const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[\p{L}\p{N}_]+/gu)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
      if (lines.size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("site") / "home")
    audit(home, fill(home, selection=(Filtered({"issuer": ("Marlowe",)}),)))
    evaluated(home, VERSION, "둘째 round", ANSWERS[:1], parent="reader")
    (home.root / "config.toml").write_text(CONFIG)
    return home


@pytest.fixture(scope="module")
def page(filled):
    return build_site(filled, filled.root.parent / "out dir").page


@pytest.fixture
def tab(browser, page):
    """The page, reached from the top of the site. It must log nothing and fetch nothing else."""
    tab, complaints, requests = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda happened: complaints.append(happened))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto((page.parent.parent / "index.html").as_uri(), wait_until="commit")
    tab.locator("footer").wait_for()
    tab.wait_for_load_state()
    yield tab
    tab.close()
    assert complaints == []
    assert [url.rpartition("out%20dir/")[2] for url in requests] == [
        "index.html",
        "benchmark/index.html",
    ]


def test_the_page_shows_scores_charts_and_references_apart(tab):
    assert tab.inner_text("h1") == "Ours <b>&</b> theirs"
    assert tab.inner_text(".answer p").startswith("reader@1 and 둘째 round@1 are tied for best")
    assert tab.locator(".place").all_inner_texts() == ["Tied for best"] * 2
    assert tab.locator(".score strong").all_inner_texts() == ["71.4", "50.0"]
    assert "30.0 / 58.8" in tab.inner_text(".categories")
    assert tab.locator(".slices b").all_inner_texts() == ["50.0", "0.0", "100.0", "100.0"]
    for marks in (".rounds circle", ".median_sec circle", ".stack"):
        assert tab.locator(marks).count() == 2
    assert tab.locator(".rounds .link").count() == 1
    assert "91.3" in tab.inner_text("aside.references")
    assert tab.locator("aside.references a").count() == 0
    assert "A real error" in tab.inner_text(".audit")


def test_documents_sort_with_undefined_last_and_open_onto_their_values_as_text(tab):
    tab.locator("summary").first.click()
    table = tab.locator("table.documents").first
    names = table.locator("[aria-controls]")
    table.get_by_role("button", name="Seconds").click()
    assert names.all_inner_texts()[:2] == ["inv-a", "inv-b"]
    table.get_by_role("button", name="Seconds").click()
    assert names.all_inner_texts()[:2] == ["inv-b", "inv-a"]
    assert SCRIPT not in table.inner_text()
    names.first.press("Enter")
    assert f"{SCRIPT}\t– Not scored" in table.inner_text()


def test_a_predicted_key_is_never_shown_as_one_of_the_labels(tab):
    tab.locator("summary").first.click()
    tab.get_by_role("button", name="inv-b").first.click()
    keys = tab.locator(".values:visible tr > :first-child").all_inner_texts()
    assert keys[1:] == [
        *("menu[0].nm", "menu[0].price", "total[0].total_price"),
        "The other predicted values, under their own keys",
        *("other[0]", "other[1]", "other[2]"),
    ]


def test_it_fits_a_phone_and_prints_without_the_closed_tables(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.emulate_media(media="print")
    assert not tab.locator("summary").first.is_visible()
    tab.emulate_media(media="screen")
    tab.locator("summary").first.click()
    tab.locator("[aria-controls]").nth(1).click()
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    cost = tab.locator(".speed thead th").last.bounding_box()
    assert cost["x"] + cost["width"] <= 360
    assert tab.get_by_text("Holds two or more label values.").is_visible()
    assert tab.get_by_text("Keys are ignored.").is_visible()
    assert tab.evaluate(BROKEN_WORDS) == []


def test_a_long_name_does_not_widen_a_phones_page(browser, home, tmp_path):
    version = frozen(home, "long", LABELS)
    evaluated(home, version, "layoutlmv3_base_finetuned_on_receipts_2026_03_14_step_40000", ANSWERS)
    tab = browser.new_page(viewport={"width": 360, "height": 700})
    tab.goto(build_site(home, tmp_path / "out").page.as_uri())
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_every_link_leads_to_evidence_that_verifies_or_to_the_program(page):
    archive, program, *readmes = re.findall('<a href="(.*?)"', page.read_text())
    assert program == "https://code.example/cord-pipeline"
    result = verify(page.parent / unquote(archive))
    assert result.findings[0] in page.read_text()
    assert [verify((page.parent / unquote(to)).parent).verified for to in readmes] == [True, True]


def test_figures_only_leaves_no_value_even_over_an_earlier_site(filled, tmp_path):
    private = ["김치찌개", "8,123", "TICKET", "Oolong", "inv-a", "Hanok", "Marlowe", "shop-labels"]
    build_site(filled, tmp_path)
    full = all_text(tmp_path)
    assert all(text in full for text in private)
    html = build_site(filled, tmp_path, figures_only=True, lang="ko").page.read_text("utf-8")
    assert sorted(contents(tmp_path)) == ["benchmark/index.html", ARCHIVE, "index.html"]
    assert [text for text in private if text in all_text(tmp_path)] == []
    assert verify(tmp_path / ARCHIVE).figures_only
    assert "30.0" in html and "슬라이스별 점수" in html


@pytest.mark.parametrize("name", ["index.html", "benchmark/index.html"])
def test_a_page_of_the_users_own_is_not_replaced(filled, tmp_path, name):
    build_site(filled, tmp_path)
    (tmp_path / name).write_text("<h1>Our company</h1>")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="was not written by `site`"):
        build_site(filled, tmp_path)
    assert contents(tmp_path) == before


def test_of_very_many_slices_the_largest_are_charted(home, tmp_path):
    shops = [*(f"s{number:02}" for number in range(40)), "s39"]
    labels = [{"id": n, "labels": {"a": "1"}, "slices": {"shop": s}} for n, s in enumerate(shops)]
    evaluated(home, frozen(home, "many", labels), "reader", [{"id": 0, "prediction": {"a": "1"}}])
    html = build_site(home, tmp_path / "out", public=["many-v1"]).page.read_text("utf-8")
    assert re.findall(r"shop</span> (\w+)", html) == ["s39", *shops[:29]]
    assert "the 30 largest of the 40 slices by shop" in html


def test_the_same_home_gives_the_same_bytes(filled, page, tmp_path):
    assert contents(build_site(filled, tmp_path).page.parent) == contents(page.parent)


def test_a_system_that_was_not_chosen_appears_nowhere(filled, tmp_path):
    build_site(filled, tmp_path, systems=["둘째 round@1"])
    assert "reader" not in all_text(tmp_path)


def test_a_long_table_keeps_the_lowest_scores(filled, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENTS", 4)
    html = build_site(filled, tmp_path, systems=["reader"]).page.read_text("utf-8")
    assert "4 lowest-scoring of the 5" in html and "inv-b" in html and "inv-a" not in html


@pytest.mark.parametrize(
    ("choice", "hint"),
    [
        ({"systems": ["raeder"]}, "'reader'"),
        ({"versions": ["shop"]}, VERSION),
        ({"lang": "fr"}, "ko"),
    ],
)
def test_an_unknown_name_is_refused_with_the_right_one(filled, tmp_path, choice, hint):
    with pytest.raises(InputError, match=hint):
        build_site(filled, tmp_path / "out", **choice)
    assert not (tmp_path / "out").exists()


def test_input_paths_get_a_section_each_and_a_keyless_system_gets_no_zero(home, tmp_path):
    labels = [{"id": "a", "input_path": p, "labels": {"total": "15"}} for p in ("ocr", "xml")]
    version = frozen(home, "paths", labels)
    answers = [
        {"id": "a", "input_path": "ocr", "prediction": {"total": "76"}},
        {"id": "a", "input_path": "xml", "prediction": {"total": "15.00"}},
    ]
    evaluated(home, version, "keyed", answers)
    evaluated(home, version, "lines", [{"id": "a", "input_path": "ocr", "cells": ["15"]}])
    page = build_site(home, tmp_path / "out", public=["paths-v1"]).page
    html = page.read_text("utf-8")
    assert re.findall("<strong>(.*?)</strong>", html) == ["0.0", "100.0"]
    assert "normalized/2 does not apply" in html and "Different number" in html
    assert [verify(each).verified for each in (page.parent / "paths-v1").iterdir()] == [True] * 3
    assert [verify(archive).verified for archive in page.parent.glob("*.zip")] == [True, True]
