"""What a system is given: a private copy of a document, and the benchmark's keys."""

import hashlib
import json
import mimetypes
import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

from cord_pipeline.formats.pages.hidden_content import without_hidden_content
from cord_pipeline.model.config import RunConfig, ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.schema import Field, Schema
from cord_pipeline.model.tree import Tree
from cord_pipeline.scoring.schema_rules import schema_of
from cord_pipeline.systems.faults import DocumentFailed
from cord_pipeline.systems.interface import SystemUnavailable, Task

_PLACEHOLDER = re.compile(r"\{(document|document_id|input_path|cap|overlap|max_seq_len|schema)\}")
_MAX_NAME_BYTES = 255
_SIGNATURES = {
    b"%PDF-": ".pdf",
    b"\x89PNG": ".png",
    b"\xff\xd8\xff": ".jpg",
    b"II*\0": ".tiff",
    b"MM\0*": ".tiff",
    b"RIFF": ".webp",
    b"GIF8": ".gif",
    b"BM": ".bmp",
    b"<?xml": ".xml",
}


def make_tasks(
    documents: Iterable[Document], run: RunConfig, scoring: ScoringConfig | None = None
) -> list[Task]:
    """Pass the whole version, even to run a part: all its labels give the keys, or a schema."""
    listed, tasks = list(documents), []
    label_keys = benchmark_keys(listed)
    for document in listed:
        schema = scoring and schema_of(scoring, document.id)
        keys, asked = _asked_by(schema) if schema else (label_keys[document.input_path], None)
        tasks.append(
            Task(
                id=document.id,
                file=document.source if isinstance(document.source, Path) else None,
                input_path=document.input_path,
                file_name=document.file_name if run.file_names else None,
                keys=keys,
                run=run,
                language=_language_of(document, keys) or run.language,
                schema=asked,
            )
        )
    return tasks


@lru_cache(maxsize=256)  # so that the tasks of one schema share one copy
def _asked_by(schema: Schema) -> tuple[tuple[str, ...], dict[str, Any]]:
    return tuple(_keys_below(schema.root)), schema.for_systems()


def _keys_below(field: Field, prefix: str = "") -> Iterator[str]:
    for child in field.children:
        key = prefix + child.steps[-1] + ("[]" if child.is_array else "")
        if child.is_leaf:
            yield key
        yield from _keys_below(child, key + ".")


def benchmark_keys(documents: Iterable[Document]) -> dict[str, tuple[str, ...]]:
    """The dotted keys of each input path's labels."""
    trees: dict[str, list[Tree]] = defaultdict(list)
    for document in documents:
        trees[document.input_path].append(document.labels)
    return {input_path: tuple(_keys_of(labels)) for input_path, labels in trees.items()}


@contextmanager
def private_copy(task: Task, scratch: Path) -> Iterator[Task]:
    """The task with a file that the system may see and change, alone in its folder."""
    assert task.file is not None
    content = task.file.read_bytes()
    name = (task.run.file_names and _original_name(task)) or _neutral_name(task, content)
    if not task.run.attachments:
        try:
            content = without_hidden_content(content)
        except InputError as error:
            raise DocumentFailed(
                f"The file was not sent, because its attachments cannot be removed. {error} "
                "To send files as they are, freeze with attachments = true under [run]."
            ) from error
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        (folder / name).write_bytes(content)
        yield replace(task, file=folder / name, file_name=name)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def fill_in(template: str, task: Task, escape: Callable[[str], str] = str) -> str:
    """Replace the placeholders of a setting. Other braces, and those in the values, stay."""
    values = {"document": task.file, "document_id": task.id, "input_path": task.input_path}
    values |= asdict(task.run)
    if "{schema}" in template:
        if task.schema is None:
            raise SystemUnavailable(
                "The system's settings use {schema}, but there is none. Freeze with --schema."
            )
        values["schema"] = json.dumps(task.schema, separators=(",", ":"))
    return _PLACEHOLDER.sub(lambda found: escape(str(values[found[1]])), template)


def suffix_of(content: bytes) -> str | None:
    return next((end for start, end in _SIGNATURES.items() if content.startswith(start)), None)


def _language_of(document: Document, keys: Iterable[str]) -> str | None:
    """Where the labels ask for the language, the slice would give the answer away."""
    if any(key.rpartition(".")[2].removesuffix("[]").lower() == "language" for key in keys):
        return None
    return next((v for name, v in document.slices.items() if name.lower() == "language"), None)


def _original_name(task: Task) -> str | None:
    """Without its folders, which may spell out a slice or a label."""
    name = PureWindowsPath(task.file_name or "").name  # splits at both kinds of slash
    fits = name.strip(".") and name.isprintable() and len(os.fsencode(name)) <= _MAX_NAME_BYTES
    return name if fits else None


def _neutral_name(task: Task, content: bytes) -> str:
    """From the content, so that a system that caches by name never mixes two documents up."""
    assert task.file is not None
    given = PureWindowsPath(task.file_name or task.file.name).suffix.lower()
    is_file_type = mimetypes.guess_type(f"file{given}")[0]  # which the .50 of `total 12.50` is not
    suffix = given if is_file_type else suffix_of(content) or ""
    return f"document-{hashlib.sha256(content).hexdigest()[:16]}{suffix}"


def _keys_of(trees: list[Tree], prefix: str = "") -> Iterator[str]:
    """Sorted, so that not even their order tells of one document's labels."""
    for name in sorted({name for tree in trees for name in tree}):
        children = [tree[name] for tree in trees if name in tree]
        key = prefix + name + ("[]" if any(len(items) > 1 for items in children) else "")
        objects = [item for items in children for item in items if not isinstance(item, str)]
        if len(objects) < sum(map(len, children)):
            yield key
        yield from _keys_of(objects, key + ".")
