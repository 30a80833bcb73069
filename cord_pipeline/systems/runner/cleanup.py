"""A small process that cleans up after a runner that was killed.

It is told of each child and scratch folder. When its input closes, as it does however the
runner ends, it removes those that it was not told to forget.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

Leftover = int | str
"""The id of a process that leads its own group, or the path of a folder."""

_lock = threading.Lock()
_registered: set[Leftover] = set()
_process: "subprocess.Popen[str] | None" = None


def python_command(main: Callable[[], None]) -> list[str]:
    """The command that calls a function in a new interpreter with this one's import path."""
    call = f"from {main.__module__} import {main.__name__} as main; main()"
    start = f"import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; {call}"
    return [sys.executable, "-c", start, *map(os.path.abspath, sys.path)]


def register(leftover: Leftover) -> None:
    global _process
    with _lock:
        if _process is None:
            _process = subprocess.Popen(
                python_command(_watch),
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                text=True,
                start_new_session=True,  # out of reach of a signal to the runner's group
            )
        _registered.add(leftover)
        _tell(leftover, kept=True)


def unregister(leftover: Leftover) -> None:
    global _process
    with _lock:
        _registered.discard(leftover)
        _tell(leftover, kept=False)
        if _process and not _registered:
            _process.kill()
            _process.communicate()
            _process = None


def kill_family(leader: int) -> None:
    """Kill a process, its group, and the descendants that have left the group."""
    import psutil

    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(leader).children(recursive=True)
    kill_group(leader)
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _tell(leftover: Leftover, *, kept: bool) -> None:
    if _process and _process.stdin:
        with suppress(BrokenPipeError):
            print(json.dumps([leftover, kept]), file=_process.stdin, flush=True)


def _watch() -> None:
    leftovers: set[Leftover] = set()
    for line in sys.stdin:
        leftover, kept = json.loads(line)
        (leftovers.add if kept else leftovers.discard)(leftover)
    for leftover in leftovers:
        if isinstance(leftover, int):
            kill_family(leftover)
    for leftover in leftovers:
        if isinstance(leftover, str):
            shutil.rmtree(leftover, ignore_errors=True)
