"""Searching files for frozen documents, and documents for copies of each other."""

import os
import tempfile
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from scipy.cluster.hierarchy import DisjointSet

from cord_pipeline.benchmarks.leaks.index import Entry, How, Index, Match
from cord_pipeline.benchmarks.leaks.prints import read_prints
from cord_pipeline.benchmarks.leaks.training import (
    DOCUMENT_SUFFIXES,
    Candidate,
    Unread,
    name_candidate,
)
from cord_pipeline.model.documents import Document, name_document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.containment import digits_of
from cord_pipeline.store.blobs import hash_file
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import list_versions, load_documents

_THREADS = min(4, os.cpu_count() or 1)  # decoding and filtering release the interpreter's lock
_FEWEST_DIGITS = 3  # a shorter number is on any page

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Leak:
    """A candidate that holds a benchmark document."""

    candidate: Path
    version: str
    input_path: str
    id: str
    how: How
    part: str = ""  # where the candidate holds several documents: `row 3`
    candidate_page: int | None = None  # from 1; None for an exact copy or a lone page
    document_page: int | None = None


@dataclass
class Search:
    """What was found, and what could not be looked at."""

    versions: dict[str, list[Document]]
    leaks: list[Leak] = field(default_factory=list)
    checked: int = 0  # candidates that could be compared by their content
    unread: list[Unread] = field(default_factory=list)
    unread_frozen: list[Unread] = field(default_factory=list)
    incomparable: int = 0  # only pictures where the benchmarks have only text, or the reverse


class _Read(NamedTuple):
    entry: Entry | None
    fault: str | None = None


def find_leaks(
    home: Home, candidates: Sequence[Path], progress: Progress = no_progress
) -> list[Leak]:
    """In the candidates' order. A file that cannot be decoded is found only as an exact copy."""
    listed = [Candidate(path) for path in dict.fromkeys(candidates)]
    return search(home, listed, len(listed), progress).leaks


def search(
    home: Home, candidates: Iterable[Candidate | Unread], expected: int, progress: Progress
) -> Search:
    """Against every version in the home. `expected` only sizes the progress bar."""
    with reading(home) as db:
        found = Search({each.name: load_documents(db, each.name) for each in list_versions(db)})
    holders = defaultdict(list)
    for version, documents in found.versions.items():
        for document in documents:
            if document.source_hash:
                holders[document.source_hash].append((version, document))
    if not holders:
        return found
    entries = {}
    files = [own[0][1] for own in holders.values()]
    for (content_hash, own), (entry, fault) in zip(
        holders.items(), _read_documents(files, home.cache, progress), strict=True
    ):
        entries[content_hash] = entry or Entry(content_hash, home.documents, ())
        if fault:
            version, document = own[-1]
            found.unread_frozen.append(Unread(f"{version}, {name_document(document.key)}", fault))
    index = Index(list(entries.values()))
    look_up = partial(_look_up, index, home.cache)
    for done, (candidate, read, matches) in enumerate(_in_threads(look_up, candidates), 1):
        progress("Checking for leaks", done, max(done, expected))
        if isinstance(candidate, Unread):
            found.unread.append(candidate)
            continue
        if read.fault:
            found.unread.append(Unread(name_candidate(candidate.path, candidate.part), read.fault))
        elif read.entry and index.can_compare(read.entry):
            found.checked += 1
        elif not candidate.is_list:
            found.incomparable += 1
        found.leaks += (
            Leak(candidate.path, version, *document.key, how, candidate.part, page, frozen_page)
            for content_hash, how, page, frozen_page in matches
            for version, document in holders[content_hash]
        )
    return found


def find_duplicates(
    documents: Sequence[Document], cache: Path | None = None, progress: Progress = no_progress
) -> list[tuple[Document, Document]]:
    """Each later copy within an input path, after the first document that it repeats."""
    return inspect_files(documents, cache, progress)[0]


