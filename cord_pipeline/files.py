"""Writes that a kill or a full disk cannot leave half done."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cord_pipeline.model.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    if path.is_dir():  # or the error would name the draft
        raise InputError(f"{path} is a folder. Name a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _beside(path, "draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_output(path: Path, content: bytes, *, marker: bytes) -> None:
    """Write a file, over an earlier one only if that has `marker` in its first line."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as earlier:
            if marker not in earlier.readline():
                raise InputError(
                    f"{path} exists and is not an earlier output of this command. "
                    "Remove it, or choose another name."
                )
    write_atomically(path, content)


@contextmanager
def replacing_folder(folder: Path, *, marker: str) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `folder` once it is whole.

    A folder with files in it is replaced only if `marker`, a file that every such output has,
    is among them. Whatever else the user keeps in it stays.
    """
    folder = replaceable(folder)
    if folder.exists() and not (
        folder.is_dir() and ((folder / marker).exists() or not any(folder.iterdir()))
    ):
        raise InputError(
            f"{folder} exists and is not an earlier output of this command. "
            "Choose a new or empty folder."
        )
    draft, earlier = _beside(folder, "draft"), _beside(folder, "earlier")
    draft.mkdir(parents=True)
    try:
        yield draft
        if folder.exists():
            _keep_others(folder, draft)
            folder.rename(earlier)
        draft.rename(folder)
        shutil.rmtree(earlier, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def replaceable(folder: Path) -> Path:
    """The absolute path, if a new folder can take that place."""
    folder = folder.resolve()
    if Path.cwd().is_relative_to(folder):  # the shell would be left in a deleted folder
        raise InputError(
            f"{folder} is replaced whole, and you are working in it. Name a new folder, or run "
            "the command from outside."
        )
    parent = next(parent for parent in folder.parents if parent.exists())
    is_open = parent.is_dir() and os.access(parent, os.W_OK | os.X_OK)
    if folder.is_mount() or (not is_open and os.access(folder, os.W_OK)):
        raise InputError(
            f"{folder} cannot be replaced whole: it is a mount point, or its parent is read-only. "
            "Name a new folder inside it."
        )
    if not is_open:
        raise InputError(f"{parent} is no folder that you can write to. Choose another place.")
    return folder


def _keep_others(folder: Path, draft: Path) -> None:
    for entry in folder.iterdir():
        kept = draft / entry.name
        if kept.exists():
            continue
        if entry.is_dir() and not entry.is_symlink():
            shutil.copytree(entry, kept, symlinks=True)
        else:
            shutil.copy2(entry, kept, follow_symlinks=False)


def _beside(path: Path, purpose: str) -> Path:
    return path.with_name(f".{purpose}-{uuid.uuid4().hex[:12]}")
