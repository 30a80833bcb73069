"""Finding the documents of one set that are copies of each other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from cord_pipeline.benchmarks.leaks.file_fingerprints import (
    FileFingerprint,
    in_threads,
    read_documents,
)
from cord_pipeline.benchmarks.leaks.index import Effort, Index
from cord_pipeline.model.documents import Document
from cord_pipeline.model.progress import Progress, no_progress

_EFFORT = Effort(nominees=2, misses=1)  # little, because each of two twins seeks the other


class Duplicates(NamedTuple):
    pairs: list[tuple[Document, Document]]  # each later copy, after the first that it repeats
    unread: list[tuple[Document, str]]  # with the reason


def find_duplicates(
    documents: Sequence[Document], cache: Path | None = None, progress: Progress = no_progress
) -> Duplicates:
    """Compares the documents within each input path."""
    with_files = [document for document in documents if isinstance(document.source, Path)]
    by_path, unread = defaultdict(list), []
    readings = read_documents(with_files, cache, progress)
    for document, (file, fault) in zip(with_files, readings, strict=True):
        if file:
            by_path[document.input_path].append((document, file))
        if fault:
            unread.append((document, fault))
    pairs = [pair for files in by_path.values() for pair in _twins(files, progress)]
    return Duplicates(pairs, unread)


def _twins(
    files: Sequence[tuple[Document, FileFingerprint]], progress: Progress
) -> Iterator[tuple[Document, Document]]:
    first: dict[str, int] = {}
    for position, (_, file) in enumerate(files):
        first.setdefault(file.hash, position)
    distinct = [files[position][1] for position in first.values()]
    index = Index(distinct, _EFFORT)
    groups = DisjointSet(first.values())

    def one_twin(file: FileFingerprint) -> str:
        # All of them would cost a comparison for each pair of a document's copies.
        others = (match.hash for match in index.matches(file) if match.hash != file.hash)
        return next(others, file.hash)

    for done, twin in enumerate(in_threads(one_twin, distinct)):
        groups.merge(first[distinct[done].hash], first[twin])
        progress("Looking for duplicates", done + 1, len(distinct))
    original = {member: min(group) for group in groups.subsets() for member in group}
    for position, (document, file) in enumerate(files):
        if (earliest := original[first[file.hash]]) < position:
            yield files[earliest][0], document
