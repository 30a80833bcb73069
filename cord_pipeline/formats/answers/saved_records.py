"""One entry of a saved run: which document it answers, and the answer beside that."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from cord_pipeline.formats.answers.answer_reader import AnswerReader, Opened
from cord_pipeline.formats.answers.envelopes import value_at
from cord_pipeline.formats.answers.label_keys import Steps
from cord_pipeline.formats.answers.run_facts import RUN_KEYS, read_run_facts
from cord_pipeline.formats.records.folder import without_suffix
from cord_pipeline.formats.records.ids import batch_id, with_usual_id
from cord_pipeline.formats.records.record import (
    ANSWER_KEYS,
    RECORD_KEYS,
    Columns,
    FoundDocument,
    checked_id,
    read_id,
    read_record,
)
from cord_pipeline.formats.records.trees import leaf_text
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.predictions import Prediction

_BODY_KEYS = ("prediction", "cells", "text_blocks")
# Beside flat fields, these are more likely the receipt's than the run's.
_MAY_BE_FIELDS = frozenset({"time", "cost", "totalcost", "duration", "status"})


def document_id(entry: FoundDocument, id_key: str | None) -> str:
    """Return the id that `id_key`, the entry's place, its batch or its record gives."""
    content = entry.content
    if isinstance(content, Prediction):
        return content.id
    if id_key is not None and not isinstance(content, InputError):
        return _named_id(content, id_key)
    if entry.id is not None:
        return checked_id(entry.id)
    if (of_batch := batch_id(content)) is not None:
        return checked_id(leaf_text(of_batch))
    if not isinstance(content, Mapping):
        raise InputError('this is no record. Write an object such as {"id": "1", …}.')
    record = _with_lower_keys(with_usual_id(content))
    if record.keys().isdisjoint(("idx", "id", "file_name")):
        raise InputError(
            f"the document has no id, only {some_of(map(str, content), 8)}. Give it an 'id', or "
            "name the key that holds it with --id-key."
        )
    return read_id(record)


def _named_id(content: object, id_key: str) -> str:
    path = tuple(id_key.split("."))
    # A table's columns are under `prediction`, but for one that was taken as the id.
    taken_as = [(name,) for name in with_usual_id({id_key: ""})]
    for place in (path, ("prediction", *path), *taken_as):
        try:
            text = leaf_text(value_at(content, place))
        except LookupError:
            continue
        return checked_id(PureWindowsPath(text).stem if without_suffix(text) != text else text)
    seen = f", only {some_of(map(str, content), 8)}" if isinstance(content, Mapping) else ""
    raise InputError(f"there is no '{id_key}'{seen}. Correct --id-key.")


def open_record(
    reader: AnswerReader, content: Mapping[str, Any], id_key: str | None, usual_path: Steps
) -> Opened:
    """Open a record that has its id: the answer is under `prediction`, wrapped, or flat."""
    if reader.labels.vendor_of(content):
        return reader.open(content, usual_path)
    record = _with_lower_keys(with_usual_id(content))
    is_table_row = isinstance(record.get("prediction"), Columns)
    fields = record.pop("prediction") if is_table_row else record
    fields = {
        key: value
        for key, value in fields.items()
        if (key not in RECORD_KEYS and key != id_key) or _is_field(reader, key, value)
    }
    has_tags = record.get("tags") is not None and "tags" not in fields
    if has_tags or not record.keys().isdisjoint(_BODY_KEYS):
        return reader.open({"prediction": None, **record}, usual_path)
    if not fields:
        return Opened(read_record(record, ANSWER_KEYS))
    reserved = {key: record[key] for key in record.keys() & ANSWER_KEYS - fields.keys()}
    as_tree = Columns if is_table_row else dict
    opened = reader.open({**reserved, "prediction": as_tree(fields)}, usual_path)
    if opened.path or opened.vendor or opened.record.get("prediction") != fields:
        return opened
    beside = {
        key: fields.pop(key)
        for key in list(fields)
        if fold_key(key) in RUN_KEYS - _MAY_BE_FIELDS and not reader.labels.has(key)
    }
    facts = read_run_facts(beside, has_answer=any(fields.values()))
    given = {key: value for key, value in opened.record.items() if value is not None}
    return opened._replace(record={**facts, **given, "prediction": as_tree(fields)})


def _is_field(reader: AnswerReader, key: str, value: object) -> bool:
    """A key that a record reserves is a field where the labels have it too."""
    return key not in ("idx", "id", *_BODY_KEYS) and value is not None and reader.labels.has(key)


def _with_lower_keys(record: Mapping[Any, Any]) -> dict[str, Any]:
    """A record's own keys may be written in any case. Those of fields stay as they are."""
    names = (str(key) for key in record)
    keys = [lower if (lower := name.strip().lower()) in RECORD_KEYS else name for name in names]
    if len(set(keys)) < len(keys):
        raise InputError("two keys differ only in case. Keep one.")
    return dict(zip(keys, record.values(), strict=True))
