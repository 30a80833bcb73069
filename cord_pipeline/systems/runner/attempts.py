"""One document's attempts: the time limit, the retries and the back-off between them."""

import asyncio
import random
import re
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.systems.config import System
from cord_pipeline.systems.faults import (
    DocumentFailed,
    RateLimited,
    TimedOut,
    TurnedAway,
    Unreachable,
    describe_error,
)
from cord_pipeline.systems.interface import AsyncReader, SystemUnavailable, Task, TryAgain
from cord_pipeline.systems.registry import find_kind
from cord_pipeline.systems.runner.answers import failure, safe_message, scrubber_for, to_prediction
from cord_pipeline.systems.runner.worker import Worker
from cord_pipeline.systems.tasks import private_copy

FIRST_WAIT_SECONDS = 0.5
LONGEST_BACK_OFF_SECONDS = 30.0
LONGEST_ASKED_WAIT_SECONDS = 300.0


class Outcome(NamedTuple):
    prediction: Prediction
    retried: bool = False  # it took more than one attempt to answer
    passing: bool = False  # it failed with a fault that waiting may mend
    turned_away: bool = False  # the service did not read the document


class Attempts:
    """Answers up to `concurrency` documents at once, each with a reader that is kept for more."""

    def __init__(self, system: System, scratch: Path) -> None:
        self._system = system
        self._scratch = scratch
        self._scrub = scrubber_for(system)
        self._slots = asyncio.Semaphore(system.concurrency)
        self._idle: list[AsyncReader] = []
        self._paused_until = 0.0

    async def answer(self, task: Task) -> Outcome:
        async with self._slots:
            try:
                reader = self._idle.pop() if self._idle else self._open()
                try:
                    return await self._with_retries(reader, task)
                finally:
                    self._idle.append(reader)
            except InputError as error:
                raise SystemUnavailable(safe_message(str(error), self._scrub)) from None

    async def close(self) -> None:
        await asyncio.gather(*(reader.close() for reader in self._idle), return_exceptions=True)

    def _open(self) -> AsyncReader:
        kind = find_kind(self._system.kind)
        if not kind.asynchronous:
            return Worker(self._system)
        try:
            return cast(AsyncReader, kind.open(self._system.settings, self._system.folder))
        except Exception as error:
            raise SystemUnavailable(describe_error(error)) from None

    async def _with_retries(self, reader: AsyncReader, task: Task) -> Outcome:
        attempt = 0
        while True:
            attempt += 1
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            result, seconds = await self._attempt(reader, task)
            if isinstance(result, Prediction):
                err = result.err and self._stored(result.err)
                return Outcome(replace(result, sec=seconds, err=err), retried=attempt > 1)
            if isinstance(result, TryAgain):
                self._pause_as_asked(result)
                if attempt <= self._system.retries:
                    await asyncio.sleep(0 if result.seconds else back_off(attempt))
                    continue
            message = describe_error(result) + (f" ({attempt} attempts)" if attempt > 1 else "")
            if isinstance(result, Unreachable):
                raise SystemUnavailable(message)
            kind = result.kind if isinstance(result, DocumentFailed) else "error"
            failed = failure(task, kind, self._stored(message), seconds)
            return Outcome(
                failed,
                passing=isinstance(result, TryAgain),
                turned_away=isinstance(result, TurnedAway | RateLimited),
            )

    async def _attempt(
        self, reader: AsyncReader, task: Task
    ) -> tuple[Prediction | Exception, float]:
        if isinstance(reader, Worker):
            await reader.load()
        limit = self._system.timeout
        with ExitStack() as stack:
            try:
                copy = private_copy(replace(task, timeout=limit), self._scratch)
                private = stack.enter_context(copy)
            except DocumentFailed as error:
                return error, 0.0
            started = time.perf_counter()
            deadline = asyncio.timeout(limit)
            try:
                async with deadline:
                    answer = await reader.read(private)
                seconds = _since(started)
                if isinstance(reader, Worker):  # it has read the answer already
                    return cast(Prediction, answer), seconds
                return to_prediction(
                    task, answer, self._scrub, self._system.reading_options
                ), seconds
            except SystemUnavailable:
                raise
            except Exception as error:
                if deadline.expired():
                    return TimedOut(f"Timed out after {limit:g} s."), limit
                return error, _since(started)

    def _stored(self, message: str) -> str:
        """Without the private copy's folder, which differs in each run."""
        bare = re.sub(rf"{re.escape(str(self._scratch))}/\w+/", "", message)
        return safe_message(bare, self._scrub)

    def _pause_as_asked(self, fault: TryAgain) -> None:
        """A service that names a wait means it for every request, not for this document alone."""
        seconds = fault.seconds or 0.0
        if seconds > LONGEST_ASKED_WAIT_SECONDS:
            raise SystemUnavailable(f"It asks for a wait of {seconds:,.0f} s. {fault}")
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)


def back_off(attempt: int) -> float:
    """Doubling waits, jittered so that documents that failed together do not return together."""
    wait = min(FIRST_WAIT_SECONDS * 2.0 ** min(attempt - 1, 30), LONGEST_BACK_OFF_SECONDS)
    return wait * random.uniform(0.75, 1.0)


def _since(started: float) -> float:
    return round(time.perf_counter() - started, 6)
