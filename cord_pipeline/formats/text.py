"""Text files."""

from pathlib import Path

from cord_pipeline.model.errors import InputError


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        return path.read_text(encoding or "utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
