import asyncio
import tempfile
import threading
from dataclasses import replace

import psutil
import pytest

from cord_pipeline.systems.runner.attempts import back_off
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline_tests.systems.rigs import (
    answers_of,
    lines_of,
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
