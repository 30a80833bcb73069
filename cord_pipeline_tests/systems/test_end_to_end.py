"""Configured systems through the real `evaluate`: kills, Ctrl-C, keys and a cluster."""

import json
import os
import signal
import subprocess
from collections import Counter

import psutil
import pytest
from PIL import Image

from cord_pipeline_tests.conftest import COMMAND, write_jsonl
from cord_pipeline_tests.systems.dask_cluster import dask_cluster
from cord_pipeline_tests.systems.loopback import Reply, serving
from cord_pipeline_tests.systems.rigs import (
    KEY,
    is_gone,
    lines_of,
    python_system,
    wait_until,
    write_config,
)

IDS = [f"{number:02}" for number in range(12)]
EVALUATE = ["evaluate", "b-v1", "mine", "--json"]

# Right on the 8 documents whose number 3 does not divide. The last four wait while `hold` exists.
READER = """
    import os, time

    def note(file, text):
        with open(file, "a") as notes:
            print(text, file=notes)

    note("loads", os.getpid())

    def read(document, task):
        print("chatter")
        number = int(task.id)
        while number >= 8 and os.path.exists("hold"):
            note("held", os.getpid())
            time.sleep(0.05)
        note("done", task.id)
        return {"total": f"{number}.00" if number % 3 else "wrong"}
"""


@pytest.fixture(autouse=True)
def benchmark(tmp_path, cli):
    for name in IDS:
        Image.new("L", (8, 8), int(name)).save(tmp_path / f"{name}.png")
    labels = [
        {"id": name, "file_name": f"{name}.png", "labels": {"total": f"{int(name)}.00"}}
        for name in IDS
    ]
    cli("freeze", "b", write_jsonl(tmp_path / "labels.jsonl", labels))


def start(*options):
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [*COMMAND, *EVALUATE, *options], stdout=pipe, stderr=pipe, text=True, start_new_session=True
    )


def held_processes(home, count):
    wait_until(lambda: len(set(lines_of(home.root / "held"))) == count)
    return set(lines_of(home.root / "held"))


def result_of(printed):
    result = json.loads(printed)
    assert result["scores"]["fields"]["f1_pooled"] == pytest.approx(8 / 12)
    return result


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_resumes_to_the_scores_of_an_unbroken_one(home, cli, stop, status):
    python_system(home.root, READER, concurrency=2)
    (home.root / "hold").touch()
    with start() as run:
        try:
            children = held_processes(home, 2)
        finally:
            os.killpg(run.pid, stop)
        printed, complaints = run.communicate()
    assert (run.returncode, printed) == (status, "")
    assert "Traceback" not in complaints
    wait_until(lambda: all(map(is_gone, children)))
    (home.root / "hold").unlink()

    resumed = result_of(cli(*EVALUATE).stdout)
    assert sorted(lines_of(home.root / "done")) == IDS
    unbroken = result_of(cli(*EVALUATE).stdout)
    assert (resumed["evaluation"], unbroken["evaluation"]) == (1, 2)
    assert resumed["scores"] == unbroken["scores"]


def test_a_cluster_gives_the_local_scores_also_when_a_worker_is_killed(home, cli, tmp_path):
    pytest.importorskip("distributed")
    python_system(home.root, READER)
    local = result_of(cli(*EVALUATE).stdout)
    with dask_cluster(tmp_path / "cluster") as dask:
        dask.start_workers(["--no-nanny", "--nthreads", "4"], ["--nthreads", "4"])
        (home.root / "loads").unlink()
        whole = result_of(cli(*EVALUATE, "--scheduler", dask.address).stdout)
        assert list(map(is_gone, lines_of(home.root / "loads"))) == [True, True]

        (home.root / "hold").touch()
        with start("--scheduler", dask.address) as run:
            try:
                held_processes(home, 2)
                children = psutil.Process(dask.processes[1].pid).children()
                dask.processes[1].kill()
                wait_until(lambda: all(is_gone(child.pid) for child in children))
            finally:
                (home.root / "hold").unlink()
            printed, complaints = run.communicate()
    assert (run.returncode, complaints) == (0, "")
    assert local["scores"] == whole["scores"] == result_of(printed)["scores"]


def test_a_wrong_key_records_no_score_and_no_key_is_written_anywhere(
    home, cli, tmp_path, monkeypatch
):
    def respond(request):
        sent, name = request.headers["Authorization"], request.path.removeprefix("/")
        calls[name] += 1
        if sent != f"Bearer {KEY}":
            return Reply(f"Unknown key: {sent}", 401)
        return Reply(sent, 500) if name in failing else {"total": sent}

    calls, failing = Counter(), {"00"}
    with serving(respond) as service:
        url = service.url + "/{document_id}"
        write_config(home.root, kind="http", url=url, api_key_env="MINE", retries=0)
        monkeypatch.setenv("MINE", KEY + "-old")
        runs = [cli(*EVALUATE, exits=2)]
        assert "401: Unknown key: Bearer [redacted]" in runs[0].stderr
        assert not home.summaries.exists()
        monkeypatch.setenv("MINE", KEY)
        runs += [cli(*EVALUATE), cli("publish", "b-v1", "mine", "--out", tmp_path / "published")]
        failing.clear()
        calls.clear()
        runs += [cli(*EVALUATE, "--retry-failed")]
    assert calls == {"00": 1}

    import duckdb  # the file is compressed, so its tables are searched as well as its bytes

    with duckdb.connect(home.database, read_only=True) as db:
        tables = db.sql("SHOW TABLES").fetchall()
        rows = str(
            [db.sql(f"SELECT COLUMNS(*)::TEXT FROM {name}").fetchall() for (name,) in tables]
        )
    assert "500: Bearer [redacted]" in rows
    assert KEY not in rows + str(runs)
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert [file for file in files if KEY.encode() in file.read_bytes()] == []
