import os
import subprocess
import sys

from cord_pipeline_tests.systems.rigs import is_gone, lines_of, python_system, wait_until

DRIVER = """
from pathlib import Path
from cord_pipeline.formats.config import read_config
from cord_pipeline.systems.config import find_system
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.runner.feeding import run_system

config = read_config(Path("config.toml"))
run_system(find_system(config, "mine"), [Task("a", config.path)], print)
"""

STUCK = """
    import os, subprocess, time

    def read(document):
        stray = subprocess.Popen(["sleep", "600"], start_new_session=True)
        print(os.getpid(), stray.pid, file=open("pids", "w"), flush=True)
        time.sleep(600)
"""


def test_no_child_and_no_copy_outlives_a_killed_runner(tmp_path):
    python_system(tmp_path, STUCK)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen([sys.executable, "-c", DRIVER], cwd=tmp_path, env=environment) as driver:
        try:
            wait_until(lambda: len(lines_of(tmp_path / "pids")) == 2)
            assert any(scratch.iterdir())
        finally:
            driver.kill()
    wait_until(lambda: all(map(is_gone, lines_of(tmp_path / "pids"))))
    wait_until(lambda: not any(scratch.iterdir()))
