"""Searching files for frozen documents."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from cord_pipeline.benchmarks.leaks.file_fingerprints import (
    FileFingerprint,
    Reading,
    in_threads,
    read_documents,
    read_file,
)
from cord_pipeline.benchmarks.leaks.index import Effort, How, Index, Match
from cord_pipeline.benchmarks.leaks.records import Candidate, Unread, name_candidate
from cord_pipeline.model.documents import Document, name_document
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.rulings import judged_files
from cord_pipeline.store.versions import list_versions, load_documents

_EFFORT = Effort(nominees=6, misses=3)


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

    versions: Mapping[str, Sequence[Document]]
    leaks: list[Leak] = field(default_factory=list)
    checked: int = 0  # candidates that could be compared by their content
    in_pools: list[Leak] = field(default_factory=list)  # of versions without labels; no leaks
    unread: list[Unread] = field(default_factory=list)
    unread_frozen: list[Unread] = field(default_factory=list)
    incomparable: int = 0  # only pictures where the benchmarks have only text, or the reverse

    @property
    def passed(self) -> bool:
        """What could not be read may be a leak."""
        return not (self.leaks or self.unread or self.unread_frozen)


def find_leaks(home: Home, files: Sequence[Path], progress: Progress = no_progress) -> Search:
    """Checks each file against the documents that have labels or rulings.

    An unread file is named by its path.
    """
    candidates = [Candidate(path) for path in dict.fromkeys(files)]
    protected, judged = frozen_documents(home), judged_files(home)
    for name, documents in pool_documents(home).items() if judged else ():
        if ruled_on := [document for document in documents if document.source_hash in judged]:
            protected[name] = ruled_on
    return search(protected, candidates, len(candidates), home.cache, progress)


def frozen_documents(home: Home) -> dict[str, list[Document]]:
    return {version.name: load_documents(home, version.name) for version in list_versions(home)}


def pool_documents(home: Home) -> dict[str, list[Document]]:
    """Lists the documents of each version without labels."""
    pools = [v for v in list_versions(home, with_unlabelled=True) if not v.has_labels]
    return {version.name: load_documents(home, version.name) for version in pools}


def search(
    versions: Mapping[str, Sequence[Document]],
    candidates: Iterable[Candidate | Unread],
    expected: int,
    cache: Path | None,
    progress: Progress,
) -> Search:
    """Lists leaks in the candidates' order. `expected` only sizes the progress bar."""
    found = Search(versions)
    holders = defaultdict(list)
    for version, documents in versions.items():
        for document in documents:
            if document.source_hash:
                holders[document.source_hash].append((version, document))
    if not holders:
        return found
    files = []
    readings = read_documents([copies[0][1] for copies in holders.values()], cache, progress)
    for (content_hash, copies), (file, fault) in zip(holders.items(), readings, strict=True):
        files.append(file or FileFingerprint(content_hash, Path(), ()))
        if fault:
            version, document = copies[-1]
            found.unread_frozen.append(Unread(f"{version}, {name_document(document.key)}", fault))
    index = Index(files, _EFFORT)
    looked_up = in_threads(partial(_look_up, index, cache), candidates)
    for done, (candidate, (file, fault), matches) in enumerate(looked_up, 1):
        progress("Checking for leaks", done, max(done, expected))
        if isinstance(candidate, Unread):
            found.unread.append(candidate)
            continue
        if fault:
            found.unread.append(Unread(name_candidate(candidate.path, candidate.part), fault))
        elif file and index.can_compare(file):
            found.checked += 1
        elif not candidate.only_bytes:
            found.incomparable += 1
        found.leaks += (
            Leak(candidate.path, version, *document.key, how, candidate.part, page, frozen_page)
            for content_hash, how, page, frozen_page in matches
            for version, document in holders[content_hash]
        )
    return found


def _look_up(
    index: Index, cache: Path | None, candidate: Candidate | Unread
) -> tuple[Candidate | Unread, Reading, list[Match]]:
    if isinstance(candidate, Unread):
        return candidate, Reading(None), []
    with _on_disk(candidate) as path:
        read = read_file(path, cache, only_bytes=candidate.only_bytes)
        matches = list(index.matches(read.file)) if read.file else []
    return candidate._replace(content=None), read, matches


@contextmanager
def _on_disk(candidate: Candidate) -> Iterator[Path]:
    if candidate.content is None:
        yield candidate.path
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"embedded{candidate.suffix}")
        path.write_bytes(candidate.content)
        yield path
