"""From what users write to the one form of a tree."""

import math
import numbers
import re
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from typing import Any, cast
from uuid import UUID

from cord_pipeline.formats.limits import (
    MAX_NAME_CHARACTERS,
    MAX_NESTING,
    MAX_VALUE_CHARACTERS,
    MAX_VALUES,
)
from cord_pipeline.formats.records.json_text import TOO_DEEP
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import BareRows, Number, Tree

_SURROGATE = re.compile("[\ud800-\udfff]")
_LISTS = (list, tuple)
_PLAIN_TYPES = frozenset({dict, list, str, Number})


def read_tree(raw: object) -> Tree:
    """The tree of an object, or of a list of objects, whose keys are then merged."""
    reader = _TreeReader()
    items: list[str | Tree] = []
    reader.add(items, raw, "", 0)
    if len(items) == 1 and isinstance(items[0], dict):
        return items[0]
    tree: Tree = {}
    row_numbers: dict[str, list[int]] = {}
    for row, item in enumerate(items):
        if isinstance(item, str):
            raise InputError(
                f'{item[:40]!r} has no key. A tree is an object such as {{"total": "4,500"}}.'
            )
        for key, values in item.items():
            tree.setdefault(key, []).extend(values)
            row_numbers.setdefault(key, []).extend([row] * len(values))
    return BareRows(tree, row_numbers) if tree else tree


def empty_keys(raw: object, parent: str = "") -> Iterator[str]:
    """Finds the dotted keys that hold null or nothing, in what `read_tree` has accepted."""
    if type(raw) not in _PLAIN_TYPES:
        raw = plain_object(raw)
    if (type(raw) is dict or isinstance(raw, Mapping)) and raw:
        for written, inner in raw.items():
            if (kind := type(inner)) is str or kind is Number:
                is_filled = bool(inner.strip())
            else:
                is_filled = kind is int or (kind is float and not math.isnan(inner))
            if not is_filled:
                yield from empty_keys(inner, read_key(written, parent)[1])
    elif isinstance(raw, list | tuple) and raw:
        for item in raw:
            yield from empty_keys(item, parent)
    elif parent and (isinstance(raw, Mapping | list | tuple) or not leaf_text(raw)):
        yield parent


def checked_types(tree: Tree, types: object) -> Mapping[str, Any]:
    """Returns a record's `tree_types`, or raises where they do not describe this tree."""
    match types:
        case {"numbers": paths} if not _is_list_of(str, paths):
            pass
        case {"rows": dict(rows)} if rows.keys() == tree.keys() and all(
            _is_list_of(str | int, rows[key])
            and len(rows[key]) == len(items)
            and all(str(row).isdecimal() and len(str(row)) < 10 for row in rows[key])
            for key, items in tree.items()
        ):
            return cast(dict[str, Any], types) | {
                "rows": {key: list(map(int, rows[key])) for key in tree}
            }
        case dict() if "rows" not in types:
            return types
    raise InputError("'tree_types' does not describe the values beside it. Remove it.")


def _is_list_of(kind: Any, raw: object) -> bool:
    return isinstance(raw, list) and all(isinstance(item, kind) for item in raw)


def clean_text(text: str) -> str:
    """Trimmed and in NFC, without NUL and lone surrogates, which no file or database can hold."""
    if "\0" in text:
        text = text.replace("\0", "")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text))
    return text.strip()


