"""JSON Lines, a JSON array of records, or one JSON object: from id to tree, or a table."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from cord_pipeline.formats.records.ids import names_document
from cord_pipeline.formats.records.json_text import (
    DECODER,
    TOO_DEEP,
    Repeated,
    describe_fault,
    parse_json,
    without_last_commas,
)
from cord_pipeline.formats.records.record import RECORD_KEYS, FoundDocument, Role
from cord_pipeline.formats.records.trees import clean_text
from cord_pipeline.formats.tabular.typed_rows import mapping_rows, read_typed_rows
from cord_pipeline.formats.text import open_text
from cord_pipeline.formats.vendors import recognise
from cord_pipeline.model.errors import InputError, Place

# Files that were joined with `cat` have a byte-order mark at each seam; DOS ends one with ^Z.
_BLANK = " \t\r\n\ufeff\x1a"
_REMARKS = ("```", "//", "#")  # lines around the records, such as a pasted code fence
_BETWEEN_VALUES = re.compile(f"(?:[{_BLANK},]++|(?:{'|'.join(_REMARKS)}).*+)*+")


def read_json_file(
    path: Path, role: Role, encoding: str | None, id_key: str | None = None
) -> Iterator[FoundDocument]:
    with open_text(path, encoding) as stream:
        head = [stream.readline()]
        while head[-1] and not _content(head[-1]):
            head.append(stream.readline())
        if _is_record(head[-1], id_key):
            yield from _read_lines(path, chain(head, stream))
        else:
            yield from _read_whole(path, "".join(head) + stream.read(), role, id_key)


def _content(line: str) -> str:
    line = line.strip(_BLANK)
    return "" if line.startswith(_REMARKS) else line.removesuffix(",")


def _is_record(line: str, id_key: str | None) -> bool:
    try:
        record = parse_json(_content(line)) if _content(line).startswith("{") else {}
    except InputError:
        return False
    return names_document(record, id_key) and not mapping_rows(record)


def _read_lines(path: Path, lines: Iterator[str]) -> Iterator[FoundDocument]:
    name, folder = str(path), path.parent
    for number, line in enumerate(lines, 1):
        if line := _content(line):
            place = Place(name, f"line {number}")
            try:
                record = parse_json(line)
            except InputError as error:
                raise error.at(place) from error
            yield FoundDocument(place, record, folder=folder)


def _read_whole(path: Path, text: str, role: Role, id_key: str | None) -> Iterator[FoundDocument]:
    """One value, or several one after another as `jq` prints them."""
    try:
        values = list(_decode_all(path, text))
    except InputError:
        values = list(_decode_all(path, without_last_commas(text)))
    name, folder = str(path), path.parent
    for line, value in values:
        records = _listed_records(value, id_key)
        if len(values) == 1 and _is_one_response(value, id_key):
            yield FoundDocument(Place(name), value, clean_text(path.stem), folder=folder)
        elif records is not None:
            for number, record in enumerate(records, 1):
                yield FoundDocument(Place(name, f"item {number}"), record, folder=folder)
        elif isinstance(value, dict) and (rows := mapping_rows(value)):
            yield from read_typed_rows(rows, name, role, folder)
        elif len(values) == 1 and _is_by_id(value, id_key):
            for key, member in value.items():
                for item in member if isinstance(member, Repeated) else [member]:
                    yield FoundDocument(Place(name), item, clean_text(key), folder=folder)
        else:
            yield FoundDocument(Place(name, f"line {line}"), value, folder=folder)


def _decode_all(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            remedy = "Mend it there" if end or text[start] in "[{" else "Name a table .csv or .tsv"
            fault = describe_fault(error, in_lines=True)
            raise InputError(f"{fault}.", f"{remedy}.", Place(str(path))) from error
        except RecursionError:
            raise InputError(TOO_DEEP, place=Place(str(path), f"line {line}")) from None
        yield line, value


def _listed_records(value: Any, id_key: str | None) -> list[Any] | None:
    """An array, bare or as the only one in an envelope such as `{"documents": […]}`."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or names_document(value, id_key):
        return None
    lists = [member for member in value.values() if type(member) is list]
    if len(lists) == 1 and lists[0] and all(names_document(item, id_key) for item in lists[0]):
        return lists[0]
    return None


def _is_by_id(value: Any, id_key: str | None) -> bool:
    is_object = isinstance(value, dict) and RECORD_KEYS.isdisjoint(value)
    return is_object and not names_document(value, id_key)


def _is_one_response(value: Any, id_key: str | None) -> bool:
    """A service's response to one document, which only the file's name can identify."""
    vendor = recognise(value) if isinstance(value, dict) else None
    if vendor is None or vendor.document_id or id_key:
        return False
    return not names_document(value) or "model" in value  # a completion's `id` is its own
