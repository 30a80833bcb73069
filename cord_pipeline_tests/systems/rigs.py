"""Configs, tasks and waits that the tests of systems share."""

import json
import sys
import textwrap
import time

import psutil

from cord_pipeline.formats.config import read_config
from cord_pipeline.model.config import RunConfig
from cord_pipeline.systems.config import find_system
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.runner.feeding import run_system

KEY = "sk-test-7f3a9c/1e5b+d2048a6"


def write_config(folder, **table):
    """A config with one system, `mine`. A nested table is written with dotted keys."""
    flat = {}
    for name, held in table.items():
        inner = held.items() if isinstance(held, dict) else None
        flat |= {f"{name}.{key}": each for key, each in inner} if inner else {name: held}
    lines = [f"{name} = {json.dumps(held, ensure_ascii=False)}" for name, held in flat.items()]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.toml").write_text("\n".join(["[systems.mine]", *lines, ""]), encoding="utf-8")
    return folder / "config.toml"


def configure(folder, **table):
    return find_system(read_config(write_config(folder, **table)), "mine")


def write_script(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(source).lstrip(), encoding="utf-8")
    path.chmod(0o755)
    return path


def shell_system(folder, source, **table):
    write_script(folder / "read", "#!/bin/sh\n" + textwrap.dedent(source))
    return configure(folder, **{"kind": "command", "command": ["./read", "{document}"], **table})


def python_system(folder, source, **table):
    write_script(folder / "reader.py", source)
    return configure(folder, **{"kind": "python", "function": "reader:read", **table})


def python_command(*arguments):
    return [sys.executable, *arguments, "{document}"]


def tasks_for(folder, *ids):
    """Each document's file holds its id, and keeps its original name, ID.txt."""
    (folder / "frozen").mkdir(parents=True, exist_ok=True)
    tasks = []
    for number, name in enumerate(ids):
        file = folder / "frozen" / f"{number:064x}"
        file.write_text(name, encoding="utf-8")
        run = RunConfig(file_names=True)
        tasks.append(Task(name, file, file_name=f"scans/{name}.txt", keys=("total",), run=run))
    return tasks


def answers_of(system, tasks, **options):
    answers = []
    run_system(system, tasks, answers.append, **options)
    assert sorted(answer.id for answer in answers) == sorted(task.id for task in tasks)
    return {answer.id: answer for answer in answers}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (met := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return met


def lines_of(path):
    return path.read_text().split() if path.exists() else []


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
