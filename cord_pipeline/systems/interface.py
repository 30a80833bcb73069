"""What a kind of system implements. Other packages add theirs through an entry point."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from cord_pipeline.model.config import RunConfig
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.errors import InputError


@dataclass(frozen=True)
class Task:
    """All that a system learns of a document. It holds no label value."""

    id: str
    file: Path | None  # None where the benchmark has no file; the runner fails those itself
    input_path: str = DEFAULT_PATH
    file_name: str | None = None  # the name of `file`; the original only if `run.file_names`
    keys: tuple[str, ...] = ()  # the benchmark's dotted keys; `menu[].nm` where `menu` repeats
    run: RunConfig = field(default_factory=RunConfig)
    timeout: float | None = None  # seconds that one attempt may take; the runner enforces it
    language: str | None = None  # the `language` slice, else `run.language`
    # The JSON Schema that the document was frozen with, if any, with each `$ref` written out.
    schema: Mapping[str, Any] | None = field(default=None, hash=False)


class Reader(Protocol):
    def read(self, task: Task) -> object:
        """Answer with a tree, model text, or a line of a predictions file.

        Any exception fails this one document, except the two below.
        """


class AsyncReader(Protocol):
    """A reader that only waits, as for a service. Cancelling `read` must stop the work."""

    async def read(self, task: Task) -> object: ...

    async def close(self) -> None: ...


NOT_HASHED = {"hashed": False}
"""The `metadata` of a setting that cannot change an answer."""


@dataclass(frozen=True)
class Kind:
    """A kind of system: the keys of its `[systems.NAME]` table, and how to start it."""

    settings: type  # a frozen dataclass
    # Given the settings and the folder of the config file. It is where a model is loaded.
    open: Callable[[Any, Path], Reader | AsyncReader]
    # All that decides the answers besides the settings, such as the hash of a checkpoint's files.
    # A kind that gives it has its answers carried over to a later version.
    identity: Callable[[Any, Path], str] | None = None
    # The user's own code, by the name that the settings give it. Hashed, and sent to clusters.
    scripts: Callable[[Any, Path], Mapping[str, Path]] | None = None
    # The environment variables whose values must reach no answer and no message.
    secrets: Callable[[Any], Iterable[str]] | None = None
    asynchronous: bool = False  # an `AsyncReader` in the runner's process, not a worker process
    remote: bool = False  # the work is done elsewhere, so this machine's hardware says nothing
    uses_keys: bool = True  # `Task.keys` may shape the answers, so none carries over to other keys


class TryAgain(Exception):
    """A passing fault. The runner retries, after `seconds` if the service named a wait."""

    def __init__(self, message: str, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = None if seconds is None else float(seconds)


class SystemUnavailable(InputError):
    """No document can succeed, as with a wrong key. The run stops and records no score."""


def locate(path: str, folder: Path) -> Path | None:
    """A path of the settings: from the config file's folder, else the working directory."""
    candidates = (base / os.path.expanduser(path) for base in (folder, Path.cwd()))  # noqa: PTH111
    # Unlike Path's methods, these two accept any text, such as an argument too long for a path.
    return next(filter(os.path.exists, candidates), None)