def inspect_files(
    documents: Sequence[Document], cache: Path | None, progress: Progress
) -> tuple[list[tuple[Document, Document]], list[Unread]]:
    """The duplicates, and the documents whose files cannot be read, from one reading."""
    with_files = [document for document in documents if isinstance(document.source, Path)]
    by_path, unread = defaultdict(list), []
    for document, read in zip(
        with_files, _read_documents(with_files, cache, progress), strict=True
    ):
        if read.entry:
            by_path[document.input_path].append((document, read.entry))
        if read.fault:
            unread.append(Unread(name_document(document.key), read.fault))
    return [pair for own in by_path.values() for pair in _twins(own, progress)], unread


def _twins(
    own: Sequence[tuple[Document, Entry]], progress: Progress
) -> Iterator[tuple[Document, Document]]:
    first: dict[str, int] = {}
    for position, (_, entry) in enumerate(own):
        first.setdefault(entry.hash, position)
    distinct = [own[position][1] for position in first.values()]
    index = Index(distinct, most_misses=1)  # each of two twins seeks the other
    groups = DisjointSet(first.values())

    def one_twin(entry: Entry) -> str:
        # All of them would cost a comparison for each pair of a document's copies.
        return next((m.hash for m in index.matches(entry) if m.hash != entry.hash), entry.hash)

    for done, twin in enumerate(_in_threads(one_twin, distinct)):
        groups.merge(first[distinct[done].hash], first[twin])
        progress("Looking for duplicates", done + 1, len(distinct))
    original = {member: min(group) for group in groups.subsets() for member in group}
    for position, (document, entry) in enumerate(own):
        if (earliest := original[first[entry.hash]]) < position:
            yield own[earliest][0], document


def _read_documents(
    documents: Sequence[Document], cache: Path | None, progress: Progress
) -> Iterator[_Read]:
    def read(document: Document) -> _Read:
        entry, fault = _read(Path(str(document.source)), cache)
        if entry and document.source_hash not in (None, entry.hash):
            return _Read(None, "Its file has changed since freezing. Freeze its source again.")
        digits = (digits_of(value.text) for value in tree_values(document.labels))
        telling = frozenset(each for each in digits if len(each) >= _FEWEST_DIGITS)
        return _Read(entry and replace(entry, label_digits=telling), fault)

    for done, result in enumerate(_in_threads(read, documents), 1):
        progress("Reading the benchmark", done, len(documents))
        yield result


def _read(path: Path, cache: Path | None, *, only_bytes: bool = False) -> _Read:
    try:
        content_hash = hash_file(path)
    except OSError as error:
        return _Read(None, f"{error.strerror}.")
    if content_hash is None:
        return _Read(None, "The file is not there.")
    try:
        pages = [] if only_bytes else read_prints(path, content_hash, cache)
        return _Read(Entry(content_hash, path, pages))
    except InputError as error:
        fault = str(error).removeprefix(str(path)).removeprefix(path.name).strip(" :")
        if not path.name.lower().endswith((*DOCUMENT_SUFFIXES, ".txt")):
            fault = "is no readable image, PDF or text."
        return _Read(Entry(content_hash, path, ()), f"It {fault}")


def _look_up(
    index: Index, cache: Path, candidate: Candidate | Unread
) -> tuple[Candidate | Unread, _Read, list[Match]]:
    if isinstance(candidate, Unread):
        return candidate, _Read(None), []
    with _on_disk(candidate) as path:
        read = _read(path, cache, only_bytes=candidate.is_list)
        matches = list(index.matches(read.entry)) if read.entry else []
    return candidate._replace(content=None), read, matches


@contextmanager
def _on_disk(candidate: Candidate) -> Iterator[Path]:
    content = candidate.content
    if content is None:
        yield candidate.path
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "words.txt" if isinstance(content, str) else "embedded")
        path.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        yield path


def _in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """In order, with only a few items in memory at once."""
    with ThreadPoolExecutor(_THREADS) as pool:
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > 2 * _THREADS:
                yield waiting.popleft().result()
        for future in waiting:
            yield future.result()
