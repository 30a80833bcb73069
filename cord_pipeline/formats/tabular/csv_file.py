"""CSV and TSV, with whichever separator the header has."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from cord_pipeline.formats.limits import MAX_ANSWER_CHARACTERS, MAX_FILE_BYTES
from cord_pipeline.formats.records.record import FoundDocument, Role
from cord_pipeline.formats.tabular.columns import names_documents
from cord_pipeline.formats.tabular.sheets import (
    HEADER_ROWS,
    HeaderTest,
    Row,
    find_header,
    header_tests,
    no_header,
    read_rows,
)
from cord_pipeline.formats.text import open_text
from cord_pipeline.model.errors import InputError, Place

SEPARATORS = ",;\t|"
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop a spreadsheet from dropping zeros


def split_cells(
    lines: Iterable[str], separator: str = ",", *, is_typed: bool = False
) -> Iterator[Row]:
    """Split CSV into cells, each row with the number of its first line.

    Where a person may have typed it, a space after a separator is dropped, and a quote that is
    never closed raises `QuoteError`, because it would swallow the rows below it.
    """
    csv.field_size_limit(MAX_FILE_BYTES - 1)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=is_typed, strict=is_typed)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise QuoteError(number) from error


class QuoteError(ValueError):
    def __init__(self, line: int) -> None:
        self.line = line


def read_csv_file(
    path: Path, role: Role, encoding: str | None, id_key: str | None = None
) -> Iterator[FoundDocument]:
    def place(line: int) -> Place:
        return Place(str(path), f"line {line}")

    with open_text(path, encoding) as stream:
        head = list(islice(stream, HEADER_ROWS))
        starts = (
            (start, test) for test in header_tests(id_key) if (start := _find_start(head, test))
        )
        (title_lines, separator), is_header = next(starts, ((0, ","), names_documents))
        rows = _rows(chain(head[title_lines:], stream), separator, place, title_lines)
        header = find_header(rows, is_header)
        if header is None:
            raise no_header(path, re.split(f"[{SEPARATORS}]", "".join(head[:1])))
        yield from read_rows(place, header, rows, role, path.parent)


def _find_start(head: list[str], is_header: HeaderTest) -> tuple[int, str] | None:
    """How many lines stand above the header, and the separator that makes it widest."""
    for index, line in enumerate(head):
        widths = {}
        for separator in SEPARATORS:
            with suppress(QuoteError):
                rows = split_cells([line], separator, is_typed=True)
                if header := find_header(rows, is_header):
                    widths[separator] = len(header[1])
        if widths:
            return index, max(widths, key=widths.__getitem__)
    return None


def _rows(
    lines: Iterable[str], separator: str, place: Callable[[int], Place], skipped: int
) -> Iterator[Row]:
    cleaned = (line.lstrip("\ufeff").rstrip("\x1a") for line in lines)
    try:
        for number, cells in split_cells(cleaned, separator, is_typed=True):
            if max(map(len, cells), default=0) > MAX_ANSWER_CHARACTERS:
                problem = f"a cell is over the limit of {MAX_ANSWER_CHARACTERS:,} characters."
                raise InputError(problem, "Split it.", place(skipped + number))
            yield skipped + number, [_unwrapped(c) if c[:1] == "=" else c for c in cells]
    except QuoteError as error:
        remedy = 'Close it, and write a quote inside a value as "".'
        raise InputError("a quote is out of place.", remedy, place(skipped + error.line)) from error


def _unwrapped(cell: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return kept[1] if kept else cell
