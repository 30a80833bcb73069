"""Checking a training set, without ever calling clean what was not compared."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cord_pipeline.benchmarks.leaks.search import Search, frozen_documents, pool_documents, search
from cord_pipeline.benchmarks.leaks.training import training_candidates, training_files
from cord_pipeline.model.documents import Document, name_document
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.names import check_name
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store.database import writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.rulings import record_training


def check_training_set(
    home: Home, path: Path, progress: Progress = no_progress, system: str | None = None
) -> Search:
    """Finds the leaks, and the unlabelled documents, which are recorded as `system`'s training."""
    pools = pool_documents(home)
    if system is not None:
        check_name(system, "system")
        if not pools:
            raise InputError(
                "--system is for versions without labels, and there is none. Leave it out."
            )
    found = search_training_set(frozen_documents(home) | pools, path, home.cache, progress)
    found.in_pools = [leak for leak in found.leaks if leak.version in pools]
    found.leaks = [leak for leak in found.leaks if leak.version not in pools]
    if system and found.in_pools:
        hashes = {(name, d.id): d.source_hash or "" for name in pools for d in pools[name]}
        with writing(home) as db:
            record_training(db, system, {hashes[leak.version, leak.id] for leak in found.in_pools})
    if not (found.leaks or found.in_pools or found.checked):
        raise InputError(f"Nothing was checked. {_why_nothing(home, path, found)}")
    if not found.leaks and (broken := dict(found.unread).get(str(path))):
        raise InputError(f"{path} was checked only in part. {broken}")
    return found


def search_training_set(
    versions: Mapping[str, Sequence[Document]],
    path: Path,
    cache: Path | None = None,
    progress: Progress = no_progress,
) -> Search:
    """Finds which of these frozen documents, listed by version, the training set holds."""
    files = training_files(path)
    return search(versions, training_candidates(files), len(files), cache, progress)


def blind_spots(found: Search) -> Iterator[str]:
    """What the check could not see, besides the training files that it could not read."""
    for version, documents in found.versions.items():
        if bare := [name_document(d.key) for d in documents if not d.source_hash]:
            yield (
                f"{version} has no file for {counted(len(bare), 'document')}, which no check "
                f"can find: {some_of(bare, 10)}."
            )
    if unread := found.unread_frozen:
        yield (
            f"Only exact copies were sought of {counted(len(unread), 'frozen file')} that could "
            f"not be read, such as {unread[0].name}: {unread[0].reason}"
        )
    if found.incomparable:
        yield (
            f"{counted(found.incomparable, 'training document')} could be compared only byte for "
            "byte: blank, or only text where the versions have only pictures, or the reverse."
        )


def _why_nothing(home: Home, path: Path, found: Search) -> str:
    if not found.versions:
        return (
            f"There is no benchmark version in {home.root}. Make one with "
            "`cord-pipeline freeze NAME SOURCE`, or choose another --home."
        )
    if not any(d.source_hash for documents in found.versions.values() for d in documents):
        return (
            f"{some_of(found.versions)}: frozen without the documents' files, and equal labels "
            "alone are no leak. Give the labels a `file_name`, and freeze again."
        )
    if found.incomparable:
        return " ".join([*blind_spots(found), "Check the images or PDFs themselves."])
    if found.unread:
        name, reason = found.unread[0]
        more = f" {len(found.unread) - 1:,} more could not be read." * (len(found.unread) > 1)
        return f"{name}: {reason}{more}"
    return (
        f"{path} neither holds nor names a document, and equal labels alone are no leak. "
        "Name the folder of the images or PDFs."
    )
