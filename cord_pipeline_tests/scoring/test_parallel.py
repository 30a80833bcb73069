import os
import subprocess
import sys
import time

import psutil
import pytest

from cord_pipeline.model.errors import InputError
from cord_pipeline.scoring import parallel
from cord_pipeline_tests.systems.rigs import wait_until


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    for name, value in {"_cores": 2, "PART_DOCUMENTS": 2, "DOCUMENTS_FOR_A_PROCESS": 5}.items():
        monkeypatch.setattr(parallel, name, value)


def pair_up(documents, predictions):
    if "bad" in predictions:
        raise InputError("One is bad.", "Mend it.")
    return os.getpid(), list(zip(documents, predictions, strict=True))


def stall(*_):
    os.write(1, b"%d\n" % os.getpid())
    time.sleep(600)


@pytest.mark.parametrize(("size", "is_shared"), [(9, False), (21, True)])
def test_only_a_large_job_goes_to_other_processes_and_its_order_is_kept(size, is_shared):
    done = list(parallel.in_parts(pair_up, range(size), range(100, 100 + size)))
    assert [pair for _, pairs in done for pair in pairs] == [(n, 100 + n) for n in range(size)]
    assert {process != os.getpid() for process, _ in done} == {is_shared}


def test_a_workers_refusal_reaches_the_user():
    with pytest.raises(InputError, match=r"One is bad\. Mend it\."):
        list(parallel.in_parts(pair_up, range(10), [*range(9), "bad"]))


PARENT = """
from cord_pipeline.scoring import parallel
from cord_pipeline_tests.scoring.test_parallel import stall
parallel._cores = 2
list(parallel.in_parts(stall, range(5000), range(5000)))
"""


def test_workers_end_when_their_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    def has_ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(has_ended)