def leaf_text(raw: object) -> str:
    """The text of a single value; empty where it is absent."""
    if isinstance(raw, str):
        return clean_text(str.__str__(raw))
    if type(raw) is int or (type(raw) is float and 1e-4 <= abs(raw) < 1e16):
        return repr(raw)  # the usual numbers, which Python writes without an exponent
    if raw is None or type(raw).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(raw, bool):
        return "true" if raw else "false"
    if isinstance(raw, float):
        return "" if math.isnan(raw) else f"{Decimal(repr(float(raw))):f}"
    if isinstance(raw, Decimal):
        return "" if raw.is_nan() else f"{raw:f}"
    if isinstance(raw, datetime) and raw.tzinfo is None and raw.time() == time():
        return raw.date().isoformat()
    if isinstance(raw, numbers.Number | date | time | UUID):
        return "" if raw != raw else str(raw)
    if isinstance(raw, Enum):
        return leaf_text(raw.value)
    if getattr(raw, "ndim", None) == 0:  # a NumPy boolean or a tensor of one number
        return leaf_text(plain_object(raw))
    kind = "an object" if isinstance(raw, Mapping) else f"a value of type {type(raw).__name__}"
    raise InputError(f"{kind} stands where a text or number belongs. Write it as text.")


def plain_object(raw: Any) -> Any:
    """Arrays, dataclasses and Pydantic models as lists and mappings; anything else as it is."""
    if isinstance(raw, numbers.Number | Enum | type):
        return raw
    if hasattr(raw, "model_dump"):
        return raw.model_dump()
    if hasattr(raw, "__dataclass_fields__"):
        return {name: getattr(raw, name) for name in raw.__dataclass_fields__}
    return raw.tolist() if hasattr(raw, "tolist") else raw


@lru_cache(maxsize=8192, typed=True)  # also lets all documents share one copy of each key
def read_key(written: object, parent: str) -> tuple[str, str]:
    """A key without its parent's path, and its own dotted path."""
    key = leaf_text(written)
    if len(key) > MAX_NAME_CHARACTERS:
        raise InputError(
            f"a key is over the limit of {MAX_NAME_CHARACTERS:,} characters. Shorten it."
        )
    if not parent:
        return key, key
    prefixes = (f"{parent}.", f"{parent}_")
    while "." in key and key.startswith(prefixes) and len(key) > len(parent) + 1:
        key = key[len(parent) + 1 :].lstrip()
    return key, f"{parent}.{key}"


class _TreeReader:
    """Counts values as it goes, to stop at the limit and not after it."""

    def __init__(self) -> None:
        self.values = 0

    def add(self, items: "list[str | Tree]", raw: Any, path: str, depth: int) -> None:
        if depth > 2 * MAX_NESTING:  # lists in lists
            raise InputError(TOO_DEEP)
        if type(raw) not in _PLAIN_TYPES:
            raw = plain_object(raw)
        if isinstance(raw, _LISTS):
            for item in raw:
                self.add(items, item, path, depth + 1)
        elif type(raw) is dict or isinstance(raw, Mapping):
            if tree := self._read_object(raw, path, depth):
                items.append(tree)
        elif text := leaf_text(raw):
            is_number = isinstance(raw, Number | numbers.Number) and not isinstance(raw, bool)
            items.append(self._counted(Number(text) if is_number else text))

    def _read_object(self, raw: Mapping[Any, Any], parent: str, depth: int) -> Tree:
        if depth >= 2 * MAX_NESTING:  # an object and the list that it stands in are one level
            raise InputError(TOO_DEEP)
        tree: Tree = {}
        for written, member in raw.items():
            key, path = read_key(written, parent)
            items: list[str | Tree]
            if (kind := type(member)) is str:
                items = [self._counted(text)] if (text := clean_text(member)) else []
            elif kind is float or kind is int or kind is Number:
                items = [self._counted(Number(text))] if (text := leaf_text(member)) else []
            elif member is None:
                continue
            else:
                items = []
                self.add(items, member, path, depth + (1 if isinstance(member, _LISTS) else 2))
            if key in tree:
                tree[key] += items
            elif items:
                tree[key] = items
        return tree

    def _counted(self, text: str) -> str:
        self.values += 1
        if self.values > MAX_VALUES:
            raise InputError(
                f"the values are over the limit of {MAX_VALUES:,}. Split the document."
            )
        if len(text) > MAX_VALUE_CHARACTERS:
            raise InputError(
                f"a value is over the limit of {MAX_VALUE_CHARACTERS:,} characters. Split it."
            )
        return text
