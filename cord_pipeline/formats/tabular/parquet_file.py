"""Parquet files, alone or as the shards of a data set."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cord_pipeline.formats.records.record import FoundDocument, Role
from cord_pipeline.formats.tabular.splits import SHARD, choose_split
from cord_pipeline.formats.tabular.typed_rows import (
    BATCH_ROWS,
    arrow_rows,
    read_typed_rows,
    were_integers,
    with_integers,
)
from cord_pipeline.formats.text import unreadable
from cord_pipeline.model.errors import FileError


def is_shard(path: Path) -> bool:
    return bool(SHARD.match(path.name))


def read_parquet_file(
    path: Path, role: Role, encoding: str | None, id_key: str | None = None
) -> Iterator[FoundDocument]:
    split = shard[1] if (shard := SHARD.match(path.name)) else None
    return read_typed_rows(parquet_rows(path), str(path), role, path.parent, hub_split=split)


def read_shards(
    folder: Path, files: Sequence[Path], role: Role, split: str | None
) -> Iterator[FoundDocument]:
    """Rows are numbered on through the shards, as the hub numbers them."""
    names = [file.relative_to(folder) for file in files]
    card = next(folder.glob("README.md"), None)
    name, shards, features = choose_split(names, card, split, str(folder))
    rows = (row for shard in shards for row in parquet_rows(folder / shard, features))
    return read_typed_rows(rows, str(folder), role, folder, hub_split=name or None)


def parquet_rows(path: Path, features: Any = None) -> Iterator[dict[str, Any]]:
    """Read a file's rows by the given `datasets` features, or else by its own."""
    from pyarrow import parquet

    try:
        with path.open("rb") as stream:
            file = parquet.ParquetFile(stream)
            schema = file.schema_arrow
            floats = [c.name for c in schema if c.type == "double" and schema.pandas_metadata]
            columns = file.read(floats, use_threads=False).to_pydict()
            codes = [name for name, cells in columns.items() if were_integers(cells)]
            has_float32 = any(column.physical_type == "FLOAT" for column in file.schema)
            if not features and (has_float32 or b"huggingface" in (schema.metadata or {})):
                from datasets import Features

                features = Features.from_arrow_schema(schema)
            for row in arrow_rows(file.iter_batches(BATCH_ROWS, use_threads=False), features):
                yield with_integers(row, codes)
    except (FileNotFoundError, PermissionError) as error:
        raise unreadable(path, error) from error
    except Exception as error:  # Arrow and datasets let out whatever a damaged file raises
        remedy = "Download or write it again."
        raise FileError(path, "is damaged, or is no Parquet file.", remedy) from error
