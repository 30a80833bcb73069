"""`cord-pipeline ui` for real: the web server in Chromium, and the daemon behind it."""

from pathlib import Path
from typing import NamedTuple

import pytest

from cord_pipeline.orchestration.instance import open_instance
from cord_pipeline.store.home import Home
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.orchestration.served_home import (
    PATIENCE,
    answers,
    configure,
    eventually,
    fill,
    is_listening,
    running_ui,
)
from cord_pipeline_tests.orchestration.test_lineage import SIX, query

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.timeout(1200)

OUTCOMES = {
    "b-v1/round-1": "SUCCESS",
    "b-v1/round-2": "SUCCESS",
    "b-v1/round-3": "FAILURE",
    "b-v1/typo": "FAILURE",
    "b-v1/broken": "FAILURE",
    "b-v2/fading": "FAILURE",
    "b-v2/steady": "SUCCESS",
}


class Served(NamedTuple):
    home: Home
    folder: Path
    server: object
    port: int
    runs: dict  # each partition's first


@pytest.fixture(scope="module")
def served(tmp_path_factory, browser):
    """The UI, once the sensor has emptied the inbox and the schedule has ticked."""
    folder = tmp_path_factory.mktemp("ui")
    fill(home := Home(folder / "it's 홈"), folder)
    with running_ui(home) as (server, port), open_instance(home) as instance:

        def first_runs():
            return {run.tags["dagster/partition"]: run for run in instance.get_runs()}

        eventually(lambda: "b-v2/steady" in first_runs())
        configure(home, folder, live=False)
        for key in OUTCOMES:
            eventually(lambda key=key: (run := first_runs().get(key)) and run.is_finished)
        eventually(lambda: all(run.is_finished for run in instance.get_runs()))
        yield Served(home, folder, server, port, first_runs())


@pytest.fixture
def page(served, browser):
    url = f"http://127.0.0.1:{served.port}"
    page = browser.new_page(base_url=url, viewport={"width": 1500, "height": 900})
    page.route(lambda asked: not asked.startswith(url), lambda route: route.abort())
    page.set_default_timeout(PATIENCE * 1000)
    yield page
    page.close()


def in_sight(page, text):
    expect(page.get_by_text(text).last).to_be_in_viewport(timeout=PATIENCE * 1000)


def test_a_run_is_red_where_its_round_is_worse_broken_or_has_no_such_parent(served):
    assert {key: run.status.value for key, run in served.runs.items()} == OUTCOMES


def test_rounds_that_land_together_meet_their_parents_and_no_other_system(served, page):
    assert query(
        served.home, "SELECT system, baseline FROM comparison WHERE version = 'b-v1' ORDER BY 1"
    ) == [("round-2", "round-1@1"), ("round-3", "round-2@1")]
    page.goto("/assets/comparison?view=partitions&partition=b-v1/round-3")
    in_sight(page, "round-3@1 is worse than round-2@1 under normalized/2 (-88.9 points")


def test_the_gate_is_a_check_that_each_partition_keeps(page):
    page.goto("/assets/comparison?view=checks")
    page.get_by_role("tab", name="Partitions").nth(1).click()
    in_sight(page, "Failed (3)")
    in_sight(page, "Passed (3)")
    for key, said in {
        "b-v2/fading": "The gate fails against fading@1.",
        "b-v1/round-3": "The gate fails against round-2@1.",
        "b-v1/typo": "Did you mean 'round-1'?",
    }.items():
        page.get_by_text(key).first.click()
        in_sight(page, said)
    page.get_by_role("tab", name="Execution history").click()
    for key, outcome in {"b-v2/fading": "Failed", "b-v2/steady": "Passed"}.items():
        page.get_by_role("row").filter(has_text=key).get_by_text(outcome).first.wait_for()


def test_a_broken_round_opens_on_its_reason(served, page):
    page.goto(f"/runs/{served.runs['b-v1/broken'].run_id}")
    in_sight(page, "predictions.jsonl, line 2: the JSON is not valid")
    said = page.get_by_text("the JSON is not valid").last.inner_text()
    assert "the JSON is not valid" in said.splitlines()[0]


def test_the_sensor_remembers_each_round_and_says_why_it_passes_one_over(served, page):
    page.goto("/locations/cord_pipeline/sensors/inbox")
    page.get_by_text('"b-v1/round-2": ').first.wait_for()
    page.get_by_role("button", name="0 runs requested").first.click()
    in_sight(page, "inbox/b-v1/empty was passed over: it holds no outputs.")
    in_sight(page, "There is no benchmark version 'b-v9'")
    with open_instance(served.home) as instance:
        assert sum("dagster/sensor_name" in run.tags for run in instance.get_runs()) == 4


def test_the_summary_leads_with_its_score_in_points(page):
    page.goto("/assets/summary?view=partitions&partition=b-v1/round-1")
    in_sight(page, "round-1@1 scores 77.8")  # 7 of 9
    assert "0.777" not in page.inner_text("body")


def test_the_ui_shows_the_lineage_and_materialises_a_partition(served, page):
    write_jsonl(served.folder / "saved.jsonl", answers("abcdefgh"))
    page.goto("/locations/cord_pipeline/jobs/evaluate")
    page.get_by_text(SIX[0], exact=True).wait_for()
    page.set_viewport_size({"width": 5000, "height": 1000})  # only the nodes in view are drawn
    for name in SIX:
        page.get_by_text(name, exact=True).first.wait_for(state="attached")
    page.get_by_role("button", name="Materialize all").click()
    page.get_by_text("Select a partition or create one").click()
    page.get_by_role("menuitem").filter(has_text="b-v1/round-1").click()
    page.get_by_text("Launch runs to materialize").click()  # closes the list
    with page.expect_response(lambda answer: "LaunchPipelineExecution" in answer.url):
        page.get_by_role("button", name="Launch 1 run").click()
    compared = "SELECT evaluation, baseline FROM comparison WHERE system = 'round-1'"
    assert eventually(lambda: query(served.home, compared)) == [(2, "round-1@1")]


def test_sigterm_ends_a_ui_that_a_script_started_and_frees_its_port(served):
    served.server.terminate()
    served.server.wait(PATIENCE)
    eventually(lambda: not is_listening(served.port))
