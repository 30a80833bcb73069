"""A folder with one `<id>.json` or `<id>.txt` for each document, or a folder for each."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cord_pipeline.formats.records.record import FoundDocument
from cord_pipeline.formats.records.trees import clean_text
from cord_pipeline.formats.text import read_text
from cord_pipeline.model.errors import InputError, Place, some_of

# In order of preference. Not taken from `pages`, whose import of Pillow `score` has no use for.
_SOURCE_SUFFIXES = (
    *(".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".gif"),
    ".xml",
)
_NOT_DOCUMENTS = frozenset(
    {"readme", "license", "licence", "config", "metadata", "schema", "summary"}
    | {"dataset_info", "dataset_infos"}
)
_RESULT_NAMES = frozenset(
    {"result", "results", "output", "response", "prediction", "answer", "extraction"}
    | {"labels", "ground_truth"}
)
_DIGITS = re.compile(r"([0-9]+)")


def read_folder(
    folder: Path, files: Sequence[Path], encoding: str | None
) -> Iterator[FoundDocument]:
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
    ids = _ids_by_folder(folder, documents) or {path: path.stem for path in documents}
    for path in sorted(ids, key=_counting_order):
        content: str | InputError
        try:
            content = read_text(path, encoding)
            if not content.strip() and path.suffix.lower() == ".json":
                content = InputError("the file is empty. Write {} for a document with no values.")
        except InputError as error:
            content = InputError(error.problem, error.remedy)  # no path: this can be published
        stem = clean_text(ids[path])
        source = _source_of(path, sources.get(without_suffix(stem), []))
        file_name = source.relative_to(folder).as_posix() if source else None
        yield FoundDocument(Place(str(path)), content, stem, file_name, folder)


def without_suffix(name: str) -> str:
    """Drop the suffix of an image or a PDF: `inv1.pdf` is `inv1`, and `2024.10` stays."""
    stem, dot, suffix = name.rpartition(".")
    return stem if stem and (dot + suffix).lower() in _SOURCE_SUFFIXES else name


def _ids_by_folder(folder: Path, documents: Sequence[Path]) -> dict[Path, str]:
    """The ids of files such as `inv1.pdf/sections/1/result.json`, whose own names say nothing."""
    nested = [path for path in documents if path.parent != folder]
    results = [path for path in nested if path.stem.lower() in _RESULT_NAMES]
    if not results and len(nested) > 1 and len({path.stem for path in nested}) == 1:
        results = nested
    places = {path: path.relative_to(folder).parent.parts for path in results}
    levels = enumerate(zip(*places.values(), strict=False))
    shared = next((level for level, names in levels if len(set(names)) > 1), 0)
    ids: dict[Path, str] = {}
    files: dict[str, Path] = {}
    for path, names in places.items():
        like_files = [name for name in names if without_suffix(name) != name]
        ids[path] = without_suffix(next(iter(like_files), names[shared]))
        if (first := files.setdefault(ids[path], path)) != path:
            raise InputError(
                f"{folder} holds two results for the document {ids[path]}: "
                f"{first.relative_to(folder)} and {path.relative_to(folder)}. Keep one."
            )
    # Where the other files are the documents, a stray `run/output.json` is one more of them.
    result_folders = {folder / names[0] for names in places.values()}
    others = [path for path in documents if result_folders.isdisjoint(path.parents)]
    return ids if len(others) <= len(ids) else {}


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
