"""Which reader takes which source."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from cord_pipeline.formats.files import document_files
from cord_pipeline.formats.folder import read_folder
from cord_pipeline.formats.json_file import read_json_file
from cord_pipeline.formats.python_objects import read_objects
from cord_pipeline.formats.records import Entry

FORMATS: dict[str, Callable[[Path, str | None], Iterator[Entry]]] = {
    ".json": read_json_file,
    ".jsonl": read_json_file,
}
"""Readers by suffix. Each takes a path and an encoding. Any other suffix is read as JSON."""

_INDEX_FILES = {"labels": ("labels", "metadata"), "predictions": ("predictions", "answers")}


def read_entries(source: object, role: str, encoding: str | None) -> Iterator[Entry]:
    """The documents of a path or of Python objects. `role` is `labels` or `predictions`."""
    if not isinstance(source, str | os.PathLike):
        return read_objects(source, role)
    path = Path(source)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        index = index_file(path, role)
        if index is None:
            return read_folder(path, document_files(path), encoding)
        path = index
    return FORMATS.get(path.suffix.lower(), read_json_file)(path, encoding)


def index_file(folder: Path, role: str) -> Path | None:
    """The one file that a folder is read as, such as its `metadata.jsonl`."""
    names = (stem + suffix for stem in _INDEX_FILES[role] for suffix in (".jsonl", ".csv"))
    return next((folder / name for name in names if os.path.isfile(folder / name)), None)  # noqa: PTH113


def name_source(source: object, role: str) -> str:
    """How messages call a source."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else f"The {role} argument"
