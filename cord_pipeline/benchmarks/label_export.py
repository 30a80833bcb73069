"""Writes documents' labels in the form that `freeze` and `verify --labels` read."""

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from cord_pipeline.files import replacing_folder, write_atomically
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import DEFAULT_PATH, Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.schema import Field
from cord_pipeline.model.tree import BareRows, Number, Tree, tree_values
from cord_pipeline.scoring.schema_rules import schema_of

LABELS = "labels.jsonl"
EXPORT_MARKER = ".cord-pipeline-labels"

_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_MAX_NAME_BYTES = 255
_BOOLEANS = {"true": True, "false": False}
_NO_CONFIG = ScoringConfig()


def export_labels(documents: Sequence[Document], config: ScoringConfig, out: Path) -> Path:
    """Write a `.jsonl` file alone, or else a folder with the files too. Return the labels file."""
    if out.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".txt"):
        raise InputError("Labels are exported as JSON Lines. Name a .jsonl file, or a folder.")
    if out.suffix.lower() != ".jsonl":
        write_labels_folder(documents, out, EXPORT_MARKER, config)
        return out / LABELS
    content = _lines(documents, [document.file_name for document in documents], config)
    if out.exists() and not (out.is_file() and out.read_bytes() == content):
        raise InputError(f"{out} exists and holds something else. Remove it, or choose another.")
    write_atomically(out, content)
    return out


def write_labels_folder(
    documents: Sequence[Document], out: Path, marker: str, config: ScoringConfig = _NO_CONFIG
) -> None:
    """Write a folder of the documents' files and their `labels.jsonl`."""
    with replacing_folder(out, marker=marker) as draft:
        (draft / "files").mkdir()
        names: list[str | None] = []
        for number, document in enumerate(documents):
            if not isinstance(document.source, Path):
                names.append(None)
                continue
            name = f"files/{_base_name(document.file_name, document.source)}"
            if (draft / name).exists():
                name = f"files/{number:05}-{document.source.name}"
            shutil.copyfile(document.source, draft / name)
            names.append(name)
        (draft / LABELS).write_bytes(_lines(documents, names, config))
        (draft / marker).touch()


def _base_name(file_name: str | None, source: Path) -> str:
    """Return the name that the labels gave the file, without folders, if any system can have it."""
    name = PureWindowsPath(file_name or "").name
    is_portable = re.fullmatch(r'[^\x00-\x1f<>:"|?*]+\.\w+', name) and not name.startswith(".")
    return name if is_portable and len(name.encode()) <= _MAX_NAME_BYTES else source.name


def _lines(
    documents: Sequence[Document], file_names: Sequence[str | None], config: ScoringConfig
) -> bytes:
    labelled = {value.key for document in documents for value in tree_values(document.labels)}
    # Without a schema, a key that no label has is still asked for if it is written once, as null.
    unfilled = [key for key in config.keys if key not in labelled]
    lines: list[str] = []
    for document, file_name in zip(documents, file_names, strict=True):
        schema = schema_of(config, document.id)
        root = schema.root if schema else None
        record = {
            "id": document.id,
            "input_path": None if document.input_path == DEFAULT_PATH else document.input_path,
            "file_name": file_name,
            "split": document.split or None,
            "note": document.note or None,
            "slices": dict(document.slices) or None,
            "started_from": list(document.started_from) or None,
            "labels": _labels(document.labels, root, () if lines or root else unfilled),
            "tags": document.tags,
        }
        lines.append(_json({name: part for name, part in record.items() if part is not None}))
    return "".join(f"{line}\n" for line in lines).encode()


def _labels(tree: Tree, root: Field | None, unfilled: Sequence[str]) -> object:
    rows: dict[int, Tree] = {}
    for name, items in tree.items():
        numbers = tree.row_numbers[name] if isinstance(tree, BareRows) else [0] * len(items)
        for number, item in zip(numbers, items, strict=True):
            rows.setdefault(number, {}).setdefault(name, []).append(item)
    first, *others = [_as_written(rows.get(number, {}), root) for number in sorted(rows or [0])]
    first |= dict.fromkeys(unfilled)
    return [first, *others] if others or (root and root.is_array) else first


def _as_written(tree: Tree, parent: Field | None) -> dict[str, Any]:
    """Give back the lists, booleans and nulls that a schema asks for, which trees lack."""
    fields = {fold_key(child.steps[-1]): child for child in parent.children} if parent else {}
    written: dict[str, Any] = {}
    for name, items in tree.items():
        field = fields.pop(fold_key(name), None)
        texts = _BOOLEANS if field and "boolean" in field.types else {}
        listed = [texts.get(i, i) if isinstance(i, str) else _as_written(i, field) for i in items]
        written[name] = listed if len(listed) > 1 or (field and field.is_array) else listed[0]
    for field in fields.values():
        if field.is_required and (field.is_array or field.is_nullable):
            written[field.steps[-1]] = [] if field.is_array else None
        elif field.is_required and not field.is_leaf:
            written[field.steps[-1]] = _as_written({}, field)
    return written


def _json(content: Any) -> str:
    """Write JSON in which a number keeps its digits: `12.50` is neither `12.5` nor a text."""
    if isinstance(content, dict):
        return "{" + ", ".join(f"{_json(k)}: {_json(part)}" for k, part in content.items()) + "}"
    if isinstance(content, list):
        return "[" + ", ".join(map(_json, content)) + "]"
    if isinstance(content, Number) and _JSON_NUMBER.fullmatch(content):
        return str(content)
    return json.dumps(content, ensure_ascii=False)
