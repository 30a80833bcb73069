"""What a kind of system implements. Other packages add theirs through an entry point."""

from collections.abc import Callable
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
    file_name: str | None = None  # the name that the file had before it was frozen
    keys: tuple[str, ...] = ()  # the benchmark's dotted keys; `menu[].nm` where `menu` repeats
    run: RunConfig = field(default_factory=RunConfig)


class Reader(Protocol):
    def read(self, task: Task) -> object:
        """Answer with a `Prediction`, a tree, model text, or a line of a predictions file.

        Any exception fails this one document, except the two below.
        """


@dataclass(frozen=True)
class Kind:
    """A kind of system: the keys of its `[systems.NAME]` table, and how to start it."""

    settings: type  # a frozen dataclass
    open: Callable[[Any, Path], Reader]  # given the settings and the folder of the config file
    # What decides the answers besides the settings, such as the hash of a checkpoint's files.
    identity: Callable[[Any, Path], str] | None = None


class TryAgain(Exception):
    """A passing fault. The runner retries, after `seconds` if the service named a wait."""

    def __init__(self, message: str, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


class SystemUnavailable(InputError):
    """No document can succeed, as with a wrong key. The run stops and records no score."""
