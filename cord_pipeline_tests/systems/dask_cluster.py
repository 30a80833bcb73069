"""A real Dask scheduler and workers, as processes on the loopback interface."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

from cord_pipeline_tests.systems.rigs import wait_until

_PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        folder.mkdir(exist_ok=True)

    def start_scheduler(self):
        file = self.folder / "scheduler.json"
        self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_workers(self, *options):
        """One worker for each list of options; returns once all have joined."""
        from distributed import Client

        for each in options:
            self._start("worker", self.address, "--local-directory", self.folder, *each)
        with Client(self.address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(len(options), timeout=120)

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *_PRIVATE]
        with (self.folder / "log").open("ab") as log:
            self.processes.append(
                subprocess.Popen(
                    command, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
                )
            )


@contextmanager
def dask_cluster(folder):
    cluster = Cluster(folder)
    try:
        cluster.start_scheduler()
        yield cluster
    finally:
        for process in cluster.processes:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()
