"""Runs a system on a Dask cluster: what a worker is sent, and what it does with it."""

import shutil
import tempfile
import threading
import time
from collections.abc import Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from cord_pipeline.files import write_atomically
from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.config import System
from cord_pipeline.systems.identity import portable_hash, scripts_of
from cord_pipeline.systems.interface import SystemUnavailable, Task, locate
from cord_pipeline.systems.runner import cleanup
from cord_pipeline.systems.runner.attempts import Outcome
from cord_pipeline.systems.runner.local import LocalSystem

IDLE_SECONDS = 120.0
"""A driver that was killed releases nothing, so a worker frees a model that has had no work."""

_MAX_SCRIPT_BYTES = 2**20


@dataclass(frozen=True)
class PackedSystem:
    """All that a worker needs to start a system. It holds no secret and no label."""

    run: str
    system: System
    portable_hash: str
    scripts: Mapping[str, bytes]  # by their paths from the config file's folder


class _Started:
    """A system that stays loaded on this worker for the length of a run."""

    def __init__(self, packed: PackedSystem) -> None:
        with ExitStack() as stack:
            self.folder = Path(tempfile.mkdtemp(prefix="cord-pipeline-"))
            cleanup.register(str(self.folder))
            stack.callback(cleanup.unregister, str(self.folder))
            stack.callback(shutil.rmtree, self.folder, ignore_errors=True)
            system = _same_system_here(packed, self.folder / "scripts")
            self.system = stack.enter_context(closing(LocalSystem(system)))
            self.close = stack.pop_all().close
        self.under_way = 0
        self.used_at = time.monotonic()


_lock = threading.Lock()
_started: dict[str, _Started] = {}


def pack_system(system: System, run: str) -> PackedSystem:
    scripts = {
        name: file.read_bytes()
        for name, file in scripts_of(system).items()
        if not Path(name).is_absolute()
        and ".." not in Path(name).parts
        and locate(name, system.folder) == file
        and file.stat().st_size <= _MAX_SCRIPT_BYTES
    }
    return PackedSystem(run, system, portable_hash(system), scripts)


def answer(packed: PackedSystem, task: Task, content: bytes) -> Outcome | SystemUnavailable:
    """Errors are returned, not raised, because Dask would log the document with them."""
    assert task.file is not None
    try:
        started = _enter(packed)
    except InputError as error:
        return SystemUnavailable(str(error))
    try:
        with tempfile.TemporaryDirectory(dir=started.folder, ignore_cleanup_errors=True) as folder:
            file = Path(folder, task.file.name)
            file.write_bytes(content)
            return started.system.submit(replace(task, file=file)).result()
    except SystemUnavailable as error:
        return error
    except CancelledError:
        return SystemUnavailable("The run was stopped.")
    finally:
        with _lock:
            started.under_way -= 1
            started.used_at = time.monotonic()


def release(run: str) -> None:
    with _lock:
        started = _started.pop(run, None)
    if started:
        started.close()


def _enter(packed: PackedSystem) -> _Started:
    with _lock:
        if packed.run not in _started:
            _started[packed.run] = _Started(packed)
            threading.Thread(target=_release_when_idle, args=[packed.run], daemon=True).start()
        started = _started[packed.run]
        started.under_way += 1
        return started


def _release_when_idle(run: str) -> None:
    while started := _started.get(run):
        with _lock:
            idle = not started.under_way and time.monotonic() - started.used_at > IDLE_SECONDS
            if idle:
                _started.pop(run, None)
        if idle:
            started.close()
        time.sleep(1)


def _same_system_here(packed: PackedSystem, spare: Path) -> System:
    """From the worker's own files if they equal the driver's, else from the scripts sent along."""
    spare.mkdir()
    for name, content in packed.scripts.items():
        write_atomically(spare / name, content)
        (spare / name).chmod(0o700)
    problem = "Its files differ from the driver's."
    for folder in filter(Path.is_dir, (packed.system.folder, Path.cwd(), spare)):
        system = replace(packed.system, folder=folder)
        try:
            if portable_hash(system) == packed.portable_hash:
                return system
        except (InputError, OSError) as error:
            problem = str(error)
    raise SystemUnavailable(
        f"{problem} Give each worker the same code and model, in its working directory."
    )
