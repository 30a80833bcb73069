"""Rounds that have landed in `inbox/VERSION/SYSTEM/` with a `DONE` marker."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

from cord_pipeline.evaluation.request import Request
from cord_pipeline.formats.config import parse_settings, read_toml
from cord_pipeline.formats.files import document_files
from cord_pipeline.formats.text import read_text
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.reading import OPTION_NAMES, ReadingOptions
from cord_pipeline.model.versions import check_name
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version

MARKER = "DONE"

_WHOLE_FILES = {".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet"}


@dataclass(frozen=True)
class _Marker(ReadingOptions):
    """What a `DONE` file may say. An empty one is fine."""

    parent: str | None = None
    input_path: str | None = None
    hardware: str | None = None
    price_per_hour: float | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.price_per_hour or 0) < 0:
            raise InputError("price_per_hour must be 0 or more.")


class Round(NamedTuple):
    version: str
    system: str
    request: Request
    landed: int  # the marker's time, so that touching it asks for the round again


def landed_rounds(home: Home) -> Iterator[Round | InputError]:
    """Oldest first. A bad folder is reported, and holds up no other."""
    for misplaced in sorted(home.inbox.glob(f"*/{MARKER}")):
        yield InputError(
            f"{misplaced.parent} was passed over: a round goes in inbox/VERSION/SYSTEM/."
        )
    markers = sorted(home.inbox.glob(f"*/*/{MARKER}"), key=lambda m: (m.stat().st_mtime_ns, m))
    for marker in markers:
        try:
            yield _round(home, marker)
        except InputError as error:
            yield InputError(f"{marker.parent} was passed over: {error}")


def _round(home: Home, marker: Path) -> Round:
    folder = marker.parent
    with reading(home) as db:
        version = find_version(db, folder.parent.name)
    said = dict(vars(_read_marker(marker)))
    options = ReadingOptions(**{name: said.pop(name) for name in OPTION_NAMES})
    outputs = str(_outputs(folder).relative_to(home.root))
    request = Request(predictions=outputs, reading_options=options, **said)
    return Round(
        version.name, check_name(folder.name, "system"), request, marker.stat().st_mtime_ns
    )


def _read_marker(marker: Path) -> _Marker:
    """`echo ok > DONE` and `date > DONE` set nothing, and need not be TOML."""
    keys = "|".join(each.name for each in fields(_Marker))
    if not re.search(rf"=|\b(?:{keys})\b", read_text(marker)):
        return _Marker()
    return parse_settings(_Marker, read_toml(marker), marker, MARKER)


def _outputs(folder: Path) -> Path:
    """One predictions file, or else the folder as one `<id>.json` for each document."""
    whole = [
        file
        for file in document_files(folder)
        if file.suffix.lower() in _WHOLE_FILES or file.name == "predictions.json"
    ]
    whole = [file for file in whole if file.stem == "predictions"] or whole
    if len(whole) > 1:
        raise InputError(
            f"it holds both {whole[0].name} and {whole[1].name}. Name just one `predictions`."
        )
    return whole[0] if whole else folder
