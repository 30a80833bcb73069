"""CSV and TSV, with whichever separator the header has."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from cord_pipeline.formats.limits import MAX_ANSWER_CHARACTERS
from cord_pipeline.formats.records.record import Entry, Role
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
from cord_pipeline.model.errors import InputError

_SEPARATORS = ",;\t|"
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop a spreadsheet from dropping zeros


def read_csv_file(
    path: Path, role: Role, encoding: str | None, id_key: str | None = None
) -> Iterator[Entry]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ANSWER_CHARACTERS))
    with open_text(path, encoding) as stream:
        head = list(islice(stream, HEADER_ROWS))
        place = f"{path}, line"
        starts = (
            (start, test) for test in header_tests(id_key) if (start := _find_start(head, test))
        )
        (title_lines, separator), is_header = next(starts, ((0, ","), names_documents))
        rows = _rows(chain(head[title_lines:], stream), separator, place, title_lines)
        header = find_header(rows, is_header)
        if header is None:
            raise no_header(path, re.split(f"[{_SEPARATORS}]", "".join(head[:1])))
        yield from read_rows(place, header, rows, role, path.parent)


def _find_start(head: list[str], is_header: HeaderTest) -> tuple[int, str] | None:
    """How many lines stand above the header, and the separator that makes it widest."""
    for index, line in enumerate(head):
        widths = {}
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if find_header(iter([(index, cells)]), is_header):
                    widths[separator] = len(cells)
        if widths:
            return index, max(widths, key=widths.__getitem__)
    return None


def _rows(lines: Iterable[str], separator: str, place: str, skipped: int) -> Iterator[Row]:
    # Strict, because a quote that is never closed would swallow the rows below it.
    cleaned = (line.lstrip("\ufeff").rstrip("\x1a") for line in lines)
    reader = csv.reader(cleaned, delimiter=separator, skipinitialspace=True, strict=True)
    number = skipped + 1
    try:
        for cells in reader:
            yield number, [_unwrapped(cell) if cell[:1] == "=" else cell for cell in cells]
            number = skipped + reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            problem = f"a cell is over the limit of {MAX_ANSWER_CHARACTERS:,} characters. Split it."
        else:
            problem = 'a quote is out of place. Close it, and write a quote inside a value as "".'
        raise InputError(f"{place} {number}: {problem}") from error


def _unwrapped(cell: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return kept[1] if kept else cell
