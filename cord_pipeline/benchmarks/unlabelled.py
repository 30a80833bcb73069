"""Production documents as users name them: a folder, one file, or a list. They need no labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cord_pipeline.benchmarks.sources import check_file_names, select_documents
from cord_pipeline.formats.files import document_files
from cord_pipeline.formats.labels import read_documents
from cord_pipeline.formats.licences import find_licence
from cord_pipeline.formats.pages.images import IMAGE_SUFFIXES
from cord_pipeline.formats.records.record import LABEL_TREE_KEYS, FoundDocument
from cord_pipeline.formats.records.trees import clean_text, leaf_text
from cord_pipeline.formats.registry import FORMATS, index_file, read_entries
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.selection import Taken
from cord_pipeline.model.versions import Provenance

PAGE_SUFFIXES = IMAGE_SUFFIXES | {".pdf"}
_TEXT_SUFFIXES = {".txt", ".xml"}


def read_source(source: Path, encoding: str | None = None) -> list[Document]:
    """Read the documents, and leave behind whatever labels the source holds."""
    if not source.exists():
        raise InputError(f"{source} does not exist. Name a folder, a document or a JSONL list.")
    if source.is_dir():
        files = [file for file in document_files(source) if file.suffix.lower() in PAGE_SUFFIXES]
        documents = _of_files(files, source)
    elif source.suffix.lower() in {*FORMATS, ".ndjson"}:
        documents = list(read_documents(map(_unlabelled, read_entries(source, "labels", encoding))))
        check_file_names(documents, source.absolute().parent, str(source))
    else:
        documents = _of_files([source], source.parent)
    if not documents:
        raise InputError(f"{source} neither holds nor names an image or PDF. Choose another.")
    return documents


def load_pool(
    source: Path, split: str | None = None, first: int | None = None, encoding: str | None = None
) -> tuple[list[Document], Provenance]:
    """Read the documents of a version without labels.

    A folder's list, such as `metadata.csv`, gives slices to the files that it names.
    """
    documents = _of_folder(source, encoding) if source.is_dir() else read_source(source, encoding)
    documents = select_documents(documents, str(source), split, first)
    path = source.resolve()
    licence = find_licence(path if path.is_dir() else path.parent)
    return documents, Provenance(clean_text(path.name), None, licence, (Taken(split, first),))


def _of_folder(folder: Path, encoding: str | None) -> list[Document]:
    present = document_files(folder)
    # Beside pages, a text file is a transcript or a note.
    files = [file for file in present if file.suffix.lower() in PAGE_SUFFIXES] or [
        file for file in present if file.suffix.lower() in _TEXT_SUFFIXES
    ]
    index = index_file(folder, "labels")
    listed = read_source(index, encoding) if index else []
    named = {Path(d.source).resolve() for d in listed if isinstance(d.source, Path)}
    unnamed = {d.id: d for d in _of_files([f for f in files if f.resolve() not in named], folder)}
    documents = [
        replace(document, file_name=found.file_name, source=found.source)
        if document.source is None and (found := unnamed.get(document.id))
        else document
        for document in listed
    ]
    ids = {document.id for document in listed}
    documents += [document for document in unnamed.values() if document.id not in ids]
    if not documents:
        raise InputError(f"{folder} holds no image, PDF, text or XML file. Choose another folder.")
    return documents


def _unlabelled(entry: FoundDocument) -> FoundDocument:
    if not isinstance(entry.content, Mapping):
        return entry
    rest = {
        key: cell
        for key, cell in entry.content.items()
        if key.strip().lower() not in (*LABEL_TREE_KEYS, "tags", "words")
    }
    return entry._replace(content={**rest, "labels": {}})


def _of_files(files: Sequence[Path], folder: Path) -> list[Document]:
    """A file's id is its stem; where two share one, its whole name below the folder."""
    stems = Counter(file.stem for file in files)
    documents = []
    for file in files:
        name = leaf_text(file.relative_to(folder).as_posix())
        document_id = leaf_text(file.stem) if stems[file.stem] == 1 else name
        documents.append(Document(document_id, {}, file_name=name, source=file))
    return documents
