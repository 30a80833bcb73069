"""Runs a system on a Dask cluster: the driver's side."""

import queue
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from cord_pipeline.extras import require
from cord_pipeline.systems.config import System
from cord_pipeline.systems.interface import SystemUnavailable, Task
from cord_pipeline.systems.runner.answers import failure, safe_message, scrubber_for
from cord_pipeline.systems.runner.attempts import Outcome
from cord_pipeline.systems.runner.cluster_worker import PackedSystem, answer, pack_system, release
from cord_pipeline.systems.runner.outages import Ask

CONNECT_SECONDS = 10.0
WORKERS_WAIT_SECONDS = 30.0

_CENSUS_SECONDS = 1.0


@contextmanager
def connect(scheduler: str) -> Iterator[Any]:
    distributed = require("distributed", "dask")
    try:
        if not scheduler.strip():  # Dask would start a cluster of its own
            raise ValueError("the address is blank")
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SystemUnavailable(
            f"No Dask scheduler answers at '{scheduler}' ({error}). Start one with "
            "`dask scheduler`, and pass the address that it prints."
        ) from None
    with client:
        yield client


@contextmanager
def start_on_cluster(system: System, scheduler: str) -> Iterator[Ask]:
    packed = pack_system(system, run=uuid.uuid4().hex)
    with connect(scheduler) as client:
        dispatch = _Dispatch(client, packed, scheduler)
        try:
            yield dispatch.outcomes
        finally:
            dispatch.cancel()
            with suppress(Exception):  # a worker that misses this releases the system by itself
                if client.status == "running":
                    client.run(release, packed.run, on_error="ignore")


class _Dispatch:
    """Keeps each worker at `concurrency` documents, so that few files are in memory at once."""

    def __init__(self, client: Any, packed: PackedSystem, scheduler: str) -> None:
        self._client = client
        self._packed = packed
        self._scheduler = scheduler
        self._scrub = scrubber_for(packed.system)
        self._sent: dict[Any, tuple[Task, str]] = {}  # by future, with the worker's address
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads: dict[str, int] = {}
        self._counted_at = 0.0
        self._workers_seen_at = time.monotonic()

    def outcomes(self, tasks: Iterable[Task]) -> Iterator[Outcome]:
        waiting = iter(tasks)
        while True:
            self._count_workers()
            self._fill_workers(waiting)
            if self._threads and not self._sent:  # there was room, and nothing to send
                return
            try:
                future = self._finished.get(timeout=_CENSUS_SECONDS)
            except queue.Empty:
                continue
            yield self._outcome(future)

    def cancel(self) -> None:
        for future in self._sent:
            future.release()

    def _count_workers(self) -> None:
        if time.monotonic() - self._counted_at < _CENSUS_SECONDS:
            return
        try:
            self._threads = self._client.nthreads()
        except Exception:
            raise self._lost() from None
        self._counted_at = time.monotonic()
        if self._threads:
            self._workers_seen_at = self._counted_at
        elif self._counted_at - self._workers_seen_at > WORKERS_WAIT_SECONDS:
            raise SystemUnavailable(
                f"The Dask scheduler at {self._scheduler} has had no worker for "
                f"{WORKERS_WAIT_SECONDS:g} s. Start some with `dask worker {self._scheduler}`."
            )

    def _fill_workers(self, waiting: Iterator[Task]) -> None:
        busy = Counter(worker for _, worker in self._sent.values())
        for worker, threads in self._threads.items():
            free = min(threads, self._packed.system.concurrency) - busy[worker]
            for task in islice(waiting, max(free, 0)):
                self._send(task, worker)

    def _send(self, task: Task, worker: str) -> None:
        assert task.file is not None
        content = task.file.read_bytes()
        try:
            future = self._client.submit(
                answer,
                self._packed,
                task,
                content,
                pure=False,
                workers=[worker],
                allow_other_workers=True,  # if it dies, Dask hands the document to another
            )
        except Exception:
            raise self._lost() from None
        self._sent[future] = (task, worker)
        future.add_done_callback(self._finished.put)

    def _outcome(self, future: Any) -> Outcome:
        task, _ = self._sent.pop(future)
        try:
            outcome: Outcome | SystemUnavailable = future.result()
        except require("distributed", "dask").KilledWorker:
            message = "Each Dask worker that was given this document died."
            return Outcome(failure(task, "error", message), passing=True)
        except Exception as error:
            if future.cancelled() or self._client.status != "running":
                raise self._lost() from None
            raise SystemUnavailable(
                f"A Dask worker could not start it: {safe_message(repr(error), self._scrub)}. "
                "The scheduler and the workers need the release of cord-pipeline that is here."
            ) from None
        if isinstance(outcome, SystemUnavailable):
            raise SystemUnavailable(f"On a Dask worker: {self._scrub(str(outcome))}")
        return outcome._replace(prediction=self._scrub(outcome.prediction))

    def _lost(self) -> SystemUnavailable:
        return SystemUnavailable(f"The Dask scheduler at {self._scheduler} was lost. Restart it.")
