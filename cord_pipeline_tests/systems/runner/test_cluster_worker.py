import shutil

import pytest

from cord_pipeline.systems.runner import cluster_worker
from cord_pipeline.systems.runner.cluster_worker import answer, pack_system, release
from cord_pipeline_tests.systems.rigs import (
    is_gone,
    python_system,
    shell_system,
    tasks_for,
    wait_until,
)

FUNCTION = (
    "import os; read = lambda file: {'got': file.name + file.read_text(), 'pid': os.getpid()}"
)
PROGRAM = """printf '{"got": "%s%s"}' "$(basename "$1")" "$(cat "$1")" """


@pytest.mark.parametrize(("make", "source"), [(python_system, FUNCTION), (shell_system, PROGRAM)])
def test_a_worker_needs_none_of_the_drivers_files(tmp_path, make, source):
    packed = pack_system(make(tmp_path / "driver", source), "run")
    [task] = tasks_for(tmp_path / "driver", "a")
    shutil.rmtree(tmp_path / "driver")
    try:
        assert answer(packed, task, b"!").prediction.tree["got"] == ["a.txt!"]
    finally:
        release("run")


def test_a_worker_with_another_model_refuses_to_answer(tmp_path):
    (tmp_path / "weights").write_text("round 2")
    packed = pack_system(shell_system(tmp_path, PROGRAM, depends_on=["weights"]), "run")
    (tmp_path / "weights").write_text("round 1")
    refusal = answer(packed, *tasks_for(tmp_path, "a"), b"")
    assert "same code and model" in str(refusal)


def test_a_model_stays_loaded_until_its_driver_falls_silent(tmp_path, monkeypatch):
    packed = pack_system(python_system(tmp_path, FUNCTION), "run")
    outcomes = [answer(packed, task, b"") for task in tasks_for(tmp_path, "a", "b")]
    [pid] = {outcome.prediction.tree["pid"][0] for outcome in outcomes}
    assert not is_gone(pid)
    monkeypatch.setattr(cluster_worker, "IDLE_SECONDS", 0)
    wait_until(lambda: is_gone(pid))
