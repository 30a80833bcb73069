"""One run at a time for each version and system.

These are lock files, because a Dagster pool stays locked after a killed run.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.progress import Progress
from cord_pipeline.store.home import Home


def is_running(home: Home, key: str) -> bool:
    try:
        with _lock(home, key).acquire(blocking=False):
            return False
    except Timeout:
        return True


@contextmanager
def one_run_at_a_time(home: Home, key: str, progress: Progress) -> Iterator[None]:
    if is_running(home, key):
        progress(f"Waiting for another run of {key}", 0, 1)
    with _lock(home, key):
        yield


def _lock(home: Home, key: str) -> FileLock:
    home.locks.mkdir(parents=True, exist_ok=True)
    return FileLock(home.locks / digest(key)[:32], thread_local=False)
