"""Rows of text as people lay them out: a title, a header, then a row for each document."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path

from cord_pipeline.formats.records.ids import usual_id_key
from cord_pipeline.formats.records.record import FoundDocument, Role
from cord_pipeline.formats.records.trees import clean_text
from cord_pipeline.formats.tabular.columns import Layout, names_documents
from cord_pipeline.model.errors import FileError, InputError, Place, some_of
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.tree import Number

HEADER_ROWS = 100
"""How far down a header is looked for."""

_TOTAL_CAPTIONS = frozenset({"total", "totals", "grand total", "sum", "summe", "합계", "총계"})
_PANDAS_GAPS = frozenset({"NaN", "nan", "NaT", "<NA>"})
_DIGIT = re.compile("[0-9]")
_FLOATED = re.compile(r"-?[0-9]+\.0")
_EXPONENT_FORM = re.compile(r"-?[0-9](?:[.,][0-9]+)?[Ee][+-][0-9]{2}")
_LONGEST_SHOWN = 11  # digits; Excel shows and saves a longer number as 8.80123E+12

Row = tuple[int, list[str]]
"""A row's number as the user sees it, and its cells."""


HeaderTest = Callable[[Sequence[str]], bool]


def header_tests(id_key: str | None) -> list[HeaderTest]:
    """List the ways to tell the header, surest first: a title may begin with `File` too."""
    if id_key is not None:
        return [lambda headers: fold_key(id_key) in map(fold_key, headers), names_documents]
    return [names_documents, lambda headers: usual_id_key(headers) is not None]


def find_header(rows: Iterator[Row], is_header: HeaderTest) -> Row | None:
    """The first row that names ids and another column, or files. It leaves `rows` just below it."""
    for number, cells in islice(rows, HEADER_ROWS):
        headers = [clean_text(cell) for cell in cells]
        named = [header.casefold() for header in headers if header]
        if is_header(headers) and (len(named) > 1 or named == ["file_name"]):
            return number, headers
    return None


def no_header(path: Path, first_row: Sequence[str]) -> InputError:
    cells = [cell.strip()[:40] for cell in first_row if cell.strip()]
    found = f" Its first row has: {some_of(cells)}." if cells else ""
    return FileError(
        path,
        f"has no header row with an 'id', 'idx' or 'file_name' column beside its fields.{found}",
        "Give the column of ids one of those names (for answers, or name it with --id-key).",
    )


def read_rows(
    place: Callable[[int], Place],
    header: Row,
    rows: Iterator[Row],
    role: Role,
    folder: Path,
    as_shown: Callable[[int, list[str], list[str]], list[str]] | None = None,
) -> Iterator[FoundDocument]:
    """Read the rows below a header. `place` names a row by its number.

    `as_shown` is for a workbook: it takes a row's number, its cells and the headers.
    """
    number, headers = header
    margin = next(column for column, name in enumerate(headers) if name)
    try:
        # An empty margin is no column; nor is the unnamed index that pandas writes first.
        layout = Layout(["Unnamed: 0"] * margin + headers[margin:], role)
    except InputError as error:
        raise error.at(place(number)) from error
    table = list(_document_rows(rows, headers))
    if len(table) > 1 and _is_units(table[0][1], table[1:], layout.id_columns):
        del table[0]
    for column in () if as_shown else range(len(headers)):
        if _were_integers(_column(table, column)):
            for _, cells in table:
                cells[column : column + 1] = [cell[:-2] for cell in cells[column : column + 1]]
    for number, cells in table:
        try:
            cells = as_shown(number, cells, headers) if as_shown else list(map(_in_full, cells))
            record = layout.record(cells)
        except InputError as error:
            raise error.at(place(number)) from error
        yield FoundDocument(place(number), record, folder=folder)


def _document_rows(rows: Iterator[Row], headers: list[str]) -> Iterator[Row]:
    """Without empty rows, repeats of the header, a code fence, or a last row of totals."""
    last = None
    for number, cells in rows:
        stripped = (type(cell)(cell.strip()) for cell in cells)  # a numeric cell stays one
        texts = ["" if text in _PANDAS_GAPS else text for text in stripped]
        if any(texts) and texts not in (headers, ["```"]):
            if last:
                yield last
            last = (number, texts)
    if last and not _is_totals(last[1]):
        yield last


def _is_units(cells: list[str], below: list[Row], id_columns: Sequence[int]) -> bool:
    """Tell a row such as `,EUR,kg`: it has no id, and only words above numbers."""
    units = [column for column, cell in enumerate(cells) if cell.strip("-–()[]")]
    return not _DIGIT.search("".join(cells)) and all(
        column not in id_columns and _DIGIT.search("".join(_column(below, column)))
        for column in units
    )


def _were_integers(cells: list[str]) -> bool:
    """Tell a column in which pandas wrote 4500 as `4500.0`, as it does where there is a gap."""
    return not all(cells) and all(map(_FLOATED.fullmatch, filter(None, cells)))


def _column(table: list[Row], column: int) -> list[str]:
    return [cells[column] if column < len(cells) else "" for _, cells in table]


def _in_full(cell: str) -> str:
    """Write out a number such as `4.5E+03`, unless a spreadsheet cut digits off to show it so."""
    if not _EXPONENT_FORM.fullmatch(cell):
        return cell
    number = Decimal(cell.replace(",", "."))
    if number.adjusted() >= max(_LONGEST_SHOWN, len(number.as_tuple().digits)):
        raise InputError(
            f"{cell} is a long number whose last digits a spreadsheet has dropped.",
            "Format its column as text, enter the number again and save the file.",
        )
    return Number(f"{number:f}")


def _is_totals(cells: list[str]) -> bool:
    caption, *sums = filter(None, cells)
    return caption.casefold().rstrip(":") in _TOTAL_CAPTIONS and not any(
        character.isalpha() for character in "".join(sums)
    )
