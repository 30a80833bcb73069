import json
import subprocess
import sys
import threading

import pytest

from cord_pipeline.web.rounds import routes
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.review.audit.shop import freeze_next, labels_of, receipt
from cord_pipeline_tests.review.queues import page_file
from cord_pipeline_tests.web.rounds.rounds import ODD, PAIR, two_rounds, write_files
from cord_pipeline_tests.web.screens import PHONE, SCRIPT, cut_off, expect, press, retype

WITHOUT_A_HOME = """
import sys
sys.modules.update(duckdb=None, dagster=None)
from cord_pipeline.cli.main import main
main()
"""


@pytest.fixture
def open_file(browser):
    """Open a file with no network. It may raise no error and ask for nothing else."""
    faults = []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: faults.append(said.text))
        page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
        yield lambda file: page.goto(file.as_uri()) and page
    assert faults == []


@pytest.fixture(params=["app", "file of a home", "file of three files"])
def screen(request, home, tmp_path, cli):
    file = tmp_path / "out" / "rounds.html"
    if request.param == "file of three files":
        arguments = ["compare", *write_files(tmp_path), "--html", file]
        subprocess.run([sys.executable, "-c", WITHOUT_A_HOME, *arguments], check=True)
        assert not home.root.exists()
    else:
        two_rounds(home)
        if request.param == "app":
            return request.getfixturevalue("visit")("/rounds")
        said = cli("compare", "shop-v1", "old", "new", "--html", file).stderr
        assert "holds the documents' values, and the pages of 1" in said
    page = request.getfixturevalue("open_file")(file)
    expect(page.locator("#holds")).to_contain_text("holds the documents' values")
    return page


def listed(page):
    return page.locator("#documents .name")


def rows(page, selector):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
    return page.locator(f"{selector} tbody tr").evaluate_all(cells)


def test_from_the_verdict_through_the_filters_to_a_document_beside_its_page(screen):
    page = screen
    expect(page.locator("#found")).to_have_text("4 documents: 7 broken, 1 fixed, 1 still wrong")
    expect(page.locator("#gate")).to_have_text("The gate is undecided.")
    expect(page.locator(".plot .whisker")).to_have_count(2)
    expect(listed(page)).to_have_text(["c", "a", "b", ODD])
    assert [(row[0], *row[5:7]) for row in rows(page, "#slices")][:2] == [
        ("shop=north", "7", "0"),
        ("shop=south", "0", "1"),
    ]

    page.get_by_role("link", name="menu.nm", exact=True).click()
    expect(listed(page)).to_have_text(["a", "c", ODD])
    page.get_by_label("Slice", exact=True).select_option("shop=north")
    expect(listed(page)).to_have_text(["a", "c"])
    page.get_by_label("Cause").select_option("near miss")
    expect(listed(page)).to_have_text(["a"])
    page.go_back()
    expect(listed(page)).to_have_text(["a", "c"])
    listed(page).get_by_text("a").click()
    page.reload()

    expect(page.locator("tr[aria-current] td")).to_have_text(["Tea", "Tea", "Teenear miss"])
    expect(page.locator("#counts")).to_have_text("2 broken")
    expect(page.locator(".viewer-box.chosen")).to_have_attribute(
        "style", "left: 10%; top: 10%; width: 10%; height: 5%;"
    )
    press(page, "ArrowRight")
    expect(page.locator("#notes")).to_contain_text("failed on this document")
    expect(page.locator(".viewer-empty")).to_be_visible()
    expect(page.locator("#next")).to_be_hidden()
    page.set_viewport_size(PHONE)
    assert cut_off(page) == []
    press(page, "q")
    expect(listed(page)).to_have_text(["a", "c"])
    expect(page.locator("#found")).to_be_visible()
    assert cut_off(page) == []

    page.locator("#slices a").last.click()
    expect(listed(page)).to_have_text([ODD])
    listed(page).get_by_role("link").click()
    expect(page.locator("tr[aria-current] .wrong span")).to_have_text([SCRIPT, SCRIPT])
    assert page.evaluate("window.ran") is None


def test_a_label_is_mended_from_there_through_the_audit(home, visit, client):
    two_rounds(home)
    page = visit(f"{PAIR}#change=broken&document=a")
    expect(page.locator("tr[aria-current]")).to_contain_text("Tee")
    press(page, "n", "m")
    expect(page.locator(".row[aria-current]")).to_contain_text("menu[1].nm")
    retype(page, "Pue")
    press(page, "ArrowRight")
    expect(page.locator("#fields tr.broken ins")).to_have_text("Ann mended it to Pue")
    assert page.url.endswith(f"{PAIR}#change=broken&document=a")
    assert freeze_next(client).json()["version"] == "shop-v2"
    assert labels_of(home, "shop-v2")[0] == receipt(second="Pue")


