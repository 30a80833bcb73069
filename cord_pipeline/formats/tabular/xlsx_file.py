"""Excel workbooks. A cell is read as it is shown, and a date as year-month-day."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path
from typing import Any

from cord_pipeline.formats.limits import MAX_WORKBOOK_BYTES
from cord_pipeline.formats.records.record import Entry, Role
from cord_pipeline.formats.records.trees import leaf_text
from cord_pipeline.formats.tabular.number_formats import show_number
from cord_pipeline.formats.tabular.sheets import (
    Row,
    find_header,
    header_tests,
    no_header,
    read_rows,
)
from cord_pipeline.formats.text import unreadable
from cord_pipeline.model.errors import InputError, Place, some_of
from cord_pipeline.model.tree import Number

_MAX_ROWS = 1_048_576  # Excel's own limit
_MAX_PACKING = 200  # sheets of real data unpack to some 10 to 30 times their size


def read_xlsx_file(
    path: Path, role: Role, encoding: str | None, id_key: str | None = None
) -> Iterator[Entry]:
    try:
        _check_size(path)
        # openpyxl warns of styles and extensions that it skips, none of which is a value.
        with warnings.catch_warnings(action="ignore"), ExitStack() as opened:
            entries = list(_read_workbook(path, role, id_key, opened))
    except InputError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise unreadable(path, error) from error
    except Exception as error:  # openpyxl lets out whatever a damaged part raises
        raise InputError(
            f"{path} is damaged, protected by a password, or no XLSX workbook. Save it again."
        ) from error
    return iter(entries)


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > min(MAX_WORKBOOK_BYTES, 16 * 1024**2 + _MAX_PACKING * path.stat().st_size):
        raise InputError(
            f"{path} unpacks to {unpacked // 1024**2:,} MB, over the limit of "
            f"{MAX_WORKBOOK_BYTES // 1024**3} GB or {_MAX_PACKING} times its size. Save it as CSV."
        )


def _read_workbook(
    path: Path, role: Role, id_key: str | None, opened: ExitStack
) -> Iterator[Entry]:
    from openpyxl import load_workbook

    @cache
    def workbook(results: bool) -> Any:
        file = opened.enter_context(path.open("rb"))
        return opened.enter_context(closing(load_workbook(file, read_only=True, data_only=results)))

    def rows(title: str) -> Iterator[Row]:
        # Only the view with formulas shows that an empty cell is one that was never calculated.
        results = None
        for number, cells in _cells(workbook(False)[title]):
            if any(cell.data_type == "f" for cell in cells):
                results = results or _cells(workbook(True)[title])
                shown = next(row for at, row in results if at == number)
            else:
                shown = cells
            try:
                yield number, list(map(_cell_text, cells, shown))
            except InputError as error:
                raise error.at(_place(path, title, number)) from error

    titles = [sheet.title for sheet in workbook(False).worksheets if sheet.sheet_state == "visible"]
    titles = [title for title in titles if title.strip().lower() == role] or titles
    for is_header in header_tests(id_key):
        if tables := [
            (title, header, below)
            for title in titles
            if (header := find_header(below := rows(title), is_header))
        ]:
            break
    if not tables:
        raise no_header(path, next((cells for _, cells in rows(titles[0]) if any(cells)), []))
    if len(tables) > 1:
        raise InputError(
            f"{path} has a table on each of the sheets {some_of(table[0] for table in tables)}. "
            f"Name the one to read '{role}'."
        )
    title, header, below = tables[0]
    yield from read_rows(partial(_place, path, title), header, below, role, path.parent)


def _place(path: Path, title: str, row: int) -> Place:
    return Place(str(path), f"sheet {title}, row {row}")


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some writers state a range that leaves rows out
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > _MAX_ROWS:
            raise ValueError("a row lies outside the sheet")
        if cells:
            yield number, cells


def _cell_text(written: Any, cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if written.data_type == "f" and value is None and cell.data_type == "n":
        raise InputError(
            f"the formula in {cell.coordinate} has no saved result. Open the workbook in a "
            "spreadsheet program and save it, or format the cell as text."
        )
    if cell.data_type == "e":
        raise InputError(f"{cell.coordinate} holds the error {value}. Correct or empty the cell.")
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    if type(value) in (int, float):
        return Number(show_number(value, cell.number_format or "General"))
    return str(value) if cell.data_type == "d" and hasattr(value, "days") else leaf_text(value)
