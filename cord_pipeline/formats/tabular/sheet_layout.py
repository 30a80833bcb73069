"""A worksheet's merged and hidden cells, which openpyxl leaves out when it streams a sheet."""

from typing import IO, Any

from cord_pipeline.model.errors import InputError


class SheetLayout:
    def __init__(self, sheet_xml: IO[bytes]) -> None:
        from defusedxml.ElementTree import iterparse
        from openpyxl.worksheet.cell_range import CellRange

        self._hidden_rows: set[int] = set()
        self._hidden_columns: list[slice] = []
        self._merges: dict[int, list[Any]] = {}  # cell ranges, by their first row
        self._merged_down: list[tuple[Any, str]] = []  # those that reach this row, with values
        row = 0
        for _, element in iterparse(sheet_xml):
            tag, is_hidden = element.tag.rpartition("}")[2], element.get("hidden") in ("1", "true")
            if tag == "row":
                row = int(element.get("r", row + 1))
                self._hidden_rows.update([row] if is_hidden else [])
            elif tag == "col" and is_hidden:
                first, last = int(element.attrib["min"]), int(element.attrib["max"])
                self._hidden_columns.append(slice(first - 1, last))
            elif tag == "mergeCell":
                merge = CellRange(element.attrib["ref"])
                self._merges.setdefault(merge.min_row, []).append(merge)
            element.clear()

    def as_shown(self, number: int, cells: list[str], headers: list[str]) -> list[str]:
        """Give a row the values that are merged down into it. Rows must come in order.

        Raises InputError where what the sheet shows and what it holds could both be meant.
        """
        cells = cells + [""] * (len(headers) - len(cells))
        if number in self._hidden_rows:
            raise InputError("the row is hidden or filtered out.", "Show it, or delete it.")
        for hidden in self._hidden_columns:
            for header, cell in zip(headers[hidden], cells[hidden], strict=False):
                if cell:
                    raise InputError(f"the column '{header}' is hidden.", "Show it, or delete it.")
        for merge in self._merges.get(number, ()):
            if merge.min_col <= len(headers) and (value := cells[merge.min_col - 1]):
                if sum(map(bool, headers[merge.min_col - 1 : merge.max_col])) > 1:
                    raise InputError(
                        f"the cells {merge.coord} are merged across columns.",
                        "Unmerge them, and write the value under each column that it belongs to.",
                    )
                self._merged_down.append((merge, value))
        self._merged_down = [pair for pair in self._merged_down if pair[0].max_row >= number]
        for merge, value in self._merged_down:
            cells[merge.min_col - 1] = value
        return cells