def test_the_picker_chooses_rounds_and_versions(home, visit):
    two_rounds(home)
    frozen(home, "other", [{"id": "a", "labels": receipt()}])
    evaluated(home, "other-v1", "only", [{"id": "a", "prediction": receipt()}])
    evaluated(home, "shop-v1", "third", home.root.parent / "old.jsonl")
    page = visit("/rounds")
    expect(page.locator("#verdict")).to_contain_text("third@1 shows no clear change from new@1")
    expect(page.locator(".plot .whisker")).to_have_count(3)
    page.get_by_label("Baseline").select_option("old@1")
    expect(page.locator("#found")).to_contain_text("0 broken, 0 fixed, 2 still wrong")
    page.get_by_label("Version").select_option("other-v1")
    expect(page.locator("main")).to_contain_text("other-v1 has one round")


def test_a_slow_comparison_shows_a_waiting_page_and_then_the_view_that_was_asked_for(
    home, visit, monkeypatch
):
    two_rounds(home)
    release, draw = threading.Event(), routes.draw_screen
    monkeypatch.setattr(routes, "draw_screen", lambda *given: release.wait(60) and draw(*given))
    monkeypatch.setattr("cord_pipeline.web.prepared.PATIENCE_SECONDS", 0.5)
    page = visit(f"{PAIR}#change=fixed")
    expect(page.locator("h1")).to_have_text("Working it out")
    release.set()
    expect(listed(page)).to_have_text(["b"])


def test_on_cord_the_screens_counts_equal_those_of_compare(home, cord, cli, visit):
    frozen(home, "cord", cord / "labels.jsonl")
    for system in ("qwen", "donut"):
        evaluated(home, "cord-v1", system, cord / "predictions" / f"{system}.jsonl")
    report = json.loads(cli("compare", "cord-v1", "qwen", "donut", "--json").stdout)
    values, page = report["values"], visit("/rounds")
    expect(page.locator("#verdict")).to_have_text(report["sentence"])
    expect(page.locator("#found")).to_contain_text(
        f"100 documents: {values['broken_count']} broken, {values['fixed_count']} fixed"
    )
    shown = {row[0].split()[0]: row[2:7] for row in rows(page, "#keys")}
    changed = {row["key"]: [str(row["broken"]), str(row["fixed"])] for row in values["by_key"]}
    for key in report["keys"]:
        scores = [f"{100 * key['before']:.1f}", f"{100 * key['after']:.1f}"]
        cells = shown[key["name"]]
        assert list(map(float, cells[:2])) == pytest.approx(list(map(float, scores)), abs=0.11)
        assert cells[3:] == changed.get(key["name"], ["0", "0"])
    for change, column in (("broken", 4), ("fixed", 5)):
        ids = [value["id"] for value in values[change]]
        page.get_by_label("Change").select_option(change)
        expect(page.locator("#found")).to_contain_text(f"{len(set(ids))} documents:")
        counts = {row[0]: int(row[column]) for row in rows(page, "#documents")}
        assert counts == {name: ids.count(name) for name in counts} != {}


def test_labels_cannot_put_a_picture_from_outside_their_folder_into_the_file(cli, tmp_path):
    labels, *answers = write_files(tmp_path / "given")
    page_file(tmp_path / "private.png")
    labels.write_text(labels.read_text().replace("a.png", "../private.png"))
    said = cli("compare", labels, *answers, "--html", tmp_path / "out.html").stderr
    assert "The pages are left out" in said
    assert "image/jpeg" not in (tmp_path / "out.html").read_text()


def test_the_file_keeps_to_its_size_and_never_takes_the_place_of_an_input(
    cli, tmp_path, monkeypatch
):
    files = write_files(tmp_path)
    assert ".html" in cli("compare", *files, "--html", files[0], exits=2).stderr
    monkeypatch.setattr("cord_pipeline.web.rounds.offline.MOST_IMAGE_BYTES", 100)
    printed = cli("compare", *files, "--json", "--html", tmp_path / "out.html").stdout
    assert json.loads(printed)["values"]["broken_count"] == 7
    written = (tmp_path / "out.html").read_text()
    assert ("image/jpeg" in written, "are left out" in written) == (False, True)
