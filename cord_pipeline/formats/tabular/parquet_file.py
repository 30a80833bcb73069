"""Parquet files, alone or as the shards of a data set."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any, TypeVar

from cord_pipeline.formats.records.record import Entry, Role
from cord_pipeline.formats.tabular.typed_rows import read_typed_rows
from cord_pipeline.formats.text import unreadable
from cord_pipeline.model.errors import InputError, some_of, suggest

_BATCH_ROWS = 64  # a row may hold an image of several megabytes
_SHARD = re.compile(r"(.+?)-\d{5}-of-(\d{5})")
_USUAL_SPLITS = ("train", "validation", "valid", "val", "dev", "test")

Shard = TypeVar("Shard", bound=PurePath)


def is_shard(path: Path) -> bool:
    return bool(_SHARD.match(path.name))


def read_parquet_file(
    path: Path, role: Role, encoding: str | None, id_key: str | None = None
) -> Iterator[Entry]:
    split = _split_of(path) if is_shard(path) else None
    return read_typed_rows(_rows(path), str(path), role, path.parent, hub_split=split)


def read_shards(
    folder: Path, files: Sequence[Path], role: Role, split: str | None
) -> Iterator[Entry]:
    """Rows are numbered on through the shards, as the hub numbers them."""
    name, shards = choose_shards([file.relative_to(folder) for file in files], split, str(folder))
    rows = (row for shard in shards for row in _rows(folder / shard))
    return read_typed_rows(rows, str(folder), role, folder, hub_split=name or None)


def choose_shards(
    files: Sequence[Shard], split: str | None, origin: str
) -> tuple[str, list[Shard]]:
    """A split's name and its files, from paths such as `data/test-00000-of-00002.parquet`.

    The name is empty where the paths do not tell of splits.
    """
    by_split: dict[str, list[Shard]] = {}
    for file in sorted(files):
        by_split.setdefault(_split_of(file), []).append(file)
    if split is None and len(by_split) > 1:
        raise InputError(
            f"{origin} has the splits {some_of(sorted(filter(None, by_split)))}. "
            "Choose one with --split, or name one split's file."
        )
    name = next(iter(by_split)) if split is None or list(by_split) == [""] else split
    if name not in by_split:
        raise InputError(f"{origin} has no split '{name}'. {suggest(name, filter(None, by_split))}")
    shards = by_split[name]
    if name and len(folders := sorted({str(shard.parent) for shard in shards})) > 1:
        raise InputError(
            f"{origin} has the split '{name}' in each of {some_of(folders)}. "
            "Download it if need be, and name one of those folders."
        )
    counts = {int(shard[2]) for file in shards if (shard := _SHARD.match(file.name))}
    if counts - {len(shards)}:
        raise InputError(
            f"{origin} has {len(shards)} files for the split '{name}', whose names say "
            f"{max(counts)}. Download it again into an empty folder."
        )
    return name, shards


def _split_of(file: PurePath) -> str:
    if shard := _SHARD.match(file.name):
        return shard[1]
    words = re.split(r"[^a-z]+", file.as_posix().lower())
    return next((word for word in reversed(words) if word in _USUAL_SPLITS), "")


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    import pyarrow
    from pyarrow import parquet

    try:
        with path.open("rb") as file:
            for batch in parquet.ParquetFile(file).iter_batches(_BATCH_ROWS, use_threads=False):
                yield from batch.to_pylist(maps_as_pydicts="strict")
    except (FileNotFoundError, PermissionError) as error:
        raise unreadable(path, error) from error
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        raise InputError(
            f"{path} is damaged, or is no Parquet file. Download or write it again."
        ) from error
