"""Excel workbooks. A cell is read as it is shown, and a date as year-month-day."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path
from typing import Any

from cord_pipeline.formats.limits import MAX_WORKBOOK_BYTES
from cord_pipeline.formats.records.record import FoundDocument, Role
from cord_pipeline.formats.records.trees import leaf_text
from cord_pipeline.formats.tabular.number_formats import show_number
from cord_pipeline.formats.tabular.sheet_layout import SheetLayout
from cord_pipeline.formats.tabular.sheets import (
    Row,
    find_header,
    header_tests,
    no_header,
    read_rows,
)
from cord_pipeline.formats.text import unreadable
from cord_pipeline.model.errors import FileError, InputError, Place, some_of
from cord_pipeline.model.tree import Number

_MAX_ROWS = 1_048_576  # Excel's own limit
_MAX_PACKING = 200  # sheets of real data unpack to some 10 to 30 times their size
# The built-in formats of dates and times in East Asia and Thailand, which openpyxl does not know.
_ASIAN_DATE_FORMATS = frozenset((*range(27, 37), *range(50, 59), *range(71, 82)))
# XlsxWriter, and so pandas, saves 0 for every formula, and asks for this in place of the results.
_NEVER_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')


def read_xlsx_file(
    path: Path, role: Role, encoding: str | None, id_key: str | None = None
) -> Iterator[FoundDocument]:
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
        raise FileError(
            path, "is damaged, protected by a password, or no XLSX workbook.", "Save it again."
        ) from error
    return iter(entries)


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > min(MAX_WORKBOOK_BYTES, 16 * 1024**2 + _MAX_PACKING * path.stat().st_size):
        raise FileError(
            path,
            f"unpacks to {unpacked // 1024**2:,} MB, over the limit of "
            f"{MAX_WORKBOOK_BYTES // 1024**3} GB or {_MAX_PACKING} times its size.",
            "Save it as CSV.",
        )


def _read_workbook(
    path: Path, role: Role, id_key: str | None, opened: ExitStack
) -> Iterator[FoundDocument]:
    from openpyxl import load_workbook

    @cache
    def workbook(results: bool) -> Any:
        file = opened.enter_context(path.open("rb"))
        return opened.enter_context(closing(load_workbook(file, read_only=True, data_only=results)))

    archive = opened.enter_context(zipfile.ZipFile(path))
    parts = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
    no_results = (None, 0) if any(map(_NEVER_CALCULATED.search, parts)) else (None,)
    cell_text = partial(_cell_text, no_results=no_results)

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
                yield number, list(map(cell_text, cells, shown))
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
        raise FileError(
            path,
            f"has a table on each of the sheets {some_of(table[0] for table in tables)}.",
            f"Name the one to read '{role}'.",
        )
    title, header, below = tables[0]
    with workbook(False)[title]._get_source() as sheet_xml:
        layout = SheetLayout(sheet_xml)
    place = partial(_place, path, title)
    yield from read_rows(place, header, below, role, path.parent, layout.as_shown)


def _place(path: Path, title: str, row: int) -> Place:
    return Place(str(path), f"sheet {title}, row {row}")


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some writers state a range that leaves rows out
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > _MAX_ROWS:
            raise ValueError("a row lies outside the sheet")
        if cells:
            yield number, cells


def _cell_text(written: Any, cell: Any, no_results: tuple[int | None, ...]) -> str:
    from openpyxl.utils.datetime import from_excel
    from openpyxl.utils.escape import unescape

    value = cell.value
    if written.data_type == "f" and value in no_results and cell.data_type == "n":
        raise InputError(
            f"the formula in {cell.coordinate} has no saved result.",
            "Open the workbook in a spreadsheet program, calculate it and save it.",
        )
    if cell.data_type == "e":
        raise InputError(
            f"{cell.coordinate} holds the error {value}.", "Correct or empty the cell."
        )
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    if type(value) in (int, float):
        if cell.style_array.numFmtId in _ASIAN_DATE_FORMATS:
            return leaf_text(from_excel(value, cell.parent.parent.epoch))
        return Number(show_number(value, cell.number_format or "General"))
    return str(value) if cell.data_type == "d" and hasattr(value, "days") else leaf_text(value)
