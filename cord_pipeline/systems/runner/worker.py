"""A reader in a process of its own, so that a time limit or a crash costs one document.

The process loads its model once and answers until its input closes. Both sides exchange
pickles, each behind its length.
"""

import asyncio
import os
import pickle
import struct
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.systems.config import System
from cord_pipeline.systems.faults import DocumentFailed, describe_error
from cord_pipeline.systems.interface import SystemUnavailable, Task, TryAgain
from cord_pipeline.systems.registry import find_kind
from cord_pipeline.systems.runner.answers import scrubber_for, to_prediction
from cord_pipeline.systems.runner.child import Child
from cord_pipeline.systems.runner.cleanup import python_command

_LENGTH = struct.Struct("!Q")
_EXIT_GRACE_SECONDS = 3.0


class Worker:
    """The runner's side. After a crash or a cancelled `read`, `load` starts a new process."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._child: Child | None = None

    async def load(self) -> None:
        if self._child and self._child.status is None:
            return
        self._child = await Child.start(python_command(_serve), with_input=True)
        try:
            async with asyncio.timeout(self._system.load_timeout):
                await self._ask(self._system)
        except TimeoutError:
            raise SystemUnavailable(
                f"It did not load within {self._system.load_timeout:g} s. Raise load_timeout."
            ) from None
        except DocumentFailed as error:
            raise SystemUnavailable(f"It cannot be loaded. {error}") from None

    async def read(self, task: Task) -> Prediction:
        return cast(Prediction, await self._ask(task))

    async def close(self) -> None:
        """Let an idle process end by itself, so that the user's files are flushed."""
        if self._child is None:
            return
        try:
            self._child.close_input()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._child.wait(), _EXIT_GRACE_SECONDS)
        finally:
            await self._child.stop()

    async def _ask(self, request: System | Task) -> object:
        child = self._child
        assert child is not None
        try:
            child.forget_errors()
            child.send(_framed(request))
            (length,) = _LENGTH.unpack(await child.output.readexactly(_LENGTH.size))
            reply = pickle.loads(await child.output.readexactly(length))
        except asyncio.IncompleteReadError:
            raise DocumentFailed(f"Its process {child.describe_end()}") from None
        except BaseException:
            await child.stop()
            raise
        if isinstance(reply, Exception):
            raise reply
        return reply


def _serve() -> None:
    requests, replies = _take_standard_streams()

    def reply(content: object) -> None:
        replies.write(_framed(content))
        replies.flush()

    system: System = _receive(requests)
    try:
        reader = find_kind(system.kind).open(system.settings, system.folder)
    except BaseException as error:
        reply(SystemUnavailable(_with_place(error)))
        return
    scrub = scrubber_for(system)  # after loading, which may have read a .env file
    reply(None)
    while task := _receive(requests):
        try:
            reply(to_prediction(task, reader.read(task), scrub, system.reading_options))
        except TryAgain as error:
            reply(TryAgain(scrub(describe_error(error)), error.seconds))
        except SystemUnavailable as error:
            reply(SystemUnavailable(scrub(describe_error(error))))
        except BaseException as error:
            reply(DocumentFailed(scrub(_with_place(error))))


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep both pipes for the runner; the system reads nothing and prints to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _with_place(error: BaseException) -> str:
    if isinstance(error, InputError):
        return describe_error(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{describe_error(error)} ({Path(frame.filename).name}, line {frame.lineno})"


def _framed(content: object) -> bytes:
    pickled = pickle.dumps(content)
    return _LENGTH.pack(len(pickled)) + pickled


def _receive(stream: BinaryIO) -> Any:
    header = stream.read(_LENGTH.size)
    return pickle.loads(stream.read(*_LENGTH.unpack(header))) if header else None
