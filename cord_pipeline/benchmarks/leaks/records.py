"""The documents that a list, a table or a data set's rows name or embed.

Training formats vary, so no layout is assumed: any text that names an image, a PDF or an XML
file is followed, and any bytes are a document.
"""

import base64
import binascii
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cord_pipeline.formats.pages.images import IMAGE_SUFFIXES
from cord_pipeline.formats.records.record import LABEL_TREE_KEYS
from cord_pipeline.formats.registry import FORMATS
from cord_pipeline.formats.tabular.csv_file import SEPARATORS, split_cells
from cord_pipeline.formats.text import open_text, read_text
from cord_pipeline.model.errors import InputError

_OTHER_IMAGES = (".jfif", ".jpe", ".avif", ".heic", ".heif", ".jp2", ".jxl", ".ppm", ".pgm", ".pbm")
DOCUMENT_SUFFIXES = (*IMAGE_SUFFIXES, *_OTHER_IMAGES, ".pdf", ".xml")

_DATA_ADDRESS = re.compile(r"data:(?:image/[\w.+-]+|application/pdf);base64,")
_BASE64_STARTS = ("/9j/", "iVBORw0KGgo", "JVBERi0")  # JPEG, PNG, PDF
_BATCH_ROWS = 32
_SAMPLE_LINES = 50


class Candidate(NamedTuple):
    path: Path  # the file itself, or the one that holds it
    part: str = ""  # where in that file: `row 3`
    content: bytes | None = None  # of such a part
    suffix: str = ""  # of such a part; a record's words are `.txt`
    only_bytes: bool = False  # no document as far as we know, yet it could be a frozen file


class Unread(NamedTuple):
    name: str
    reason: str


def name_candidate(path: Path, part: str) -> str:
    return f"{path}, {part}" if part else str(path)


def read_records(file: Path) -> Iterator[tuple[str, object]] | None:
    """Returns None where the file is no list of documents, and so may be one."""
    suffix = file.suffix.lower()
    if suffix in (".parquet", ".arrow"):
        return ((f"row {number}", row) for number, row in enumerate(_arrow_rows(file)))
    if suffix in (".csv", ".tsv"):
        return _csv_rows(file)
    if suffix == ".txt":
        # PaddleOCR's lists have a tab and the labels after each name.
        lines = [line.strip().partition("\t")[0] for line in read_text(file).splitlines()]
        is_list = any(lines) and all(_is_file_name(line) for line in lines if line)
        return ((f"line {n}", line) for n, line in enumerate(lines, 1)) if is_list else None
    if reader := FORMATS.get(".jsonl" if suffix == ".ndjson" else suffix):
        entries = reader(file, "labels", None)
        return ((e.place.part or f"key {e.id}", [e.id, e.content]) for e in entries)
    return None


def candidates_in_record(
    file: Path, part: str, record: object, loose: set[str]
) -> Iterator[Candidate | Unread]:
    leaves = list(_leaves(record, "", in_labels=False))
    embedded = [content for _, leaf, _ in leaves if (content := _embedded(leaf))]
    yield from (Candidate(file, part, content) for content in embedded)
    has_file = bool(embedded)
    for key, leaf, in_labels in leaves:
        if embedded or not isinstance(leaf, str) or not leaf.strip():
            continue
        if key == "file_name" or _is_file_name(leaf):
            name = leaf.strip().replace("\\", "/").removeprefix("file://")
            if found := _locate(name, file.parent):
                has_file = True
                yield Candidate(found)
            elif not in_labels and PurePosixPath(name).name not in loose:
                yield Unread(name_candidate(file, part), f"It names {leaf}, which is not there.")
    words = [str(leaf) for key, leaf, _ in leaves if key in ("words", "tokens")]
    if words and not has_file:
        yield Candidate(file, part, " ".join(words).encode(errors="replace"), ".txt")


def _locate(name: str, folder: Path) -> Path | None:
    """macOS decomposes accents, in the names of files and in lists that are made from them."""
    spellings = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
    places = (start / spelt for start in (folder, folder / "images") for spelt in spellings)
    return next(filter(os.path.isfile, places), None)


def _leaves(node: object, key: str, *, in_labels: bool) -> Iterator[tuple[str, object, bool]]:
    if isinstance(node, Mapping):
        for name, inner in node.items():
            inner_key = str(name).strip().lower()
            yield from _leaves(
                inner, inner_key, in_labels=in_labels or inner_key in LABEL_TREE_KEYS
            )
    elif isinstance(node, list | tuple):
        for inner in node:
            yield from _leaves(inner, key, in_labels=in_labels)
    elif isinstance(node, str | bytes):
        yield key, node, in_labels


def _is_file_name(text: str) -> bool:
    return len(text) < 1000 and text.strip().lower().endswith(DOCUMENT_SUFFIXES)


def _embedded(leaf: object) -> bytes | None:
    if not isinstance(leaf, str):
        return leaf if isinstance(leaf, bytes) else None
    address = _DATA_ADDRESS.match(leaf)
    if not address and not (leaf.startswith(_BASE64_STARTS) and len(leaf) > 100):
        return None
    try:
        return base64.b64decode(leaf[address.end() if address else 0 :])
    except (binascii.Error, ValueError):
        return leaf.encode(errors="replace")  # so that it is reported as unreadable


def _csv_rows(file: Path) -> Iterator[tuple[str, object]]:
    with open_text(file) as stream:
        head = list(islice(stream, _SAMPLE_LINES))
        for number, cells in split_cells(chain(head, stream), _separator(head)):
            yield f"line {number}", cells


def _separator(head: Sequence[str]) -> str:
    """The one that sets the most documents apart. A column of labels can be full of commas."""

    def merit(separator: str) -> tuple[int, int]:
        cells = [cell.strip(' "\n') for line in head for cell in line.split(separator)]
        documents = sum(_is_file_name(cell) or cell.startswith(_BASE64_STARTS) for cell in cells)
        return documents, min((line.count(separator) for line in head if line.strip()), default=0)

    return max(SEPARATORS, key=merit)


def _arrow_rows(file: Path) -> Iterator[object]:
    import pyarrow
    from pyarrow import ipc, parquet

    try:
        with file.open("rb") as stream:
            if file.suffix.lower() == ".parquet":
                batches = parquet.ParquetFile(stream).iter_batches(_BATCH_ROWS)
            else:
                batches = ipc.open_stream(stream)
            for batch in batches:
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, ValueError, OverflowError) as error:
        raise InputError("It is damaged. Download or write it again.") from error
