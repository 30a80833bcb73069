"""A table's columns: the reserved ones describe a document, and the others are its fields."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from cord_pipeline.formats.answers.text.loose_json import parse_loosely
from cord_pipeline.formats.limits import MAX_NESTING
from cord_pipeline.formats.records.ids import usual_id_key
from cord_pipeline.formats.records.json_text import TOO_DEEP
from cord_pipeline.formats.records.record import (
    ID_KEYS,
    LABEL_TREE_KEYS,
    RECORD_KEYS,
    Columns,
    Role,
    fold_header,
    misspelling_of,
)
from cord_pipeline.formats.records.trees import leaf_text, plain_object
from cord_pipeline.model.errors import InputError

TREE_COLUMNS = frozenset({*LABEL_TREE_KEYS, "prediction", "cells", "text_blocks"})
_FIELDS_UNLESS_LISTS = frozenset({"tags", "words", "boxes", "repairs"})
_REMARKS = frozenset({"remark", "remarks", "comment", "comments", "bemerkung", "비고", "메모"})
_PANDAS_INDEX = re.compile(r"|Unnamed: 0(\.\d+)*|__index_level_\d+__")
_RESET_INDEX = ("index", "level_0")  # what pandas calls an index that it puts before the ids
_STEP = re.compile(r"([^\s\[\]](?:[^\[\]]*[^\s\[\]])?)(?:\[([0-9]{1,6})\])?")
_STRUCTURE = re.compile(r"""\s*+(?:\[\s*+)?(?:\{\s*+["']|(?<=\[)["']|(?<=\[)\]|\{\})""")

Steps = tuple[tuple[str, int], ...]
"""`menu[1].nm` as (menu, 1), (nm, 0)."""


def names_documents(headers: Iterable[str]) -> bool:
    return any(fold_header(header) in (*ID_KEYS, "file_name") for header in headers)


class Layout:
    """Turns the rows under one header into records."""

    def __init__(self, headers: Sequence[str], role: Role, *, finds_id: bool = True) -> None:
        if "".join(headers).isupper():  # the whole row was put in capitals; the keys are not
            headers = [header.lower() for header in headers]
        if finds_id and not names_documents(headers) and (found := usual_id_key(headers)):
            headers = [found[1] if header == found[0] else header for header in headers]
        self._headers = headers
        self._tree_key = "labels" if role == "labels" else "prediction"
        self._reserved: dict[int, str] = {}
        self._slices: dict[int, str] = {}
        self._fields: dict[int, Steps] = {}
        self._unnamed: list[int] = []
        self._remarks: list[int] = []
        for column, header in enumerate(headers):
            self._add(column, header)
        self.id_columns = [at for at, header in enumerate(headers) if names_documents([header])]
        self._has_tree_column = not TREE_COLUMNS.isdisjoint(self._reserved.values())
        names = [*self._reserved.values(), *self._fields.values(), *zip(self._slices.values())]
        seen = set()
        for column, name in zip(
            [*self._reserved, *self._fields, *self._slices], names, strict=True
        ):
            if name in seen:
                raise InputError(
                    f"the column '{headers[column]}' is repeated. Keep one, or number the "
                    "values of a list as name[0], name[1]."
                )
            seen.add(name)

    def record(self, row: Sequence[Any]) -> dict[str, Any]:
        cells = [*row, *[None] * (len(self._headers) - len(row))]
        for column in (*self._unnamed, *range(len(self._headers), len(cells))):
            if not _is_blank(cells[column]):
                raise InputError(
                    f"column {column + 1} holds {str(cells[column])[:40]!r} but has no header. "
                    "Name the column, or put quotes around a value that holds the separator."
                )
        record: dict[str, Any] = {}
        fields = [(steps, _structured(cells[column])) for column, steps in self._fields.items()]
        for column, name in self._reserved.items():
            cell = None if _is_blank(cells[column]) else cells[column]
            if name not in ("prediction", "err", "note", *ID_KEYS):
                cell = _structured(cell)
            if name in _FIELDS_UNLESS_LISTS and not self._has_tree_column and _is_single(cell):
                fields.append((((self._headers[column], 0),), cell))
            else:
                record[name] = cell
        if remarks := [str(cells[at]) for at in self._remarks if not _is_blank(cells[at])]:
            record["note"] = "; ".join(filter(None, [leaf_text(record.get("note")), *remarks]))
        if self._slices:
            record["slices"] = {name: cells[column] for column, name in self._slices.items()}
        if self._has_tree_column:  # the other columns are as a record's other keys
            return {self._headers[column]: cells[column] for column in self._fields} | record
        for ((key, _), *_), cell in fields:
            is_tree = isinstance(cell, dict) or str(cell).startswith(("<s_", "```"))
            if is_tree and (meant := misspelling_of(key.lower(), TREE_COLUMNS)):
                raise InputError(f"unknown column '{key}'. Did you mean '{meant}'? Rename it.")
        if fields:
            record[self._tree_key] = Columns(_nest(fields))
        return record

    def _add(self, column: int, header: str) -> None:
        name = fold_header(header)
        if _PANDAS_INDEX.fullmatch(header):
            if column and not header:
                self._unnamed.append(column)
        elif header in _RESET_INDEX and names_documents(self._headers[column:]):
            pass
        elif name in RECORD_KEYS:
            self._reserved[column] = name
        elif name in _REMARKS and self._tree_key == "labels":
            self._remarks.append(column)
        elif name.startswith("slices."):
            self._slices[column] = header.partition(".")[2].strip()
        else:
            self._fields[column] = _steps(header, self._tree_key)


def _steps(header: str, tree_key: str) -> Steps:
    """A header such as `Inv. no.` is one key, and not a path."""
    found = [_STEP.fullmatch(part) for part in header.split(".")]
    if not all(found):
        return ((header, 0),)
    if len(found) > MAX_NESTING:
        raise InputError(TOO_DEEP)
    steps = tuple((step[1], int(step[2] or 0)) for step in found if step)
    # pandas.json_normalize writes a record's tree as `labels.total`.
    return steps[1:] if len(steps) > 1 and steps[0][0].lower() == tree_key else steps


def _nest(fields: Sequence[tuple[Steps, Any]]) -> dict[str, list[Any]]:
    by_key: dict[str, dict[int, list[tuple[Steps, Any]]]] = {}
    for ((key, index), *rest), cell in fields:
        by_key.setdefault(key, {}).setdefault(index, []).append((tuple(rest), cell))
    tree: dict[str, list[Any]] = {}
    for key, by_index in by_key.items():
        items = []
        for _, below in sorted(by_index.items()):
            items += [cell for rest, cell in below if not rest]
            if deeper := [field for field in below if field[0]]:
                items.append(_nest(deeper))
        tree[key] = items[0] if len(items) == 1 else items
    return tree


def _structured(cell: Any) -> Any:
    """A cell may hold a list or object, as JSON or as pandas writes one."""
    if isinstance(cell, str) and _STRUCTURE.match(cell):
        with suppress(InputError, RecursionError):
            return parse_loosely(cell)[0]
    return cell


def _is_single(cell: Any) -> bool:
    return not isinstance(plain_object(cell), list | tuple | dict)


def _is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    try:
        return not leaf_text(cell)
    except InputError:
        return False
