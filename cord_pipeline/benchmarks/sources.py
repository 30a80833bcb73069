"""Where a benchmark's documents come from."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from cord_pipeline.benchmarks.hub import HUB_PREFIX, open_hub_split
from cord_pipeline.formats.labels import read_documents
from cord_pipeline.formats.licences import find_licence
from cord_pipeline.formats.records.trees import clean_text
from cord_pipeline.formats.registry import read_entries
from cord_pipeline.model.credit import credited
from cord_pipeline.model.documents import DEFAULT_PATH, Document, name_document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.fingerprints import labels_hash
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.selection import Taken
from cord_pipeline.model.versions import Provenance

_SNAPSHOT = re.compile(r"(.*/datasets--([^/]+?)--([^/]+))/snapshots/([0-9a-f]{40})(?:/.*)?")


def load_source(
    source: str,
    *,
    split: str | None = None,
    first: int | None = None,
    revision: str | None = None,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> tuple[list[Document], Provenance]:
    """The documents of a labels file, a folder or `hf:owner/name`, in order."""
    if source.startswith(HUB_PREFIX):
        hub = open_hub_split(source, split, revision, progress)
        documents = [
            replace(document, source=None) if isinstance(document.source, Path) else document
            for document in select_documents(read_documents(hub.entries), source, split, first)
        ]  # a name in a stranger's data set is no file of this machine
        found = Provenance(source, hub.revision, hub.licence, (Taken(split or hub.split, first),))
        return documents, credited(found, map(labels_hash, documents))

    entries = read_entries(source, "labels", encoding, split)
    documents = select_documents(read_documents(entries), source, split, first)
    path = Path(os.path.abspath(source))  # noqa: PTH100 (a snapshot's links must stay links)
    folder = path if path.is_dir() else path.parent
    check_file_names(documents, folder, source)
    name = clean_text(path.name)
    if snapshot := _SNAPSHOT.fullmatch(path.as_posix()):
        name, revision = f"{HUB_PREFIX}{snapshot[2]}/{snapshot[3]}", revision or snapshot[4]
    found = Provenance(name, revision, find_licence(folder), (Taken(split, first),))
    return documents, credited(found, map(labels_hash, documents))


def select_documents(
    documents: Iterable[Document], source: str, split: str | None, first: int | None
) -> list[Document]:
    """Take the first documents of a split."""
    if first is not None and first < 1:
        raise InputError(f"--first must be 1 or more, not {first}.")
    kept: list[Document] = []
    ids: set[str] = set()
    splits: set[str] = set()
    for document in documents:
        splits.add(document.split)
        if split is not None and document.split != split:
            continue
        if document.id in ids or len(ids) != first:
            kept.append(document)
            ids.add(document.id)
        # Rows are costly to fetch, and without input paths no document comes a second time.
        if len(ids) == first and document.input_path == DEFAULT_PATH == kept[0].input_path:
            break
    if splits and not kept:
        known = splits - {""}
        hint = suggest(split or "", known) if known else "Its labels name none; leave out --split."
        raise InputError(f"{source} has no split '{split}'. {hint}")
    if not kept:
        raise InputError(f"{source} holds no documents. Add their labels.")
    if first is not None and len(ids) < first:
        raise InputError(
            f"{source} has only {len(ids):,} documents{f' in the split {split}' if split else ''}, "
            f"not {first:,}. Lower --first, or leave it out."
        )
    return kept


def check_file_names(documents: Iterable[Document], folder: Path, source: str) -> None:
    """A list from a stranger must not copy one of the user's own files into the home."""
    allowed = [folder.resolve()]
    if snapshot := _SNAPSHOT.fullmatch(folder.as_posix()):
        allowed.append(Path(snapshot[1]).resolve() / "blobs")  # the hub's cache links to these
    for document in documents:
        if not isinstance(document.source, Path):
            continue
        target = Path(os.path.realpath(document.source))
        is_absolute = PureWindowsPath(document.file_name or "").anchor
        if is_absolute or not any(map(target.is_relative_to, allowed)):
            raise InputError(
                f"{source} (document {name_document(document.key)}): the file_name "
                f"{document.file_name!r} is absolute or points outside the list's folder. Put "
                "the file in or below that folder, and name it relative to the list."
            )
