"""CSV that a spreadsheet opens as UTF-8, and in which no cell is a formula."""

import re
from collections.abc import Iterable, Sequence

Cell = str | int | float | None

BYTE_ORDER_MARK = "\ufeff"

# An apostrophe is escaped too, so that dropping the first one always gives the text back.
_NEEDS_ESCAPE = re.compile(r"['\t\r\n]|\s*[-=+@－＝＋＠]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    # Not `csv.writer`, whose quoting of a carriage return differs between Python's releases.
    lines = (",".join(map(_cell_text, row)) for row in (columns, *rows))
    return BYTE_ORDER_MARK + "".join(line + "\n" for line in lines)


def _cell_text(cell: Cell) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else repr(cell).removesuffix(".0")
    text = "'" + cell if _NEEDS_ESCAPE.match(cell) else cell
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def unescape(cell: str) -> str:
    return cell.removeprefix("'")
