"""The files of a folder that a person put there."""

import os
from pathlib import Path

from cord_pipeline.formats.text import unreadable

_LITTER = frozenset({"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r"})


def document_files(folder: Path) -> list[Path]:
    """The visible files below a folder, sorted. Links to folders are not followed."""

    def refuse(error: OSError) -> None:
        raise unreadable(Path(error.filename or folder), error) from error

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = filter(is_visible, folders)
        found += (Path(parent, name) for name in names if is_visible(name))
    return sorted(found, key=lambda path: path.parts)


def is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _LITTER
