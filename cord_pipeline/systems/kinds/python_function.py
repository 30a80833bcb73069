"""The `python` kind: a function that is called with the document's path."""

import asyncio
import inspect
import os
import pkgutil
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.interface import Kind, SystemUnavailable, Task
from cord_pipeline.systems.modules import module_files, search_path


@dataclass(frozen=True)
class PythonSettings:
    function: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.]+:[\w.]+", self.function) or self.module.endswith(".py"):
            raise InputError(
                f'function must be "module:function", such as "reader:read" for read() in '
                f"reader.py, not {self.function!r}."
            )

    @property
    def module(self) -> str:
        return self.function.partition(":")[0]


class FunctionReader:
    """It lives in a worker process, whose import path and working directory are its to change."""

    def __init__(self, settings: PythonSettings, folder: Path) -> None:
        sys.path[:] = search_path(folder)
        if any(file == folder / name for name, file in _scripts(settings, folder).items()):
            os.chdir(folder)
        try:
            self._function = pkgutil.resolve_name(settings.function)
        except (ImportError, AttributeError) as error:
            raise SystemUnavailable(
                f"{settings.function} cannot be imported: {error}. Modules are looked for in "
                f"{folder}, then in the working directory, then among the installed packages."
            ) from error
        if not callable(self._function):
            raise SystemUnavailable(f"{settings.function} is no function. Name one.")
        self._wants_task = self._accepts("document", task=None)
        if not (self._wants_task or self._accepts("document")):
            raise SystemUnavailable(
                f"{settings.function} must take the document's path, and at most `task` besides."
            )
        self._event_loop = asyncio.Runner()

    def read(self, task: Task) -> object:
        answer = self._function(task.file, **({"task": task} if self._wants_task else {}))
        return self._event_loop.run(answer) if inspect.iscoroutine(answer) else answer

    def _accepts(self, *arguments: object, **named: object) -> bool:
        try:
            signature = inspect.signature(self._function)
            signature.bind(*arguments, **named)
        except TypeError:
            return False
        except ValueError:  # a compiled function has no signature
            return not named
        return named.keys() <= signature.parameters.keys()


def _scripts(settings: PythonSettings, folder: Path) -> dict[str, Path]:
    return module_files(settings.module, folder)


KIND = Kind(PythonSettings, FunctionReader, scripts=_scripts)
