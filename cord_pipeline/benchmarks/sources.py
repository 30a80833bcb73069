"""Where a benchmark's documents come from."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from cord_pipeline.benchmarks.hub import HUB_PREFIX, open_hub_split
from cord_pipeline.formats.labels import read_documents
from cord_pipeline.formats.licences import find_licence
from cord_pipeline.formats.registry import read_entries
from cord_pipeline.model.documents import DEFAULT_PATH, Document, name_document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.progress import Progress, no_progress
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
    if first is not None and first < 1:
        raise InputError(f"--first must be 1 or more, not {first}.")
    if source.startswith(HUB_PREFIX):
        hub = open_hub_split(source, split, revision, progress)
        entries, name, revision, licence = hub.entries, source, hub.revision, hub.licence
        split, folder = hub.split or split, None
    else:
        entries = read_entries(source, "labels", encoding, split)
        path = Path(os.path.abspath(source))  # noqa: PTH100 (a snapshot's links must stay links)
        folder = path if path.is_dir() else path.parent
        name, licence = path.name, find_licence(folder)
        if snapshot := _SNAPSHOT.fullmatch(path.as_posix()):
            name, revision = f"{HUB_PREFIX}{snapshot[2]}/{snapshot[3]}", revision or snapshot[4]
    documents = _select(read_documents(entries), source, split, first)
    for document in documents:
        _check_file(document, folder, source)
    return documents, Provenance(name, revision, licence, _describe_selection(split, first))


def _select(
    documents: Iterable[Document], source: str, split: str | None, first: int | None
) -> list[Document]:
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
        # A data set's rows are costly to fetch, and one that is numbered cannot come again.
        if len(ids) == first and _is_numbered_row(document, len(kept)):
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


def _is_numbered_row(document: Document, count: int) -> bool:
    return (
        isinstance(document.source, bytes)
        and document.input_path == DEFAULT_PATH
        and document.id == str(count - 1)
    )


def _describe_selection(split: str | None, first: int | None) -> str:
    documents = "all documents" if first is None else f"the first {first:,} documents"
    return f"{documents}{f' of the split {split}' if split else ''}, in order"


def _check_file(document: Document, folder: Path | None, source: str) -> None:
    """Labels from a stranger must not copy one of the user's own files into a benchmark."""
    if isinstance(document.source, Path) and not (folder and _is_inside(document, folder)):
        raise InputError(
            f"{source} (document {name_document(document.key)}): the file_name "
            f"{document.file_name!r} points outside the labels' folder. Put the file in or below "
            "that folder, and name it relative to the labels."
        )


def _is_inside(document: Document, folder: Path) -> bool:
    assert isinstance(document.source, Path)
    if PureWindowsPath(document.file_name or "").anchor:
        return False
    allowed = [folder]
    if snapshot := _SNAPSHOT.fullmatch(folder.as_posix()):
        allowed.append(Path(snapshot[1], "blobs"))  # the hub's cache keeps each file as a link
    target = Path(os.path.realpath(document.source))
    return any(target.is_relative_to(os.path.realpath(place)) for place in allowed)
