"""Writes documents' labels in the form that `freeze` and `verify --labels` read."""

import json
import re
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from cord_pipeline.files import replacing_folder, write_atomically
from cord_pipeline.model.documents import DEFAULT_PATH, Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import BareRows, Number, Tree, plain_tree, tree_values

LABELS = "labels.jsonl"
EXPORT_MARKER = ".cord-pipeline-labels"

_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_MAX_NAME_BYTES = 255


def export_labels(documents: Sequence[Document], keys: Collection[str], out: Path) -> Path:
    """Write a `.jsonl` file alone, or else a folder with the documents' files too.

    `keys` are those that are scored. Returns the labels file.
    """
    if out.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".txt"):
        raise InputError("Labels are exported as JSON Lines. Name a .jsonl file, or a folder.")
    if out.suffix.lower() != ".jsonl":
        write_labels_folder(documents, out, EXPORT_MARKER, keys)
        return out / LABELS
    content = _lines(documents, [document.file_name for document in documents], keys)
    if out.exists() and not (out.is_file() and out.read_bytes() == content):
        raise InputError(f"{out} exists and holds something else. Remove it, or choose another.")
    write_atomically(out, content)
    return out


def write_labels_folder(
    documents: Sequence[Document], out: Path, marker: str, keys: Collection[str] = ()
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
        (draft / LABELS).write_bytes(_lines(documents, names, keys))
        (draft / marker).touch()


def _base_name(file_name: str | None, source: Path) -> str:
    """Return the name that the labels gave the file, without folders, if any system can have it."""
    name = PureWindowsPath(file_name or "").name
    is_portable = re.fullmatch(r'[^\x00-\x1f<>:"|?*]+\.\w+', name) and not name.startswith(".")
    return name if is_portable and len(name.encode()) <= _MAX_NAME_BYTES else source.name


def _lines(
    documents: Sequence[Document], file_names: Sequence[str | None], keys: Collection[str]
) -> bytes:
    labelled = {value.key for document in documents for value in tree_values(document.labels)}
    # A key that no label has is still asked for if it is written once, as null.
    unfilled = [key for key in keys if key not in labelled]
    lines: list[str] = []
    for document, file_name in zip(documents, file_names, strict=True):
        record = {
            "id": document.id,
            "input_path": None if document.input_path == DEFAULT_PATH else document.input_path,
            "file_name": file_name,
            "split": document.split or None,
            "note": document.note or None,
            "slices": dict(document.slices) or None,
            "started_from": list(document.started_from) or None,
            "labels": _labels(document.labels, () if lines else unfilled),
            "tags": document.tags,
        }
        lines.append(_json({name: part for name, part in record.items() if part is not None}))
    return "".join(f"{line}\n" for line in lines).encode()


def _labels(tree: Tree, unfilled: Sequence[str]) -> object:
    rows: dict[int, Tree] = {}
    for name, items in tree.items():
        numbers = tree.row_numbers[name] if isinstance(tree, BareRows) else [0] * len(items)
        for number, item in zip(numbers, items, strict=True):
            rows.setdefault(number, {}).setdefault(name, []).append(item)
    first, *others = [plain_tree(rows[number]) for number in sorted(rows)] or [{}]
    first |= dict.fromkeys(unfilled)
    return [first, *others] if others else first


def _json(content: Any) -> str:
    """Write JSON in which a number keeps its digits: `12.50` is neither `12.5` nor a text."""
    if isinstance(content, dict):
        return "{" + ", ".join(f"{_json(k)}: {_json(part)}" for k, part in content.items()) + "}"
    if isinstance(content, list):
        return "[" + ", ".join(map(_json, content)) + "]"
    if isinstance(content, Number) and _JSON_NUMBER.fullmatch(content):
        return str(content)
    return json.dumps(content, ensure_ascii=False)
