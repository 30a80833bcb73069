"""Opening a stranger's folder: its manifest, and the files that the manifest vouches for."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cord_pipeline.formats.config import parse_settings
from cord_pipeline.formats.files import document_files
from cord_pipeline.model.errors import InputError
from cord_pipeline.publishing import format_1, format_2
from cord_pipeline.publishing.archive.contents import ARCHIVE
from cord_pipeline.publishing.contents import (
    ANSWERS,
    AUDIT,
    CONFIG,
    EVALUATION,
    FILES,
    MANIFEST,
    MENDS,
    README,
    LabelHash,
    Statement,
)
from cord_pipeline.publishing.format_2.rendering import file_hash, with_line_feeds
from cord_pipeline.publishing.judged.files import JUDGED
from cord_pipeline.publishing.verify.disagreement import Disagreement, quoted

FORMATS = {known.number: known for known in (format_1.FORMAT, format_2.FORMAT)}
MAX_FILE_BYTES = 2**30


@dataclass(frozen=True)
class Manifest:
    format: int
    kind: str
    figures_only: bool
    files: Mapping[str, Any]
    statement: Statement
    labels: tuple[tuple[str, ...], ...]

    def __post_init__(self) -> None:
        if self.format > 1 and self.statement.headline is None:
            raise InputError("the statement needs its headline.")
        if any(len(entry) != len(LabelHash._fields) for entry in self.labels):
            raise InputError("each of the labels must be an input path, an id and a hash.")


def open_folder(folder: Path) -> tuple[Manifest, dict[str, str]]:
    """Read the manifest and each other file. Only the formats' own names are ever opened."""
    manifest = _parse_manifest(manifest_content(folder))
    absent = {MANIFEST, *({AUDIT, MENDS} - manifest.files.keys())}
    if manifest.figures_only:
        absent |= {ANSWERS, CONFIG}
    names = [name for name in FILES if name not in absent]
    return manifest, vouched_texts(folder, names, manifest.files)


def vouched_texts(folder: Path, names: Sequence[str], hashes: Mapping[str, Any]) -> dict[str, str]:
    """Read these files, which must have these hashes and be all that the folder holds."""
    found = [path.relative_to(folder).as_posix() for path in document_files(folder)]
    for name in (*found, *hashes):
        if name not in (*names, MANIFEST):
            raise Disagreement(f"{quoted(name)} is no part of this disclosure; it was added.")
    texts = {name: read_text(folder / name) for name in names}
    for name, text in texts.items():
        if hashes.get(name) != file_hash(text):
            raise Disagreement(f"{name} does not have the hash that {MANIFEST} gives for it.")
    return texts


def manifest_content(folder: Path) -> dict[str, Any]:
    """Read the manifest of a folder or an archive, whose format and kind must be known."""
    if not any((folder / name).exists() for name in FILES if name != README):
        raise InputError(
            f"{folder} is not a disclosure folder: it has no {MANIFEST}. "
            "Give the folder that `cord-pipeline publish` wrote, or the page's archive."
        )
    try:
        content = json.loads(read_text(folder / MANIFEST))
        json.dumps(content, ensure_ascii=False).encode()  # refuses half of a surrogate pair
    except (ValueError, RecursionError) as error:
        if isinstance(error, InputError):
            raise
        raise Disagreement(f"{MANIFEST} is not valid JSON: {error}.") from error
    number = content.get("format") if isinstance(content, dict) else None
    if not isinstance(number, int) or number < 1:
        raise Disagreement(f"{MANIFEST} gives no format number.")
    if number not in FORMATS:
        raise InputError(
            f"{folder} is in format {number}, and this release reads up to format {max(FORMATS)}. "
            "Verify it with a newer cord-pipeline."
        )
    if (kind := content.get("kind", EVALUATION)) not in (EVALUATION, ARCHIVE, JUDGED):
        raise InputError(
            f"{folder} is a folder of the kind {quoted(kind)}, which this release does not know. "
            "Verify it with a newer cord-pipeline."
        )
    return dict(content)


def _parse_manifest(content: dict[str, Any]) -> Manifest:
    if content.get("kind") in (ARCHIVE, JUDGED):
        raise Disagreement("It is not the disclosure folder of an evaluation.")
    try:
        current = _from_format_1(content) if content["format"] == 1 else content
        return parse_settings(Manifest, current, Path(MANIFEST), "manifest")
    except (InputError, OverflowError, KeyError, TypeError) as error:
        raise Disagreement(f"{MANIFEST} is malformed: {quoted(str(error))}") from error


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """Fill in what format 1 took for granted. Its selection is one sentence."""
    statement = manifest["statement"]
    selection = [{"kind": "stated", "text": statement["provenance"]["selection"]}]
    provenance = statement["provenance"] | {"selection": selection}
    statement = statement | {"provenance": provenance, "breakdown_rules": 1, "headline": None}
    return manifest | {"kind": EVALUATION, "figures_only": False, "statement": statement}


def read_text(path: Path) -> str:
    if path.is_symlink():
        raise Disagreement(f"{path.name} is a link. Links are not followed: copy the file itself.")
    if not path.is_file():
        raise Disagreement(f"{path.name} is missing.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20:,} MB a file.")
    try:
        return with_line_feeds(path.read_bytes().decode())
    except UnicodeDecodeError as error:
        raise Disagreement(f"{path.name} is no longer UTF-8; it was saved again.") from error
