"""Rows of text as people lay them out: a title, a header, then a row for each document."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from cord_pipeline.formats.records.ids import usual_id_key
from cord_pipeline.formats.records.record import Entry, Role
from cord_pipeline.formats.records.trees import clean_text
from cord_pipeline.formats.tabular.columns import Layout, names_documents
from cord_pipeline.model.errors import FileError, InputError, Place, some_of
from cord_pipeline.model.keys import fold_key

HEADER_ROWS = 100
"""How far down a header is looked for."""

_TOTAL_CAPTIONS = frozenset({"total", "totals", "grand total", "sum", "summe", "합계", "총계"})
_PANDAS_GAPS = frozenset({"NaN", "nan", "NaT", "<NA>"})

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
        named = [each.casefold() for each in headers if each]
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
    place: Callable[[int], Place], header: Row, rows: Iterator[Row], role: Role, folder: Path
) -> Iterator[Entry]:
    """Read the rows below a header. `place` names a row by its number."""
    number, headers = header
    margin = next(column for column, name in enumerate(headers) if name)
    try:
        # An empty margin is no column; nor is the unnamed index that pandas writes first.
        layout = Layout(["Unnamed: 0"] * margin + headers[margin:], role)
    except InputError as error:
        raise error.at(place(number)) from error
    for number, cells in _document_rows(rows, headers):
        try:
            record = layout.record(cells)
        except InputError as error:
            raise error.at(place(number)) from error
        yield Entry(place(number), record, folder=folder)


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


def _is_totals(cells: list[str]) -> bool:
    caption, *sums = filter(None, cells)
    return caption.casefold().rstrip(":") in _TOTAL_CAPTIONS and not any(
        character.isalpha() for character in "".join(sums)
    )
