import html
import io
import re

from PIL import Image

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.store.database import reading
from cord_pipeline.web.audit import evaluation_routes
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.review.audit.shop import (
    LABELS,
    MINE,
    freeze_next,
    labels_of,
    mark,
    mend,
    misread_shop,
    receipt,
    shop,
    table,
    text_of,
)

SCRIPT = "</script><script>alert('\"')</script>"


def crawl(client):
    """Every page that links lead to from the first one. Each must open."""
    pages, waiting = {}, [client.base_url.join("/audit")]
    while waiting:
        if (address := waiting.pop()) not in pages:
            page = client.get(address, follow_redirects=True).raise_for_status()
            pages[address] = page.text
            links = re.findall(r'<a [^>]*href="([^"#]+)', page.text)
            found = (page.url.join(html.unescape(link)) for link in links)
            waiting += [each for each in found if each.path.startswith("/audit")]
    return "".join(pages.values())


def test_an_empty_home_shows_how_to_begin_and_is_not_created(home, client):
    assert "cord-pipeline freeze" in client.get("/audit").text
    assert not home.root.exists()


def test_odd_names_make_working_links_and_values_stay_text(home, client):
    name, system = "영수증 a+b", "모델 lr=0.1, b+"
    document = {"id": f"../a/b?c#d%20 {SCRIPT}", "input_path": "o c+r"}
    labels = {SCRIPT: SCRIPT, "상호": "김밥천국"}
    frozen(home, name, [{**document, "labels": labels, "slices": {"x": SCRIPT}, "note": SCRIPT}])
    for number, each in enumerate([system, "other"]):
        answer = {SCRIPT: "<script>오독", "상호": "김밥천국" * (number + 1)}
        evaluated(home, f"{name}-v1", each, [{**document, "prediction": answer}])
    at = f"/audit/{name}-v1/labels"
    mend(client, "상호", SCRIPT, at=f"{at}/0", reviewer=SCRIPT).raise_for_status()
    freeze_next(client, f"{name}-v1", at).raise_for_status()

    pages = crawl(client)
    assert "<script>" not in pages
    for text in (document["id"], system, "<script>오독", f"diff '{name}-v1' '{name}-v2'"):
        assert text in text_of(pages)


def test_unknown_addresses_are_explained(home, client):
    misread_shop(home)
    for address, reason in [
        ("/audit/shop-v9/labels", "Did you mean 'shop-v1'"),
        (MINE.replace("mine@1", "yours"), "'yours' was not evaluated"),
        (MINE.replace("@1", "@7"), "no evaluation mine@7"),
        (MINE.replace("default", "xml"), "no input path 'xml'"),
        (f"{MINE}/documents/3", "no document at place 3"),
        (f"{MINE}/documents/0?protocol=tree", "No values were judged under 'tree'"),
        (f"{LABELS}/{10**30}", "less than"),
        (f"{LABELS}/a", "valid integer"),
        ("/audit/shop-v1/images/0/1", "no such page"),
        ("/static/audit/absent.js", "Not Found"),
    ]:
        page = client.get(address, headers={"Accept": "text/html"})
        assert page.status_code in (400, 404)
        assert reason in text_of(page.text)


def test_a_document_shows_its_image_or_says_that_it_has_none(home, client):
    misread_shop(home)
    assert Image.open(io.BytesIO(client.get("/audit/shop-v1/images/0/0").content)).size == (
        400,
        600,
    )
    assert client.get("/audit/shop-v1/images/1/0").status_code == 404
    for address in (f"{MINE}/documents", LABELS):
        assert 'data-pages="1"' in client.get(f"{address}/0").text
        assert '"viewer-empty">There is no image' in client.get(f"{address}/1").text


def test_values_are_judged_under_the_protocol_that_is_chosen(home, client):
    shop(home, receipt())
    evaluated(home, "shop-v1", "mine", [{"id": "a", "prediction": receipt(total="3.000")}])
    exact, by_kind = (
        text_of(client.get(f"{MINE}/documents/0", params={"protocol": name}).text)
        for name in ("fields", "normalized")
    )
    assert "total_price 3,000 number format missed" in exact
    assert "total_price 3,000 found Predicted: 3.000" in by_kind


def test_the_list_names_failed_and_missing_answers_and_is_sorted_and_paged(
    home, client, monkeypatch
):
    shop(home, receipt(), receipt(), receipt())
    answers = [{"id": "a", "prediction": receipt()}, {"id": "b", "err": "out of memory"}]
    evaluated(home, "shop-v1", "mine", answers)
    monkeypatch.setattr(evaluation_routes, "PAGE_ROWS", 2)
    lowest = f"{MINE}?order=lowest"
    assert table(client, lowest) == ["b failed 0.0 5 0 0 0", "c missing 0.0 5 0 0 0"]
    assert table(client, f"{lowest}&start=2") == ["a 100.0 0 0 0 0"]
    assert "The system failed: out of memory" in client.get(f"{MINE}/documents/1").text


def test_pages_open_for_a_headline_that_judges_no_values_or_does_not_apply(home, client):
    records = [{"id": "a", "labels": receipt()}, {"id": "b", "labels": {}}]
    frozen(home, "shop", records, ScoringConfig(headline="tree"))
    evaluated(home, "shop-v1", "mine", [{"id": "a", "prediction": receipt()}])
    evaluated(home, "shop-v1", "lines", [{"id": "a", "text_blocks": ["Tea", "Pue"]}])
    assert "text_blocks[1] Pue not reviewed" in text_of(crawl(client))


def test_input_paths_have_their_own_marks_and_mends(home, client):
    both = [{"id": "a", "input_path": path} for path in ("ocr", "xml")]
    frozen(home, "shop", [{**each, "labels": receipt()} for each in both])
    evaluated(home, "shop-v1", "mine", [{**each, "prediction": receipt("Tee")} for each in both])
    xml = MINE.replace("default", "xml")
    assert mark(client, "caption", at=f"{xml}/documents/0").status_code == 404
    mark(client, "caption", at=f"{xml}/documents/1")
    on_ocr, on_xml = table(client, "/audit")
    assert re.fullmatch("mine@1 ocr .* 0 of 1 marked", on_ocr)
    assert re.fullmatch("mine@1 xml .* 1 of 1 marked", on_xml)
    mend(client, "menu[0].nm", "Tee", at=f"{LABELS}/1")
    freeze_next(client)
    assert labels_of(home, "shop-v2") == [receipt(), receipt("Tee")]


def test_another_site_can_neither_mark_mend_freeze_nor_read(home, client):
    misread_shop(home)
    mend(client, "menu[0].nm", "Tee")
    client.headers["Origin"] = "https://other.example"
    for refused in (
        mark(client, "caption"),
        mend(client, "menu[1].nm", "Pue"),
        freeze_next(client),
        client.get("/audit/shop-v1/images/0/0"),
    ):
        assert refused.status_code == 403
    with reading(home) as db:
        tables = ("audit_marks", "label_mends", "versions")
        assert [db.value(f"SELECT count(*) FROM {name}") for name in tables] == [0, 1, 1]
