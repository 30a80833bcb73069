"""`cord-pipeline ui` for real: the web server in Chromium, and the daemon behind it."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

import pytest

from cord_pipeline.orchestration.instance import open_instance
from cord_pipeline.store.home import HOME_VARIABLE, Home
from cord_pipeline_tests.conftest import COMMAND, write_jsonl
from cord_pipeline_tests.evaluation.conftest import configure_reader, text_documents
from cord_pipeline_tests.homes import frozen
from cord_pipeline_tests.orchestration.test_lineage import SIX, query

ANSWERS = [{"id": text, "prediction": {"t": text}} for text in "ab"]
PATIENCE = 180


def eventually(find):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(1)
    return found


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ui")
    home = Home(folder / "it's 홈")
    environment = {**os.environ, HOME_VARIABLE: str(home.root)}
    frozen(home, "b", text_documents(folder, "ab"))
    configure_reader(home, folder, 'live = true\n[schedule]\ncron = "* * * * *"')
    saved = write_jsonl(folder / "saved.jsonl", ANSWERS)
    evaluate = [*COMMAND, "evaluate", "b-v1", "saved", "--predictions", saved]
    subprocess.run(evaluate, env=environment, check=True)
    write_jsonl(home.inbox / "b-v1" / "round-2" / "predictions.jsonl", ANSWERS[:1])
    (home.inbox / "b-v1" / "round-2" / "DONE").write_text('parent = "saved"')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listening():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    ui = [*COMMAND, "ui", "--port", str(port)]
    with subprocess.Popen(ui, env=environment, cwd=folder, start_new_session=True) as server:
        try:
            eventually(listening)
            yield home, f"http://127.0.0.1:{port}", saved
        finally:
            server.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                server.wait(30)
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def successful_runs(home, tag):
    with open_instance(home) as instance:
        return [run for run in instance.get_runs() if run.is_success and tag in run.tags]


def test_the_ui_shows_the_lineage_and_the_commands_run_and_materialises_a_partition(
    served, browser
):
    from playwright.sync_api import expect

    home, url, saved = served
    page = browser.new_page(viewport={"width": 2000, "height": 1000})
    page.route(lambda asked: not asked.startswith(url), lambda route: route.abort())
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(f"{url}/runs")
    page.get_by_text("b-v1/saved").first.wait_for()

    write_jsonl(saved, ANSWERS[1:])
    page.goto(f"{url}/locations/cord_pipeline/jobs/evaluate")
    page.get_by_text(SIX[0], exact=True).wait_for()
    page.set_viewport_size({"width": 5000, "height": 1000})  # only the nodes in view are drawn
    for name in SIX:
        expect(page.get_by_text(name, exact=True).first).to_be_attached(timeout=PATIENCE * 1000)
    page.get_by_role("button", name="Materialize all").click()
    page.get_by_text("Select a partition or create one").click()
    page.get_by_role("menuitem").filter(has_text="b-v1/saved").click()
    page.get_by_text("Launch runs to materialize").click()  # closes the list
    with page.expect_response(lambda answer: "LaunchPipelineExecution" in answer.url):
        page.get_by_role("button", name="Launch 1 run").click()
    page.close()
    complete = "SELECT evaluation FROM evaluations WHERE system = 'saved' AND complete ORDER BY 1"
    eventually(lambda: query(home, complete) == [(1,), (2,)])


def test_the_schedule_launches_a_run_of_the_live_system(served):
    home, *_ = served
    (run, *_) = eventually(lambda: successful_runs(home, "dagster/schedule_name"))
    assert run.tags["dagster/partition"] == "b-v1/mine"
    headline = "SELECT value FROM summary WHERE system = 'mine' AND evaluation = 1 AND headline"
    assert query(home, headline) == [(1.0,)]


def test_the_sensor_evaluates_a_landed_round_once(served):
    home, *_ = served
    eventually(lambda: successful_runs(home, "dagster/sensor_name"))

    def looked_again():
        with open_instance(home) as instance:
            (inbox,) = [s for s in instance.all_instigator_state() if s.instigator_name == "inbox"]
            return len(instance.get_ticks(inbox.instigator_origin_id, inbox.selector_id)) > 2

    eventually(looked_again)
    with open_instance(home) as instance:
        assert sum("dagster/sensor_name" in run.tags for run in instance.get_runs()) == 1
    compared = "SELECT relation, baseline[:5] FROM comparison WHERE system = 'round-2'"
    assert query(home, compared) == [("parent", "saved")]
