"""A folder with one `<id>.json` or `<id>.txt` for each document."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cord_pipeline.formats.records import Entry
from cord_pipeline.formats.text import read_text
from cord_pipeline.formats.trees import clean_text
from cord_pipeline.model.errors import InputError, some_of

# In order of preference. Not taken from `pages`, whose import of Pillow `score` has no use for.
_SOURCE_SUFFIXES = (
    *(".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".gif"),
    ".xml",
)
_NOT_DOCUMENTS = frozenset(
    {"readme", "license", "licence", "config", "metadata", "schema", "summary"}
    | {"dataset_info", "dataset_infos"}
)
_DIGITS = re.compile(r"([0-9]+)")


def read_folder(folder: Path, files: Sequence[Path], encoding: str | None) -> Iterator[Entry]:
    documents = documents_among(files, ".json") or documents_among(files, ".txt")
    if not documents:
        raise InputError(
            f"{folder} holds no <id>.json files and no labels.jsonl or metadata.jsonl. "
            "Name the file itself, or the folder of one split."
        )
    beside = [path.name for path in documents_among(files, ".jsonl") if path.parent == folder]
    if beside and all(path.parent != folder for path in documents):
        raise InputError(
            f"{folder} holds {some_of(beside)}, and also documents in "
            f"{documents[0].parent.relative_to(folder)}. Name the one file or folder to read."
        )
    sources = _sources_by_stem(files)
    for path in sorted(documents, key=_counting_order):
        content: str | InputError
        try:
            content = read_text(path, encoding)
            if not content.strip() and path.suffix.lower() == ".json":
                content = InputError("the file is empty. Write {} for a document with no values.")
        except InputError as error:
            content = InputError(str(error).replace(str(path), "the file"))
        stem = clean_text(path.stem)
        source = _source_of(path, sources.get(stem, []))
        file_name = source.relative_to(folder).as_posix() if source else None
        yield Entry(str(path), content, stem, file_name, folder)


def documents_among(files: Sequence[Path], suffix: str) -> list[Path]:
    return [
        path
        for path in files
        if path.suffix.lower() == suffix and path.stem.lower() not in _NOT_DOCUMENTS
    ]


def _counting_order(path: Path) -> list[str]:
    """`2.json` before `10.json`."""
    parts = _DIGITS.split(clean_text(path.as_posix()))
    return [part.zfill(30) if index % 2 else part for index, part in enumerate(parts)]


def _sources_by_stem(files: Sequence[Path]) -> dict[str, list[Path]]:
    sources: dict[str, list[Path]] = {}
    for path in files:
        if path.suffix.lower() in _SOURCE_SUFFIXES:
            sources.setdefault(clean_text(path.stem), []).append(path)
    return sources


def _source_of(labels: Path, candidates: list[Path]) -> Path | None:
    """The file of that stem beside the labels, or else elsewhere, as in `json/`, `image/`."""
    return min(
        candidates,
        key=lambda path: (
            path.parent != labels.parent,
            _SOURCE_SUFFIXES.index(path.suffix.lower()),
        ),
        default=None,
    )
