"""The declared schema, and rows packed for it."""

import io
import json
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple, Self

import duckdb

if TYPE_CHECKING:
    import pyarrow as pa

Row = Mapping[str, Any]

_VIEW_OF = {"raw_predictions": "attempts"}
_MOST_BYTES_IN_MEMORY = 16_000_000
_BATCH_ROWS = 20_000
_BATCH_JSON_CHARACTERS = 4_000_000  # an answer with its words can be as large as 1,000 other rows

_as_json = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), allow_nan=False, default=dict
).encode


class Column(NamedTuple):
    name: str
    type: str
    nullable: bool
    description: str


@cache
def schema_sql() -> str:
    files = sorted(Path(__file__).with_name("schema").glob("*.sql"))
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


@cache
def _catalogue() -> dict[str, list[tuple[str, str, bool]]]:
    with duckdb.connect() as empty:
        empty.execute(schema_sql())
        listed = empty.execute(
            "SELECT table_name, list((column_name, data_type, is_nullable) ORDER BY column_index) "
            "FROM duckdb_columns() WHERE NOT internal GROUP BY table_name"
        )
        return dict(listed.fetchall())


def columns_of(table: str) -> tuple[Column, ...]:
    """List a table's columns. Each is described by the comment that ends its line in the schema."""
    table = _VIEW_OF.get(table, table)
    lines = schema_sql().partition(f"CREATE TABLE {table} (\n")[2].partition("\n);")[0].splitlines()
    comments = {line.split()[0]: line.partition(" -- ")[2] for line in lines}
    return tuple(Column(*column, comments[column[0]]) for column in _catalogue()[table])


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Rows:
    """Rows for one table, packed into compressed Arrow batches as they come.

    Scoring fills these before the database is opened, so that the lock is held only to write.
    Once many parts are added, they wait in a temporary file.
    """

    def __init__(self, table: str, rows: Iterable[Row] = ()) -> None:
        self.table = table
        self.count = 0
        self.preview: list[Row] = []
        self._types = {name: kind for name, kind, _ in _catalogue()[table]}
        self._packed: IO[bytes] = io.BytesIO()
        self._batches: list[tuple[int, int]] = []  # the rows of other parts before each, and bytes
        self._begin_batch()
        self.extend(rows)

    def extend(self, rows: Iterable[Row]) -> None:
        """Add rows by column name. An absent column is NULL."""
        for row in rows:
            if not row.keys() <= self._types.keys():
                raise KeyError(f"{self.table} has no column {sorted(row.keys() - self._types)}")
            for name, column in self._waiting.items():
                value = row.get(name)
                if self._types[name] == "JSON" and value is not None:
                    value = _as_json(value)
                    self._json_characters += len(value)
                column.append(value)
            self._count(row)

    def extend_tuples(
        self, shared: Row, names: Sequence[str], rows: Iterable[Sequence[object]]
    ) -> None:
        """Add many rows quickly. A `position` that they lack runs on; other columns are NULL."""
        import numpy as np
        import pyarrow as pa

        self.pack()
        remaining = iter(rows)
        while part := list(islice(remaining, _BATCH_ROWS)):
            columns: dict[str, Any] = {"position": np.arange(self.count, self.count + len(part))}
            columns |= zip(names, zip(*part, strict=True), strict=True)
            for column in self.schema():
                if column.name not in columns:
                    constant = pa.scalar(shared.get(column.name), column.type)
                    columns[column.name] = pa.repeat(constant, len(part))
            self._compress(columns)
            self.count += len(part)
            first = ({**shared, **dict(zip(names, row, strict=True))} for row in part[:10])
            self.preview = [*self.preview, *first][:10]
        self._begin_batch()

    def add_part(self, part: "Rows") -> None:
        """Add rows that were made apart. Their `position` goes on from these rows'."""
        self.pack()
        for before, packed in part._packed_batches():
            self._keep(self.count + before, packed)
        if self._packed.tell() > _MOST_BYTES_IN_MEMORY and isinstance(self._packed, io.BytesIO):
            in_memory, self._packed = self._packed, tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._packed.close)
            self._packed.write(in_memory.getvalue())
        self.preview = [*self.preview, *part.preview][:10]
        self.count += part.count
        self._begin_batch()

    def batches(self) -> Iterator["pa.RecordBatch"]:
        import pyarrow as pa

        for before, packed in self._packed_batches():
            batch = pa.ipc.open_stream(packed).read_next_batch()
            if before and (index := batch.schema.get_field_index("position")) >= 0:
                positions = pa.array(batch["position"].to_numpy() + before)
                batch = batch.set_column(index, "position", positions)
            yield batch

    def _keep(self, before: int, packed: bytes) -> None:
        self._packed.seek(0, io.SEEK_END)
        self._packed.write(packed)
        self._batches.append((before, len(packed)))

    def _packed_batches(self) -> Iterator[tuple[int, bytes]]:
        self.pack()._packed.seek(0)
        return ((before, self._packed.read(size)) for before, size in self._batches)

    def _count(self, row: Row) -> None:
        if len(self.preview) < 10:
            self.preview.append(row)
        self.count += 1
        if (
            self.count - self._start >= _BATCH_ROWS
            or self._json_characters > _BATCH_JSON_CHARACTERS
        ):
            self.pack()

    def _begin_batch(self) -> None:
        self._waiting: dict[str, list[Any]] = {name: [] for name in self._types}
        self._start, self._json_characters = self.count, 0

    def pack(self) -> Self:
        """Compress the rows that are still waiting."""
        if self.count > self._start:
            self._compress(self._waiting)
            self._begin_batch()
        return self

    def schema(self) -> "pa.Schema":
        import pyarrow as pa  # here, so that a command that only reads starts without it

        arrow_types = {
            "JSON": pa.string(),
            "VARCHAR": pa.string(),
            "VARCHAR[]": pa.list_(pa.string()),
            "INTEGER": pa.int32(),
            "BIGINT": pa.int64(),
            "DOUBLE": pa.float64(),
            "BOOLEAN": pa.bool_(),
            "TIMESTAMP": pa.timestamp("us"),
        }
        return pa.schema({name: arrow_types[kind] for name, kind in self._types.items()})

    def _compress(self, columns: Mapping[str, Any]) -> None:
        import pyarrow as pa

        schema, sink = self.schema(), pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        with pa.ipc.new_stream(sink, schema, options=options) as stream:
            stream.write(pa.record_batch(columns, schema))
        self._keep(0, sink.getvalue().to_pybytes())
