"""What the assets of one run share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import dagster as dg
from filelock import FileLock, Timeout

from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.evaluation.rows import Answered
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.progress import Progress
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.orchestration.partitions import split_key
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import list_evaluations, load_answers
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version

PARTITION_TAG = "dagster/partition"


class Partition:
    """The version and system of a run. Each is read once, when an asset first asks."""

    def __init__(self, home: Home, key: str, progress: Progress) -> None:
        self.home = home
        self.progress = progress
        self.version_name, self.system = split_key(key)

    @cached_property
    def version(self) -> Version:
        with reading(self.home) as db:
            return find_version(db, self.version_name)

    @cached_property
    def documents(self) -> list[Document]:
        return intact_documents(self.home, self.version)

    @cached_property
    def evaluation(self) -> Evaluation:
        """Set by `raw_predictions`; in a run without it, the latest that has all its answers."""
        with reading(self.home) as db:
            own = list_evaluations(db, self.version_name, self.system)
        if answered := [each for each in own if each.answered_at]:
            return answered[-1]
        raise InputError(
            f"'{self.system}' has no finished answers on {self.version_name}. "
            "Materialise raw_predictions first."
        )

    @cached_property
    def answered(self) -> Answered:
        version, evaluation, documents = self.version, self.evaluation, self.documents
        with reading(self.home) as db:
            return Answered(version, evaluation, documents, load_answers(db, evaluation))


def partition_resource(home: Home, progress: Progress) -> dg.ResourceDefinition:
    @dg.resource(description="The run's version and system, locked while the run lasts.")
    def partition(context: dg.InitResourceContext) -> Iterator[Partition]:
        key = context.run.tags.get(PARTITION_TAG, "") if context.run else ""
        with _one_run_at_a_time(home, key, progress):
            yield Partition(home, key, progress)

    return partition


def is_running(home: Home, key: str) -> bool:
    try:
        with _lock(home, key).acquire(blocking=False):
            return False
    except Timeout:
        return True


@contextmanager
def _one_run_at_a_time(home: Home, key: str, progress: Progress) -> Iterator[None]:
    # A lock file, because a Dagster pool stays locked after a killed run.
    if is_running(home, key):
        progress(f"Waiting for another run of {key}", 0, 1)
    with _lock(home, key):
        yield


def _lock(home: Home, key: str) -> FileLock:
    home.locks.mkdir(parents=True, exist_ok=True)
    return FileLock(home.locks / digest(key)[:32], thread_local=False)
