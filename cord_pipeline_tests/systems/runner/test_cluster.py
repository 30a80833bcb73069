import pytest

from cord_pipeline.systems.hardware import describe_hardware
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.runner import cluster
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline_tests.systems.dask_cluster import dask_cluster
from cord_pipeline_tests.systems.loopback import closed_port
from cord_pipeline_tests.systems.rigs import (
    answers_of,
    python_system,
    shell_system,
    tasks_for,
)

pytest.importorskip("distributed")


def test_an_address_without_a_scheduler_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    system, tasks = shell_system(tmp_path, "echo {}"), tasks_for(tmp_path, "a")
    with closed_port() as port:
        for address in (f"tcp://127.0.0.1:{port}", "", "smoke://127.0.0.1:1"):
            with pytest.raises(SystemUnavailable, match="No Dask scheduler answers"):
                answers_of(system, tasks, scheduler=address)


def test_a_cluster_that_cannot_do_the_work_stops_the_run_and_fails_no_document(
    tmp_path, monkeypatch
):
    system, tasks = shell_system(tmp_path, "echo {}"), tasks_for(tmp_path, *"abcd")
    answers = []
    with dask_cluster(tmp_path / "cluster") as dask:
        with monkeypatch.context() as patched:
            patched.setattr(cluster, "WORKERS_WAIT_SECONDS", 0)
            with pytest.raises(SystemUnavailable, match="has had no worker"):
                run_system(system, tasks, answers.append, scheduler=dask.address)

        dask.start_workers(["--no-nanny"])
        assert describe_hardware(system, dask.address).startswith("1 Dask worker on ")
        broken = python_system(tmp_path, "import absent")
        with pytest.raises(SystemUnavailable, match=r"On a Dask worker: .*'absent'"):
            run_system(broken, tasks, answers.append, scheduler=dask.address)

        def lose_the_scheduler(answer):
            answers.append(answer)
            dask.processes[0].kill()

        with pytest.raises(SystemUnavailable, match="was lost"):
            run_system(system, tasks, lose_the_scheduler, scheduler=dask.address)
    assert [answer.status for answer in answers] == ["empty"]
