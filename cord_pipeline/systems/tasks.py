"""What a system is given: a private copy of a document, and the benchmark's keys."""

import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path, PureWindowsPath

from cord_pipeline.model.config import RunConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import Tree
from cord_pipeline.systems.interface import Task

_PLACEHOLDER = re.compile(r"\{(document|input_path|cap|overlap|max_seq_len)\}")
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


def make_tasks(documents: Iterable[Document], run: RunConfig) -> list[Task]:
    """Pass the whole version, even to run a part: the keys come from all its labels."""
    listed = list(documents)
    keys = benchmark_keys(listed)
    return [
        Task(
            id=document.id,
            file=document.source if isinstance(document.source, Path) else None,
            input_path=document.input_path,
            file_name=document.file_name,
            keys=keys[document.input_path],
            run=run,
        )
        for document in listed
    ]


def benchmark_keys(documents: Iterable[Document]) -> dict[str, tuple[str, ...]]:
    """The dotted keys of each input path's labels."""
    trees: dict[str, list[Tree]] = defaultdict(list)
    for document in documents:
        trees[document.input_path].append(document.labels)
    return {input_path: tuple(_keys_of(labels)) for input_path, labels in trees.items()}


@contextmanager
def private_copy(task: Task, scratch: Path) -> Iterator[Task]:
    """The task with a file that the system may change, alone in its folder."""
    assert task.file is not None
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        copy = folder / base_name(task)
        shutil.copyfile(task.file, copy)
        # The folders of the original name may spell out a slice or a label.
        yield replace(task, file=copy, file_name=copy.name)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def base_name(task: Task) -> str:
    """The file's original name; for an image that had none, the id and a fitting suffix."""
    assert task.file is not None
    original = PureWindowsPath(task.file_name or "").name  # splits at both kinds of slash
    if _can_name_a_file(original):
        return original
    with task.file.open("rb") as file:
        suffix = suffix_of(file.read(8)) or task.file.suffix
    from_id = task.id.replace("/", "_").removesuffix(suffix) + suffix
    return from_id if _can_name_a_file(from_id) else f"document{suffix}"


def fill_in(template: str, task: Task, escape: Callable[[str], str] = str) -> str:
    """Replace the placeholders of a setting. Other braces, and those in the values, stay."""
    values = {"document": task.file, "input_path": task.input_path, **asdict(task.run)}
    return _PLACEHOLDER.sub(lambda found: escape(str(values[found[1]])), template)


def suffix_of(content: bytes) -> str | None:
    return next((end for start, end in _SIGNATURES.items() if content.startswith(start)), None)


def _can_name_a_file(name: str) -> bool:
    return (
        bool(name.strip(".")) and name.isprintable() and len(os.fsencode(name)) <= _MAX_NAME_BYTES
    )


def _keys_of(trees: list[Tree], prefix: str = "") -> Iterator[str]:
    """Sorted, so that not even their order tells of one document's labels."""
    for name in sorted({name for tree in trees for name in tree}):
        held = [tree[name] for tree in trees if name in tree]
        key = prefix + name + ("[]" if any(len(items) > 1 for items in held) else "")
        objects = [item for items in held for item in items if not isinstance(item, str)]
        if len(objects) < sum(map(len, held)):
            yield key
        yield from _keys_of(objects, key + ".")
