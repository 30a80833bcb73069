"""Runs a system on this machine."""

import asyncio
import queue
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from cord_pipeline.systems.config import System
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.runner import cleanup
from cord_pipeline.systems.runner.attempts import Attempts, Outcome
from cord_pipeline.systems.runner.outages import Ask


class LocalSystem:
    """A started system.

    Its event loop has a thread of its own, so that the caller's signals, event loop or slow disk
    never reach a document that is under way.
    """

    def __init__(self, system: System) -> None:
        self._scratch = tempfile.mkdtemp(prefix="cord-pipeline-")
        cleanup.register(self._scratch)
        self._attempts = Attempts(system, Path(self._scratch))
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._answering: set[asyncio.Task[Outcome]] = set()
        self._closed = False
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._run, name=system.name, daemon=True)
        self._thread.start()

    def submit(self, task: Task) -> Future[Outcome]:
        with self._lock:
            if self._closed:  # a Dask worker's threads may still come with work
                raise CancelledError
            return asyncio.run_coroutine_threadsafe(self._answer(task), self._loop)

    def close(self) -> None:
        """Stop whatever is under way, and leave no process or file behind."""
        with self._lock:
            self._closed = True
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    async def _answer(self, task: Task) -> Outcome:
        answering = asyncio.create_task(self._attempts.answer(task))
        self._answering.add(answering)
        answering.add_done_callback(self._answering.discard)
        return await answering

    def _run(self) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._serve())
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)
            cleanup.unregister(self._scratch)

    async def _serve(self) -> None:
        await self._closing.wait()
        for answering in self._answering:
            answering.cancel()
        await asyncio.gather(*self._answering, return_exceptions=True)
        await self._attempts.close()


@contextmanager
def start_locally(system: System) -> Iterator[Ask]:
    with closing(LocalSystem(system)) as started:
        yield partial(_outcomes, started, system.concurrency)


def _outcomes(started: LocalSystem, concurrency: int, tasks: Iterable[Task]) -> Iterator[Outcome]:
    """Yield outcomes as they arrive, with `concurrency` documents under way."""
    waiting, under_way = iter(tasks), 0
    finished: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
    while True:
        for task in islice(waiting, concurrency - under_way):
            started.submit(task).add_done_callback(finished.put)
            under_way += 1
        if not under_way:
            return
        yield finished.get().result()
        under_way -= 1
