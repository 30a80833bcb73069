"""CSV and TSV, with whichever separator the header has."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from cord_pipeline.formats.limits import MAX_ANSWER_CHARACTERS
from cord_pipeline.formats.records import Entry, Role
from cord_pipeline.formats.sheets import HEADER_ROWS, Row, find_header, no_header, read_rows
from cord_pipeline.formats.text import open_text
from cord_pipeline.model.errors import InputError

_SEPARATORS = ",;\t|"
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports stop a spreadsheet from dropping zeros


def read_csv_file(path: Path, role: Role, encoding: str | None) -> Iterator[Entry]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ANSWER_CHARACTERS))
    with open_text(path, encoding) as stream:
        head = list(islice(stream, HEADER_ROWS))
        place = f"{path}, line"
        rows = _rows(chain(head, stream), _separator(head), place)
        header = find_header(rows)
        if header is None:
            raise no_header(path, re.split(f"[{_SEPARATORS}]", "".join(head[:1])))
        yield from read_rows(place, header, rows, role, path.parent)


def _separator(head: list[str]) -> str:
    """The one that gives the earliest header, and then the widest."""
    headers = {}
    for separator in _SEPARATORS:
        with suppress(InputError):
            if header := find_header(_rows(head, separator, "")):
                headers[separator] = (header[0], -len(header[1]))
    return min(headers, key=headers.__getitem__, default=",")


def _rows(lines: Iterable[str], separator: str, place: str) -> Iterator[Row]:
    # Strict, because a quote that is never closed would swallow the rows below it.
    cleaned = (line.lstrip("\ufeff").rstrip("\x1a") for line in lines)
    reader = csv.reader(cleaned, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, [_unwrapped(cell) if cell[:1] == "=" else cell for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            problem = f"a cell is over the limit of {MAX_ANSWER_CHARACTERS:,} characters. Split it."
        else:
            problem = 'a quote is out of place. Close it, and write a quote inside a value as "".'
        raise InputError(f"{place} {number}: {problem}") from error


def _unwrapped(cell: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return kept[1] if kept else cell
