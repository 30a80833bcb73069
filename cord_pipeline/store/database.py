"""Short connections to the home's DuckDB file, under a lock that every process shares.

DuckDB lets one process write and nobody read meanwhile, so nothing here stays open: take a
connection, do one job and let go. Never hold one while a system runs. A block inside another
shares its connection.
"""

import errno
import json
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import duckdb
from filelock import FileLock

from cord_pipeline.model.errors import InputError
from cord_pipeline.store import migrations
from cord_pipeline.store.home import Home
from cord_pipeline.store.tables import Row, Rows, schema_sql

OUTSIDER_WAIT_SECONDS = 10.0

_SETTINGS: dict[str, Any] = {
    "storage_compatibility_version": "v1.0.0",  # so that DuckDB 1.1 and later open the file
    "autoinstall_known_extensions": False,
    "memory_limit": "700MB",  # past this, DuckDB spills to disk
    "write_buffer_row_group_count": 1,  # a large insert goes to the file as it comes
}
# The format is read again only when another process has changed the file.
_checked: dict[Path, tuple[int, ...]] = {}
_idle_engines: dict[Path, duckdb.DuckDBPyConnection] = {}  # at most one, with no file attached

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Database:
    """An open connection. Values always travel as parameters."""

    def __init__(self, home: Home, connection: duckdb.DuckDBPyConnection) -> None:
        self.home = home
        self._connection = connection

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> None:
        self._connection.execute(sql, [_naive(parameter) for parameter in parameters])

    def stream(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[dict[str, Any]]:
        """Rows by column name, with JSON parsed and times in UTC. Finish one before the next."""
        self.execute(sql, parameters)
        described = [(name, str(kind)) for name, kind, *_ in self._connection.description]
        names = [name for name, _ in described]
        decoders = [(name, _DECODERS[kind]) for name, kind in described if kind in _DECODERS]
        while fetched := self._connection.fetchmany(500):
            for values in fetched:
                row = dict(zip(names, values, strict=True))
                for name, decode in decoders:
                    if row[name] is not None:
                        row[name] = decode(row[name])
                yield row

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        return list(self.stream(sql, parameters))

    def tuples(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Return rows as DuckDB gives them, which is quicker. JSON stays text."""
        self.execute(sql, parameters)
        return self._connection.fetchall()

    def tuple_stream(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[Any]:
        self.execute(sql, parameters)
        while fetched := self._connection.fetchmany(2000):
            yield from fetched

    def value(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        """The first column of the first row, or None."""
        found = self.rows(sql, parameters)
        return next(iter(found[0].values())) if found else None

    def insert(self, table: str, rows: Iterable[Row] | Rows) -> None:
        """By column name and with the declared types. An absent column is NULL."""
        import pyarrow as pa

        packed = (rows if isinstance(rows, Rows) else Rows(table, rows)).pack()
        if packed.count:
            # One stream, since DuckDB keeps whatever was registered until the transaction ends.
            stream = pa.RecordBatchReader.from_batches(packed.schema(), packed.batches())
            self._connection.register("batches", stream)
            self._connection.execute(f"INSERT INTO {table} BY NAME FROM batches")


class _OpenBlocks(threading.local):
    def __init__(self) -> None:
        self.databases: dict[Home, Database] = {}


_open = _OpenBlocks()


@contextmanager
def reading(home: Home) -> Iterator[Database]:
    """A consistent view. A home that does not exist yet reads as empty, and is not created."""
    if home in _open.databases:
        yield _open.databases[home]
    elif not home.database.exists():
        with duckdb.connect(config=_SETTINGS) as empty:
            empty.execute(schema_sql())
            yield Database(home, empty)
    else:
        with _locked(home, needed=False), _explained(home):
            _bring_up_to_date(home)
            with _shared(home, read_only=True) as db:
                yield db


@contextmanager
def writing(home: Home) -> Iterator[Database]:
    """One transaction: all of it is stored, or none."""
    if home in _open.databases:
        raise RuntimeError("A write inside another block would wait for that block's lock.")
    with _locked(home, needed=True), _explained(home):
        if not home.database.exists():
            _create(home)
        _bring_up_to_date(home)
        with _shared(home, read_only=False) as db:
            db.execute("BEGIN")
            yield db
            db.execute("COMMIT")
        _checked[home.database] = _state(home)


def check_format(home: Home) -> None:
    """Refuse a home of a newer format, before anything is put into it. Migrate an older one."""
    with reading(home):
        pass


def reads(
    query: Callable[Concatenate[Database, Parameters], Result],
) -> Callable[Concatenate[Home | Database, Parameters], Result]:
    """Let a query take a home in place of a connection: it then opens one for that call."""

    @wraps(query)
    def run(
        place: Home | Database, /, *args: Parameters.args, **kwargs: Parameters.kwargs
    ) -> Result:
        if isinstance(place, Database):
            return query(place, *args, **kwargs)
        with reading(place) as db:
            return query(db, *args, **kwargs)

    return run


@contextmanager
def _shared(home: Home, *, read_only: bool) -> Iterator[Database]:
    with _connect(home.database, read_only=read_only) as connection:
        _open.databases[home] = Database(home, connection)
        try:
            yield _open.databases[home]
        finally:
            del _open.databases[home]


@contextmanager
def _locked(home: Home, *, needed: bool) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            home.locks.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(home.locks / "database").acquire(poll_interval=0.005))
        except OSError as error:
            # Nobody writes to a read-only home, so it can be read without the lock.
            if needed or error.errno not in (errno.EROFS, errno.EACCES, errno.EPERM):
                raise
        yield


@contextmanager
def _connect(file: Path, *, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    """Attach the file to an engine that is kept, since starting one takes four times as long."""
    engine = _idle_engines.pop(file, None) or duckdb.connect(
        config=_SETTINGS | {"temp_directory": f"{file}.tmp"}
    )
    try:
        _attach(engine, file, read_only=read_only)
        with engine.cursor() as connection:
            connection.execute("USE home")
            yield connection
    except BaseException:
        engine.close()  # which rolls back, and lets go of the file
        raise
    try:
        engine.execute("DETACH home")
    except duckdb.Error:
        engine.close()  # no room to fold the log into the file; what was committed is in the log
    else:
        _idle_engines.clear()
        _idle_engines[file] = engine


def _attach(engine: duckdb.DuckDBPyConnection, file: Path, *, read_only: bool) -> None:
    deadline = time.monotonic() + OUTSIDER_WAIT_SECONDS
    quoted = str(file.absolute()).replace("'", "''")  # ATTACH takes no parameters
    while True:
        try:
            engine.execute(f"ATTACH '{quoted}' AS home (TYPE duckdb, READ_ONLY {read_only})")
            return
        except duckdb.IOException as error:
            if "Could not set lock" not in str(error):
                raise
            if time.monotonic() > deadline:
                raise InputError(
                    f"Another program has {file} open. Close that DuckDB shell or notebook "
                    "connection, and run the command again; nothing was lost."
                ) from error
            time.sleep(0.1)


@contextmanager
def _explained(home: Home) -> Iterator[None]:
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise InputError(
            f"DuckDB ran out of memory on {home.database} ({str(error).splitlines()[0]}). The "
            "file is sound, and nothing stored was lost. Leave out what the answers do not need, "
            "such as their words, or split the benchmark."
        ) from error
    except (duckdb.OperationalError, duckdb.FatalException, duckdb.PermissionException) as error:
        cause = str(error).splitlines()[0]
        remedy = (
            "Free some space and run the command again; nothing stored was lost."
            if "No space left" in cause or "File too large" in cause
            else "Check that the folder can be written to, or restore the file from a copy."
        )
        raise InputError(f"{home.database} cannot be used ({cause}). {remedy}") from error


def _create(home: Home) -> None:
    """Beside its place first, so that a kill cannot leave a file with half a schema."""
    draft = home.root / "draft.duckdb"
    for leftover in home.root.glob("draft.duckdb*"):
        leftover.unlink()
    with _connect(draft, read_only=False) as connection:
        connection.execute(f"BEGIN; {schema_sql()}")
        connection.execute("INSERT INTO home_format VALUES (?)", [migrations.current_format()])
        connection.execute("COMMIT; CHECKPOINT")
    draft.replace(home.database)


def _bring_up_to_date(home: Home) -> None:
    """The format is read without write access, so that a newer home is refused untouched."""
    current = migrations.current_format()
    if _checked.get(home.database) == _state(home):
        return
    with _connect(home.database, read_only=True) as connection:
        try:
            stored = Database(home, connection).value("SELECT max(format) FROM home_format")
        except duckdb.CatalogException as error:
            raise InputError(
                f"{home.database} was not made by cord-pipeline. Choose another --home."
            ) from error
    if stored > current:
        raise InputError(
            f"{home.root} is in format {stored}, and this release reads up to format {current}. "
            "Upgrade cord-pipeline; the home was not changed."
        )
    if stored < current:
        _migrate(home, stored)
    _checked[home.database] = _state(home)


def _state(home: Home) -> tuple[int, ...]:
    status = home.database.stat()
    return (status.st_ino, status.st_mtime_ns, migrations.current_format())


def _migrate(home: Home, stored: int) -> None:
    # Imported here, as they are built on this module.
    from cord_pipeline.store.lineage.labels import upgrade_flattened_labels
    from cord_pipeline.store.provenance_upgrade import upgrade_provenance
    from cord_pipeline.store.rescoring import rescore_home

    with _connect(home.database, read_only=False) as connection:
        connection.execute("CHECKPOINT")  # so that the copy holds what the write-ahead log does
    shutil.copyfile(home.database, home.root / f"cord.format-{stored}.duckdb")
    with _connect(home.database, read_only=False) as connection:
        connection.begin()
        for step in migrations.steps_from(stored):
            connection.execute(step)
        upgrade_provenance(Database(home, connection))
        upgrade_flattened_labels(Database(home, connection))
        rescore_home(Database(home, connection))
        connection.execute("UPDATE home_format SET format = ?", [migrations.current_format()])
        connection.commit()


def _naive(parameter: object) -> object:
    if isinstance(parameter, datetime):
        return parameter.astimezone(UTC).replace(tzinfo=None)
    return parameter


_DECODERS: dict[str, Any] = {
    "JSON": json.loads,
    "TIMESTAMP": lambda moment: moment.replace(tzinfo=UTC),
}
