"""The `command` kind: a program that is given the document's path and prints its answer."""

import errno
import os
import shutil
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.faults import (
    MAX_ANSWER_BYTES,
    DocumentFailed,
    Unreadable,
    answer_too_long,
)
from cord_pipeline.systems.interface import Kind, SystemUnavailable, Task, TryAgain, locate
from cord_pipeline.systems.modules import module_files
from cord_pipeline.systems.runner.child import Child
from cord_pipeline.systems.tasks import fill_in

_SCRIPT_SUFFIXES = frozenset(
    {".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".r", ".jl", ".jar"}
)


@dataclass(frozen=True)
class CommandSettings:
    command: tuple[str, ...]

    def __post_init__(self) -> None:
        if not any("{document}" in argument for argument in self.command[1:]):
            raise InputError(
                "command must list a program and its arguments, with {document} where the path "
                'goes: ["./read-receipt", "{document}"].'
            )
        if "\0" in "".join(self.command):
            raise InputError("command holds a NUL character, which no argument can. Remove it.")


class CommandReader:
    def __init__(self, settings: CommandSettings, folder: Path) -> None:
        self._folder = _working_folder(settings, folder)
        program, *arguments = settings.command
        self._program = _find_program(program, folder)
        scripts = _scripts(settings, folder)
        self._arguments = [str(scripts.get(argument, argument)) for argument in arguments]
        # An interpreter would report its missing script once for each document.
        first = next(argument for argument in [*arguments, ""] if not argument.startswith("-"))
        if _looks_like_script(first) and not locate(first, folder):
            raise _not_found(first, folder)

    async def read(self, task: Task) -> str:
        child = await self._start([fill_in(argument, task) for argument in self._arguments])
        printed = bytearray()
        try:
            while chunk := await child.output.read(MAX_ANSWER_BYTES):
                printed += chunk
                if len(printed) > MAX_ANSWER_BYTES:
                    raise answer_too_long()
        finally:
            await child.stop()
        if child.status:
            fault = TryAgain if child.status == os.EX_TEMPFAIL else DocumentFailed
            raise fault(f"The command {child.describe_end()}")
        try:
            return printed.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise Unreadable("The command printed text that is not UTF-8.") from None

    async def close(self) -> None:
        pass

    async def _start(self, arguments: list[str]) -> Child:
        try:
            return await Child.start([self._program, *arguments], self._folder)
        except OSError as error:
            remedy = {
                errno.EACCES: "Make it executable with chmod +x.",
                errno.ENOEXEC: "Give it a #! line, or name its interpreter first.",
                errno.ENOENT: "Check the interpreter in its #! line, and its line endings.",
            }.get(error.errno or 0, "")
            raise SystemUnavailable(
                f"{self._program} cannot be started: {error.strerror}. {remedy}".strip()
            ) from error


def _find_program(program: str, folder: Path) -> str:
    found = ("/" not in program and shutil.which(program)) or locate(program, folder)
    if not found:
        raise _not_found(program, folder)
    return str(Path(found).absolute())


def _not_found(name: str, folder: Path) -> SystemUnavailable:
    return SystemUnavailable(
        f"{name} was not found. Give its path from {folder} or from the working directory."
    )


def _working_folder(settings: CommandSettings, folder: Path) -> Path:
    """The config file's folder, unless the command's files are only in the working directory."""
    names = [*_scripts(settings, folder)] or settings.command
    relative = [name for name in names if name and not Path(name).is_absolute()]
    for base in (folder, Path.cwd()):
        if any(locate(name, folder) == base / name for name in relative):
            return base
    return folder


def _scripts(settings: CommandSettings, folder: Path) -> dict[str, Path]:
    """The code that the command names. Other files may be logs that change with each run."""
    program = settings.command[0]
    on_path = "/" not in program and shutil.which(program)
    scripts = {}
    for name in settings.command[1 if on_path else 0 :]:
        file = locate(name, folder)
        if file and file.is_file():
            is_relative_program = name == program and not Path(name).is_absolute()
            if is_relative_program or _looks_like_script(name) or _starts_as_script(file):
                scripts[name] = file
    for flag, module in pairwise(settings.command):
        if flag == "-m" and all(part.isidentifier() for part in module.split(".")):
            scripts |= module_files(f"{module}.__main__", folder) or module_files(module, folder)
    return scripts


def _looks_like_script(argument: str) -> bool:
    is_path = not argument.startswith("-") and "{" not in argument
    return is_path and Path(argument).suffix.lower() in _SCRIPT_SUFFIXES


def _starts_as_script(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(2) == b"#!"


KIND = Kind(CommandSettings, CommandReader, scripts=_scripts, asynchronous=True, uses_keys=False)
