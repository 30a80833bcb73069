from dataclasses import replace

import pytest

from cord_pipeline.model.config import RunConfig
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline_tests.systems.rigs import (
    KEY,
    answers_of,
    configure,
    is_gone,
    lines_of,
    python_system,
    tasks_for,
    write_script,
)

MOODY = """
    import ctypes, os, re, resource, sys
    from cord_pipeline.systems.interface import TryAgain

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    print(os.getpid(), file=open("loads", "a"), flush=True)
    tried = []

    def read(document):
        print("from Python")
        os.write(1, b"from C")
        name = document.read_text()
        if name == "segfault":
            ctypes.string_at(0)
        if name == "spin":  # holds the interpreter's lock, so no thread could stop it
            re.match("(a+)+$", "a" * 99 + "b")
        if name == "raise":
            raise ValueError("bad key " + os.environ["VENDOR_TOKEN"])
        if name == "exit":
            sys.exit(4)
        if name == "input":
            input()
        if name == "busy" and not tried:
            tried.append(name)
            raise TryAgain("busy", 0.01)
        return object() if name == "junk" else {"total": name, "file": document.name}
"""


def test_one_loaded_process_answers_every_document_whatever_it_raises(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("VENDOR_TOKEN", KEY)
    tasks = tasks_for(tmp_path, "raise", "exit", "input", "junk", "busy", "a")
    answers = answers_of(python_system(tmp_path, MOODY), tasks)
    assert answers["a"].tree == {"total": ["a"], "file": ["a.txt"]}
    assert answers["raise"].err == "ValueError: bad key [redacted] (reader.py, line 17)"
    assert {name for name, answer in answers.items() if not answer.err} == {"busy", "a"}
    [pid] = lines_of(tmp_path / "loads")
    assert is_gone(pid)
    assert capfd.readouterr() == ("", "")


def test_a_crash_or_the_time_limit_costs_one_document_and_a_reload(tmp_path):
    tasks = tasks_for(tmp_path, "segfault", "a", "spin", "b")
    answers = answers_of(python_system(tmp_path, MOODY, timeout=2), tasks)
    assert "signal 11" in answers["segfault"].err
    assert answers["spin"].err == "Timed out after 2 s."
    assert answers["a"].status == answers["b"].status == "answered"
    # The first load, one after the crash, and one after each of the time-out's two tries.
    assert list(map(is_gone, lines_of(tmp_path / "loads"))) == [True] * 4


def test_loading_is_not_charged_to_a_document(tmp_path):
    source = "import time; time.sleep(1.2); read = lambda document: {'total': '1'}"
    answer = answers_of(python_system(tmp_path, source, timeout=1), tasks_for(tmp_path, "a"))["a"]
    assert answer.status == "answered"
    assert answer.sec < 1


def test_a_function_in_the_working_directory_may_be_async_and_ask_for_the_task(
    tmp_path, monkeypatch
):
    source = """
        async def read(document, task):
            return {"got": f"{task.input_path} {task.run.cap} {task.keys} {task.file_name}"}
    """
    write_script(tmp_path / "work" / "team" / "model.py", source)
    monkeypatch.chdir(tmp_path / "work")
    system = configure(tmp_path / "home", kind="python", function="team.model:read")
    task = replace(
        tasks_for(tmp_path, "a")[0], input_path="xml", run=RunConfig(50, file_names=True)
    )
    assert answers_of(system, [task])["a"].tree == {"got": ["xml 50 ('total',) a.txt"]}


@pytest.mark.parametrize(
    ("source", "table", "message"),
    [
        ("", {"function": "absent:read"}, "No module named 'absent'"),
        ("def raed(document): ...", {}, "has no attribute 'read'"),
        ("read = 3", {}, "no function"),
        ("def read(document, model): ...", {}, "must take the document's path"),
        ("1 / 0", {}, r"ZeroDivisionError.*reader.py, line 1"),
        ("import os; print('no GPU'); os._exit(9)", {}, "status 9: no GPU"),
        ("import time; time.sleep(600)", {"load_timeout": 0.3}, "did not load within 0.3 s"),
    ],
)
def test_a_function_that_cannot_be_loaded_stops_the_run(tmp_path, source, table, message):
    system, answers = python_system(tmp_path, source, **table), []
    with pytest.raises(SystemUnavailable, match=message):
        run_system(system, tasks_for(tmp_path, "a", "b"), answers.append)
    assert answers == []
