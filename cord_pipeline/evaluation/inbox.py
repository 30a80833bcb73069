"""Rounds that have landed in `inbox/VERSION/SYSTEM/` with a `DONE` marker."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cord_pipeline.evaluation.request import OPTIONS, Request
from cord_pipeline.formats.config import parse_settings, read_toml
from cord_pipeline.formats.files import document_files
from cord_pipeline.formats.text import read_text
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.names import check_name
from cord_pipeline.model.reading import OPTION_NAMES, ReadingOptions
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version

MARKER = "DONE"

_WHOLE_FILES = {".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet"}
_MARKER_KEYS = (*(option.name for option in OPTIONS if option.metadata["marker"]), *OPTION_NAMES)


class Marker(NamedTuple):
    file: Path
    landed: int  # its time, so that touching it asks for the round again

    @property
    def place(self) -> str:
        """`VERSION/SYSTEM`, in a folder that is rightly placed."""
        return "/".join(self.file.parent.parts[-2:])


class InboxRound(NamedTuple):
    version: str
    system: str
    request: Request


def find_markers(home: Home) -> list[Marker]:
    """List the markers, oldest first, without opening any file."""
    markers = []
    for file in [*home.inbox.glob(f"*/{MARKER}"), *home.inbox.glob(f"*/*/{MARKER}")]:
        with suppress(FileNotFoundError):
            markers.append(Marker(file, file.stat().st_mtime_ns))
    return sorted(markers, key=lambda marker: (marker.landed, marker.file))


def read_round(home: Home, marker: Marker) -> InboxRound:
    """Read what a marker and its folder ask for, or raise the reason to pass the round over."""
    folder = marker.file.parent
    try:
        if folder.parent == home.inbox:
            raise InputError("a round goes in inbox/VERSION/SYSTEM/.")
        version = find_version(home, folder.parent.name, with_unlabelled=True)
        outputs = str(_outputs(folder).relative_to(home.root))
        request = replace(_read_marker(marker.file), predictions=outputs)
        return InboxRound(version.name, check_name(folder.name, "system"), request)
    except (InputError, OSError) as error:
        raise InputError(f"{folder.relative_to(home.root)} was passed over: {error}") from error


def _read_marker(marker: Path) -> Request:
    """Read a marker's options. `echo ok > DONE` and `date > DONE` set none, and are no TOML."""
    if not re.search(rf"=|\b(?:{'|'.join(_MARKER_KEYS)})\b", read_text(marker)):
        return Request()
    table = read_toml(marker)
    for name in table:
        if name not in _MARKER_KEYS:
            raise InputError(f"{marker}: unknown key '{name}'. {suggest(name, _MARKER_KEYS)}")
    reading_table = {name: table.pop(name) for name in OPTION_NAMES if name in table}
    options = parse_settings(ReadingOptions, reading_table, marker, MARKER)
    return replace(parse_settings(Request, table, marker, MARKER), reading_options=options)


def _outputs(folder: Path) -> Path:
    """One predictions file, or else the folder as one `<id>.json` for each document."""
    files = [file for file in document_files(folder) if file.name != MARKER]
    if not files:
        raise InputError(f"it holds no outputs. Delete {MARKER}, write them, and make it again.")
    whole = [
        file
        for file in files
        if file.suffix.lower() in _WHOLE_FILES or file.name == "predictions.json"
    ]
    whole = [file for file in whole if file.stem == "predictions"] or whole
    if len(whole) > 1:
        raise InputError(
            f"it holds both {whole[0].name} and {whole[1].name}. Name just one `predictions`."
        )
    return whole[0] if whole else folder
