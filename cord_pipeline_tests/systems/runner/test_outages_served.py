"""Each kind of outage, from a loopback server, through each kind of system."""

import json
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import pytest
from PIL import Image

from cord_pipeline.store.database import reading
from cord_pipeline.systems.interface import SystemUnavailable, Task
from cord_pipeline.systems.runner import attempts
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline_tests.homes import frozen
from cord_pipeline_tests.systems.dask_cluster import dask_cluster
from cord_pipeline_tests.systems.kinds.test_openai_service import completion
from cord_pipeline_tests.systems.loopback import Reply, serving
from cord_pipeline_tests.systems.rigs import configure, python_command, write_script

SIZE = 4
ANSWER = '{"total": "5"}'
SIGN_IN = '<!DOCTYPE html><html><script>go({"total": "1"})</script><form>Sign in</form></html>'
OUTAGES = {
    "500": Reply("boom", 500),
    "error page": "<html><h1>Bad gateway</h1></html>",
    "sign-in page": SIGN_IN,
    "error inside a 200": {"error": {"message": "Provider returned error", "code": 502}},
    "message inside a 200": {"status": "failed", "detail": "no capacity"},
    "blank": "",
    "queued": Reply({"job": "7", "total": "1"}, 202),
    "no credit": Reply("", 402),
    "no credit, as a 400": Reply({"error": {"message": "Your balance is too low"}}, 400),
    "no quota": Reply({"error": {"code": "insufficient_quota"}}, 429),
    "too large": Reply("", 413),
    "hangs up": None,
    "ended in an error": completion(ANSWER, "error"),
    "aborted": completion('{"total": "', "abort"),
}
CLIENT = """
    import http.client, sys

    def read(document):
        connection = http.client.HTTPConnection("127.0.0.1", PORT)
        connection.request("POST", "/", b"page")
        reply = connection.getresponse()
        if reply.status >= 400:
            raise RuntimeError
        return reply.read().decode()

    if __name__ == "__main__":
        print(read(sys.argv[1]))
"""


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    monkeypatch.setattr(attempts, "FIRST_WAIT_SECONDS", 0.001)
    for number in range(SIZE):
        Image.new("L", (8, 8), number).save(tmp_path / f"{number}.png")
    return [Task(str(n), tmp_path / f"{n}.png", keys=("total",)) for n in range(SIZE)]


@contextmanager
def configured(home, kind):
    """The system `mine`. Its service gives `good` answers, and then the reply `outage`."""
    state = SimpleNamespace(good=0, outage=None)

    def respond(_):
        state.good -= 1
        well = completion(ANSWER) if kind == "openai" else ANSWER
        return well if state.good >= 0 else state.outage

    with serving(respond) as service:
        write_script(home.root / "client.py", CLIENT.replace("PORT", str(service.server_port)))
        tables = {
            "http": {"url": service.url},
            "openai": {"base_url": service.url, "model": "m"},
            "python": {"function": "client:read"},
            "command": {"command": python_command("-S", "client.py")},
        }
        state.system = configure(home.root, kind=kind, retries=1, **tables[kind])
        yield state


def check_outage(tasks, service, outage, start, **options):
    answers = []
    run = partial(run_system, service.system, on_answer=answers.append, needs_known_keys=True)
    service.good, service.outage = start, OUTAGES[outage]
    with pytest.raises(SystemUnavailable):
        run(tasks, **options)
    assert len(answers) == start, outage
    service.good = SIZE - start  # enough only if no document is asked for twice
    run(tasks[start:], answered=list(zip(tasks, answers, strict=False)), **options)
    assert [answer.tree for answer in answers] == [{"total": ["5"]}] * SIZE, outage


@pytest.mark.parametrize("start", [0, SIZE // 2])
@pytest.mark.parametrize(
    ("kind", "outages"),
    [
        ("http", list(OUTAGES)),
        ("openai", list(OUTAGES)),
        ("python", ["500", "sign-in page"]),
        ("command", ["500", "error inside a 200"]),
    ],
)
def test_an_outage_stores_no_failure_and_the_run_goes_on_after_it(
    home, tasks, kind, outages, start
):
    with configured(home, kind) as service:
        for outage in outages:
            check_outage(tasks, service, outage, start)


def test_an_outage_on_a_cluster_is_one_too(home, tasks, tmp_path):
    pytest.importorskip("distributed")
    with dask_cluster(tmp_path / "cluster") as dask, configured(home, "command") as service:
        dask.start_workers(["--no-nanny"])
        for start in (0, SIZE // 2):
            check_outage(tasks, service, "500", start, scheduler=dask.address)


def test_the_command_exits_2_without_a_score_and_then_finishes(home, tasks, cli):
    frozen(
        home, "b", [{"id": t.id, "file_name": t.file.name, "labels": {"total": "5"}} for t in tasks]
    )
    with configured(home, "http") as service:
        service.good, service.outage = 2, SIGN_IN
        assert "2 of 4 documents are saved" in cli("evaluate", "b-v1", "mine", exits=2).stderr
        with reading(home) as db:
            assert db.value("SELECT count(*) FROM summary") == 0
        service.good = 2
        result = json.loads(cli("evaluate", "b-v1", "mine", "--json").stdout)
    assert (result["evaluation"], result["scores"]["fields"]["f1_pooled"]) == (1, 1)
