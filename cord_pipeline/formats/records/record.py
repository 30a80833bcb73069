"""What every format yields for a document, and the keys that a record may hold."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, NamedTuple

from cord_pipeline.formats.limits import MAX_NAME_CHARACTERS
from cord_pipeline.formats.records.json_text import Repeated
from cord_pipeline.formats.records.trees import leaf_text
from cord_pipeline.model.errors import InputError, Place

Role = Literal["labels", "predictions"]

ID_KEYS = ("idx", "id")
LABEL_TREE_KEYS = ("labels", "gt_parse", "ground_truth")
ANSWER_BODY_KEYS = ("prediction", "cells", "text_blocks", "tags", "err", "missing")
LABEL_KEYS = frozenset(
    {*ID_KEYS, *LABEL_TREE_KEYS, "file_name", "input_path", "note", "slices", "split"}
    | {"tags", "words"}
)
ANSWER_KEYS = frozenset(
    {*ID_KEYS, *ANSWER_BODY_KEYS, "file_name", "input_path", "confidences", "boxes", "words"}
    | {"sec", "err_kind", "repairs", "input_tokens", "output_tokens", "cached_tokens", "tree_types"}
    | {"cost"}
)
RECORD_KEYS = LABEL_KEYS | ANSWER_KEYS - {"cost"}  # a column of that name is a field

_CONTAINER_KEYS = frozenset(
    {"boxes", "cells", "confidences", "repairs", "tags", "tree_types", "words"}
)
_USUAL_SLIPS = {"error": "err", "seconds": "sec"}


class FoundDocument(NamedTuple):
    """One document as a format found it."""

    place: Place
    content: Any  # a record; where `id` is given, also a tree, a text or the file's InputError
    id: str | None = None  # given by a file's name, a mapping's key or a position
    file_name: str | None = None  # of the document's own file, where it lies beside its labels
    folder: Path | None = None  # where file names start from
    image: bytes | None = None
    split: str = ""  # given by the name of a shard


class Columns(dict[str, Any]):
    """A tree whose keys were a table's headers, so that their case means nothing."""


def fold_header(header: str) -> str:
    """`File Name` as `file_name`."""
    return header.strip().casefold().replace(" ", "_")


def has_id(content: object) -> bool:
    return isinstance(content, Mapping) and any(
        isinstance(key, str) and key.strip().lower() in (*ID_KEYS, "file_name") for key in content
    )


def read_record(content: object, known: frozenset[str]) -> Mapping[str, Any]:
    """The record with its keys in lower case. Other keys may stay, unless they look misspelt."""
    if not isinstance(content, Mapping):
        raise InputError('this is no record. Write an object such as {"id": "1", …}.')
    if Repeated in map(type, content.values()):
        key = next(key for key, member in content.items() if isinstance(member, Repeated))
        raise InputError(f"'{key}' is given twice. Keep one.")
    if known.issuperset(content):
        return content
    record = {str(key).strip().lower(): member for key, member in content.items()}
    if len(record) < len(content):
        raise InputError("two keys differ only in case. Keep one.")
    for key, member in record.items():
        meant = misspelling_of(key, known)
        if meant is None or meant in record or member is None:
            continue
        if meant not in _CONTAINER_KEYS or isinstance(member, list | tuple | Mapping):
            raise InputError(f"unknown key '{key}'. Did you mean '{meant}'? Rename or remove it.")
    return record


@lru_cache(maxsize=1024)
def misspelling_of(key: str, known: frozenset[str]) -> str | None:
    if key in RECORD_KEYS or len(key) > 20:
        return None
    meant = _USUAL_SLIPS.get(key) or next(
        iter(get_close_matches(key, sorted(known - {*ID_KEYS, "cost"}), n=1, cutoff=0.82)), None
    )
    return meant if meant in known else None


def read_id(record: Mapping[str, Any]) -> str:
    """From `idx` or `id`, or else the stem of `file_name`."""
    found = text_of(record, "idx") or text_of(record, "id")
    return checked_id(found or PureWindowsPath(text_of(record, "file_name")).stem)


def checked_id(text: str) -> str:
    if not text:
        raise InputError("the document has no id. Give it an 'id' or 'idx'.")
    if len(text) > MAX_NAME_CHARACTERS:
        raise InputError(
            f"the id is over the limit of {MAX_NAME_CHARACTERS:,} characters. Shorten it."
        )
    return text


def text_of(record: Mapping[str, Any], key: str) -> str:
    member = record.get(key)
    if member is None:
        return ""
    try:
        return leaf_text(member)
    except InputError:
        raise InputError(f"'{key}' must be one text or number. Write it as text.") from None
