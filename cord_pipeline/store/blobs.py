"""Documents' files, stored by content hash."""

import hashlib
import re
from pathlib import Path, PurePath
from typing import NamedTuple

from cord_pipeline.files import write_atomically
from cord_pipeline.model.errors import InputError

MAX_FILE_BYTES = 500_000_000

_SUFFIX_BY_START = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"%PDF-": ".pdf"}


class Blob(NamedTuple):
    hash: str
    name: str  # below the folder that it was stored in


def store_blob(folder: Path, source: Path | bytes, file_name: str | None) -> Blob:
    """Copy a file in, keeping its suffix. Storing it again mends a damaged copy."""
    if isinstance(source, Path) and source.stat().st_size > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // 1_000_000
        raise InputError(f"{source} is over the limit of {limit} MB. Split it or scale it down.")
    content = source if isinstance(source, bytes) else source.read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    name = f"{digest[:2]}/{digest}{_suffix(content, file_name)}"
    if hash_file(folder / name) != digest:
        write_atomically(folder / name, content)
    return Blob(digest, name)


def hash_file(path: Path) -> str | None:
    """SHA-256, or None where there is no such file."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None


def _suffix(content: bytes, file_name: str | None) -> str:
    for start, suffix in _SUFFIX_BY_START.items():
        if content.startswith(start):
            return suffix
    given = PurePath(file_name or "").suffix.lower()
    return given if re.fullmatch(r"\.[a-z0-9]{1,8}", given) else ""
