"""Reading many files for the leak guard, on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from cord_pipeline.benchmarks.leaks.page_fingerprints import PageFingerprint, page_fingerprints
from cord_pipeline.benchmarks.leaks.records import DOCUMENT_SUFFIXES
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import FileError, InputError
from cord_pipeline.model.progress import Progress
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.protocols.containment import digits_of
from cord_pipeline.store.blobs import hash_file

# Pillow and OpenCV release the interpreter's lock. Each thread can take 150 MB.
_THREADS = min(16, os.cpu_count() or 1)
_FEWEST_DIGITS = 3  # a shorter number is on any page

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class FileFingerprint:
    hash: str
    path: Path
    pages: Sequence[PageFingerprint]  # none, if the file could not be decoded
    label_digits: frozenset[str] = frozenset()  # of each of its label values


class Reading(NamedTuple):
    file: FileFingerprint | None
    fault: str | None = None


def read_file(path: Path, cache: Path | None, *, only_bytes: bool = False) -> Reading:
    try:
        content_hash = hash_file(path)
    except OSError as error:
        return Reading(None, f"{error.strerror}.")
    if content_hash is None:
        return Reading(None, "The file is not there.")
    try:
        pages = [] if only_bytes else page_fingerprints(path, content_hash, cache)
        return Reading(FileFingerprint(content_hash, path, pages))
    except InputError as error:
        fault = f"It {error.fault} {error.remedy}" if isinstance(error, FileError) else error.reason
        if not path.name.lower().endswith((*DOCUMENT_SUFFIXES, ".txt")):
            fault = "It is no readable image, PDF or text."
        return Reading(FileFingerprint(content_hash, path, ()), fault)


def read_documents(
    documents: Sequence[Document], cache: Path | None, progress: Progress
) -> Iterator[Reading]:
    def read(document: Document) -> Reading:
        file, fault = read_file(Path(str(document.source)), cache)
        if file and document.source_hash not in (None, file.hash):
            return Reading(None, "Its file has changed since freezing. Freeze its source again.")
        numbers = (digits_of(value.text) for value in tree_values(document.labels))
        telling = frozenset(digits for digits in numbers if len(digits) >= _FEWEST_DIGITS)
        return Reading(file and replace(file, label_digits=telling), fault)

    for done, reading in enumerate(in_threads(read, documents), 1):
        progress("Reading the benchmark", done, len(documents))
        yield reading


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yields the results in order, with only a few items in memory at once."""
    with ThreadPoolExecutor(_THREADS) as pool:
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > 2 * _THREADS:
                yield waiting.popleft().result()
        for future in waiting:
            yield future.result()
