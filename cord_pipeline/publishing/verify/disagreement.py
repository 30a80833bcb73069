"""The first place where a published file differs from what it should be."""

import io
import json
from collections.abc import Iterator, Mapping
from itertools import zip_longest

from cord_pipeline.formats.tabular.csv_file import split_cells
from cord_pipeline.formats.tabular.spreadsheet import BYTE_ORDER_MARK

_SHOWN = 70
_ABSENT = object()


class Disagreement(Exception):
    """The folder does not hold what it claims. The message names the file and the place."""


def compare_file(name: str, published: str, derived: str, basis: str) -> None:
    """`basis` is what the derived text came from, such as `the rows`."""
    if published == derived:
        return
    by_meaning = {"csv": _cell_differences, "json": _figure_differences}
    for find in (by_meaning.get(name.rpartition(".")[2], _line_differences), _line_differences):
        for place, said, right in find(published, derived):
            raise Disagreement(f"{name}, {place}: it has {said}, but {basis} give {right}.")


def quoted(content: object) -> str:
    """Short, and safe for a terminal whatever a stranger wrote."""
    if content is _ABSENT:
        return "nothing"
    text = repr(content)
    return text if len(text) <= 2 * _SHOWN else text[: 2 * _SHOWN] + "…"


def csv_rows(text: str) -> Iterator[list[str]]:
    lines = io.StringIO(text.removeprefix(BYTE_ORDER_MARK), newline="")
    return (cells for _, cells in split_cells(lines))


Differences = Iterator[tuple[str, str, str]]
"""The place, what is published there, and what should be."""


def _cell_differences(published: str, derived: str) -> Differences:
    columns = next(csv_rows(derived))
    pairs = zip_longest(csv_rows(published), csv_rows(derived))
    for number, (said, right) in enumerate(pairs, 1):
        if said is None or right is None or len(said) != len(right):
            yield f"row {number}", quoted(said or _ABSENT), quoted(right or _ABSENT)
            continue
        for column, cell, right_cell in zip(columns, said, right, strict=True):
            if cell != right_cell:
                place = f"row {number} (idx {quoted(right[0])}), column {column}"
                yield place, quoted(cell), quoted(right_cell)


def _figure_differences(published: str, derived: str) -> Differences:
    try:
        said = json.loads(published)
    except (ValueError, RecursionError):
        return
    yield from _entry_differences("", said, json.loads(derived))


def _entry_differences(place: str, said: object, right: object) -> Differences:
    if isinstance(said, Mapping) and isinstance(right, Mapping):
        for key in {**right, **said}:
            inner = f"{place}.{key if key in right else quoted(key)}".removeprefix(".")
            yield from _entry_differences(inner, said.get(key, _ABSENT), right.get(key, _ABSENT))
    elif said != right:
        yield place or "as a whole", quoted(said), quoted(right)


def _line_differences(published: str, derived: str) -> Differences:
    pairs = zip_longest(published.split("\n"), derived.split("\n"))
    for number, (said, right) in enumerate(pairs, 1):
        if said != right:
            letters = enumerate(zip_longest(said or "", right or ""))
            first = next((at for at, (one, other) in letters if one != other), 0)
            start = max(0, first - _SHOWN // 2)
            yield f"line {number}", _excerpt(said, start), _excerpt(right, start)


def _excerpt(line: str | None, start: int) -> str:
    if line is None:
        return quoted(_ABSENT)
    rest = "…" if len(line) > start + _SHOWN else ""
    return quoted(("…" if start else "") + line[start : start + _SHOWN] + rest)
