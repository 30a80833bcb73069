import asyncio
import re
import tempfile
import threading
from dataclasses import replace

import psutil
import pytest

from cord_pipeline.systems.attempts import back_off
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.runner import run_system
from cord_pipeline_tests.systems.loopback import Reply, closed_port, serving
from cord_pipeline_tests.systems.rigs import (
    answers_of,
    configure,
    lines_of,
    python_system,
    shell_system,
    tasks_for,
    wait_until,
)


def test_a_document_without_a_file_is_a_failure_that_says_so(tmp_path):
    none, lost, there = tasks_for(tmp_path, "none", "lost", "there")
    lost.file.unlink()
    answers = answers_of(shell_system(tmp_path, "echo {}"), [replace(none, file=None), lost, there])
    assert all("no file" in answers[name].err for name in ("none", "lost"))
    assert answers["there"].status == "empty"


def test_answers_arrive_in_the_calling_thread_even_if_it_runs_an_event_loop(tmp_path):
    system, threads = shell_system(tmp_path, "echo {}", concurrency=2), []

    async def notebook_cell():
        tasks = tasks_for(tmp_path, *"abc")
        run_system(system, tasks, lambda _: threads.append(threading.current_thread()))

    asyncio.run(notebook_cell())
    assert threads == [threading.current_thread()] * 3


def test_an_interrupt_leaves_no_process_thread_or_file(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    source = '[ "$(cat "$1")" = a ] && echo {} && exit; echo $$ >> pids; sleep 600'
    system = shell_system(tmp_path, source, concurrency=3)
    children = psutil.Process().children()

    def interrupt(_):
        wait_until(lambda: len(lines_of(tmp_path / "pids")) == 2)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_system(system, tasks_for(tmp_path, *"abcdef"), interrupt)
    assert len(lines_of(tmp_path / "pids")) == 2
    assert set(psutil.Process().children()) <= set(children)
    assert "mine" not in [thread.name for thread in threading.enumerate()]
    assert list((tmp_path / "scratch").iterdir()) == []


@pytest.mark.parametrize(("attempt", "longest"), [(1, 0.5), (2, 1), (3, 2), (7, 30), (5000, 30)])
def test_waits_double_up_to_half_a_minute(attempt, longest):
    assert 0.75 * longest <= back_off(attempt) <= longest


@pytest.mark.parametrize(
    "said",
    [
        "curl: (7) Failed to connect to 127.0.0.1 port 8000 after 0 ms",
        "curl: (22) The requested URL returned error: 401",
        "httpx.ConnectError: [Errno 111] Connection refused",
        "openai.APIConnectionError: Connection error.",
        "urllib.error.HTTPError: HTTP Error 401: Unauthorized",
        "KeyError: OPENAI_API_KEY",
    ],
)
def test_a_program_whose_service_is_down_or_refuses_its_key_stops_the_run(tmp_path, said):
    system, answers = shell_system(tmp_path, f"echo x >> calls; echo '{said}' >&2; exit 1"), []
    with pytest.raises(SystemUnavailable, match=re.escape(said)):
        run_system(system, tasks_for(tmp_path, *"abcdefgh"), answers.append)
    assert (answers, len(lines_of(tmp_path / "calls"))) == ([], 5)


def test_a_function_whose_service_is_down_stops_the_run(tmp_path):
    with closed_port() as port:
        source = f"import socket\ndef read(_): socket.create_connection(('127.0.0.1', {port}))"
        with pytest.raises(SystemUnavailable, match="Connection refused"):
            answers_of(python_system(tmp_path, source), tasks_for(tmp_path, *"ab"))


def test_a_program_that_fails_on_every_document_for_its_own_reasons_is_scored(tmp_path):
    system = shell_system(tmp_path, "echo 'no total in 401.png' >&2; exit 1")
    answers = answers_of(system, tasks_for(tmp_path, *"abcdef"))
    assert {answer.status for answer in answers.values()} == {"failed"}


def test_a_service_that_never_replies_stops_the_run(tmp_path):
    answers = []
    with serving(lambda _: Reply(drips=True)) as service:
        system = configure(tmp_path, kind="http", url=service.url, timeout=0.5, stop_after=2)
        with pytest.raises(SystemUnavailable, match=r"Timed out after 0\.5 s"):
            run_system(system, tasks_for(tmp_path, *"abcdef"), answers.append)
    assert answers == []


@pytest.mark.parametrize("ids", [["slow", "a", "slow 2", "slow 3"], ["slow"]])
def test_slow_documents_of_a_live_service_or_a_tiny_run_only_fail(tmp_path, ids):
    with serving(lambda got: Reply("{}", drips="slow" in got.document)) as service:
        system = configure(tmp_path, kind="http", url=service.url, timeout=1, stop_after=2)
        answers = answers_of(system, tasks_for(tmp_path, *ids))
    assert {name for name in ids if answers[name].status == "failed"} == set(ids) - {"a"}
