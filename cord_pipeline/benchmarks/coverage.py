"""What a set of documents covers, and what its owner should know before relying on it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cord_pipeline.benchmarks.leaks.duplicates import find_duplicates
from cord_pipeline.formats.pages.images import has_attachments
from cord_pipeline.model.documents import DEFAULT_PATH, Document, name_document
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.progress import Progress
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.statistics.regrouping import SMALL_SLICE
from cord_pipeline.store.home import Home

_SHORTEST_TELLING = 4  # letters; a shorter value is in an id by chance


@dataclass(frozen=True)
class Coverage:
    """Of one input path."""

    input_path: str
    documents: int
    values: int
    keys: Counter[str]  # how many documents have each
    slices: Counter[str]


def coverage_of(documents: Sequence[Document], input_path: str) -> Coverage:
    path_documents = [document for document in documents if document.input_path == input_path]
    keys: Counter[str] = Counter()
    values = 0
    for document in path_documents:
        document_values = tree_values(document.labels)
        values += len(document_values)
        keys.update(dict.fromkeys(value.key for value in document_values).keys())
    slices = Counter(
        f"{name}={value}" for document in path_documents for name, value in document.slices.items()
    )
    return Coverage(input_path, len(path_documents), values, keys, slices)


def cautions(
    home: Home,
    documents: Sequence[Document],
    coverages: Sequence[Coverage],
    progress: Progress,
    *,
    has_labels: bool = True,
) -> list[str]:
    found = []
    fileless = [name_document(document.key) for document in documents if document.source is None]
    if len(fileless) == len(documents):
        found.append("No document has a file, so only saved outputs can be evaluated.")
    elif fileless:
        found.append(
            f"No file was found for {some_of(fileless, 10)}. They stay in the benchmark, and "
            "a system that runs on it fails on them."
        )
    bare = [
        name_document(document.key)
        for document in documents
        if not (document.labels or document.tags)
    ]
    if bare and has_labels:
        found.append(f"There are no labels for {some_of(bare, 10)}.")
    if telling := [
        document.id for document in documents if document.source and _id_holds_a_label(document)
    ]:
        found.append(
            f"These ids hold one of their labels: {some_of(telling)}. Only a system that asks "
            "for task.id or {document_id} sees them; for such a system, give other ids."
        )
    pairs, unread = find_duplicates(documents, home.cache, progress)
    found += _file_cautions(documents, unread)
    if twins := [f"{a.id} = {b.id}" for a, b in pairs]:
        found.append(f"Duplicates, which count twice: {some_of(dict.fromkeys(twins), 10)}.")
    for coverage in coverages:
        where = "" if coverage.input_path == DEFAULT_PATH else f" on {coverage.input_path}"
        sizes = sorted(coverage.slices.items())
        if small := [name for name, size in sizes if size < SMALL_SLICE.start]:
            found.append(
                f"Slices too small to judge{where} (under {SMALL_SLICE.start} documents), "
                f"where a verdict can only warn: {some_of(small, 10)}."
            )
    return found


def _file_cautions(
    documents: Sequence[Document], unread: Sequence[tuple[Document, str]]
) -> Iterator[str]:
    if unread:
        named = some_of(f"{name_document(document.key)} ({reason})" for document, reason in unread)
        yield f"These files stay in the benchmark, but cannot be read here: {named}"
    if embedding := [
        name_document(document.key)
        for document in documents
        if isinstance(document.source, Path) and has_attachments(document.source)
    ]:
        yield (
            f"These PDFs have attachments: {some_of(embedding)}. They may hold the labels, as in "
            "ZUGFeRD, so a system gets them only if [run] says attachments = true."
        )


def _id_holds_a_label(document: Document) -> bool:
    values = (value.text.casefold() for value in tree_values(document.labels))
    return any(len(text) >= _SHORTEST_TELLING and text in document.id.casefold() for text in values)
