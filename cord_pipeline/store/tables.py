"""The declared schema, and rows packed for it."""

import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

Row = Mapping[str, Any]

_TABLE = re.compile(r"^CREATE TABLE (\w+) \($(.*?)^\);", re.MULTILINE | re.DOTALL)
_COLUMN = re.compile(r"^ +([a-z_][a-z_0-9]*) ([A-Z]+(?:\[\])?)(.*?)(?: -- (.*))?$", re.MULTILINE)
_VIEW_OF = {"raw_predictions": "attempts"}
_BATCH_ROWS = 10_000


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
def columns_of(table: str) -> tuple[Column, ...]:
    body = dict(_TABLE.findall(schema_sql()))[_VIEW_OF.get(table, table)]
    return tuple(
        Column(name, kind, "NOT NULL" not in rest and "PRIMARY" not in rest, description)
        for name, kind, rest, description in _COLUMN.findall(body)
    )


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Rows:
    """Rows for one table, packed small as they come.

    Scoring fills these before the database is opened, so that the lock is held only to write,
    and millions of judgements fit in memory.
    """

    def __init__(self, table: str, rows: Iterable[Row] = ()) -> None:
        self.table = table
        self.count = 0
        self.preview: list[Row] = []
        self._names = {column.name for column in columns_of(table)}
        self._packed: list[bytes] = []
        self._waiting: list[Row] = []
        self.extend(rows)

    def extend(self, rows: Iterable[Row]) -> None:
        remaining = iter(rows)
        while more := list(islice(remaining, _BATCH_ROWS)):
            if unknown := more[0].keys() - self._names:
                raise KeyError(f"{self.table} has no column {sorted(unknown)}")
            self.count += len(more)
            self.preview += more[: 10 - len(self.preview)]
            self._waiting += more
            if len(self._waiting) >= _BATCH_ROWS:
                self._packed.append(zlib.compress(_as_json(self._waiting).encode(), 1))
                self._waiting = []

    def batches(self) -> Iterator[str]:
        """JSON arrays of objects."""
        for packed in self._packed:
            yield zlib.decompress(packed).decode()
        if self._waiting:
            yield _as_json(self._waiting)


def _as_json(rows: list[Row]) -> str:
    return json.dumps(rows, separators=(",", ":"), allow_nan=False, default=_plain)


def _plain(held: object) -> object:
    if isinstance(held, datetime):
        return held.astimezone(UTC).replace(tzinfo=None).isoformat()
    if isinstance(held, Mapping):
        return dict(held)
    raise TypeError(f"{held!r} cannot be stored")
