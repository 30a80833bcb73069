"""Which reader takes which source."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from cord_pipeline.formats.files import document_files
from cord_pipeline.formats.records.folder import documents_among, read_folder
from cord_pipeline.formats.records.json_file import read_json_file
from cord_pipeline.formats.records.python_objects import read_objects
from cord_pipeline.formats.records.record import FoundDocument, Role
from cord_pipeline.formats.tabular.csv_file import read_csv_file
from cord_pipeline.formats.tabular.parquet_file import is_shard, read_parquet_file, read_shards
from cord_pipeline.formats.tabular.xlsx_file import read_xlsx_file
from cord_pipeline.formats.text import open_text, unreadable
from cord_pipeline.model.errors import InputError


class FileReader(Protocol):
    def __call__(
        self, path: Path, role: Role, encoding: str | None, id_key: str | None = None
    ) -> Iterator[FoundDocument]:
        """Yield a file's documents. `id_key` tells records from what is around them."""


def _read_txt_file(
    path: Path, role: Role, encoding: str | None, id_key: str | None = None
) -> Iterator[FoundDocument]:
    """Excel saves "Unicode Text" and "Text (Tab delimited)" under this suffix."""
    with open_text(path, encoding) as stream:
        first = stream.readline(1024)
    is_table = "\t" in first and not first.lstrip().startswith(("{", "["))
    return (read_csv_file if is_table else read_json_file)(path, role, encoding, id_key)


FORMATS: dict[str, FileReader] = {
    ".csv": read_csv_file,
    ".json": read_json_file,
    ".jsonl": read_json_file,
    ".parquet": read_parquet_file,
    ".tsv": read_csv_file,
    ".txt": _read_txt_file,
    ".xlsm": read_xlsx_file,
    ".xlsx": read_xlsx_file,
}
"""Readers by suffix. Other files are read as JSON."""

_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
_INDEX_STEMS = {"labels": ("labels", "metadata"), "predictions": ("predictions", "answers")}


def read_entries(
    source: object,
    role: Role,
    encoding: str | None,
    split: str | None = None,
    id_key: str | None = None,
) -> Iterator[FoundDocument]:
    """The documents of a path or of Python objects. `split` chooses within a folder."""
    if not isinstance(source, str | os.PathLike):
        return read_objects(source, role)
    if not os.fspath(source) or "\0" in os.fspath(source):
        raise InputError(f"{source!r} is no path. Name the file or folder of the {role}.")
    path = Path(source)
    try:
        if path.is_dir():
            if split and (index := index_file(path / split, role)):
                return (
                    entry._replace(split=split) for entry in read_entries(index, role, encoding)
                )
            index = index_file(path, role)
            if index is None:
                return _read_files(path, role, encoding, split)
            path = index
    except OSError as error:
        raise unreadable(path, error) from error
    if path.suffix.lower() in _OTHER_SPREADSHEETS:
        raise InputError(f"{path} is a kind of spreadsheet that is not read. Save it as XLSX.")
    return FORMATS.get(path.suffix.lower(), read_json_file)(path, role, encoding, id_key)


def index_file(folder: Path, role: Role) -> Path | None:
    """The one file that a folder is read as, such as its `metadata.jsonl`."""
    names = (
        stem + suffix
        for stem in _INDEX_STEMS[role]
        for suffix in (".jsonl", ".json", ".csv", ".xlsx", ".parquet")
        if stem + suffix != "metadata.json"  # which describes a run or a data set
    )
    return next((folder / name for name in names if (folder / name).is_file()), None)


def _read_files(
    folder: Path, role: Role, encoding: str | None, split: str | None
) -> Iterator[FoundDocument]:
    files = document_files(folder)
    shards = [file for file in files if file.suffix.lower() == ".parquet"]
    # Either kind may lie astray among the other.
    if any(map(is_shard, shards)) or 0 < len(shards) >= len(documents_among(files, ".json")):
        return read_shards(folder, shards, role, split)
    return read_folder(folder, files, encoding)
