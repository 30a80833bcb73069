"""The documents in the review queue: those from production, and those to be labelled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from cord_pipeline.model.predictions import Prediction, restore_answer
from cord_pipeline.model.schema import Schema
from cord_pipeline.store.database import Database
from cord_pipeline.store.tables import Row

NO_SYSTEM = "(none)"
"""The system of a document that was queued without one. No system can have this name."""

STATES = {
    "open": ["new", "started"],
    "new": ["new"],
    "started": ["started"],
    "finished": ["finished"],
    "passed": ["passed"],
    "all": ["new", "started", "finished", "passed"],
}

SLICE_NAMES = (
    "list_transform(map_entries(slices::MAP(VARCHAR, VARCHAR)), "
    "lambda entry: entry.key || '=' || entry.value)"
)
"""A document's slices as a list of `name=value`."""

_schema = lru_cache(maxsize=64)(Schema)  # so that documents share one parsed copy

_IS_OPEN = "state IN ('new', 'started')"
# A threshold's sample comes first and in the order of arrival, so that any part of it is fair.
_PRIORITY = "if(route = 'sample', -1 / document, score)"
_ORDER = f"{_PRIORITY}, errors DESC, warnings DESC, document"
_LISTED = (
    "document, system, idx, pages, slices, status, score, badge, reason, fields, errors, "
    "warnings, state, reviewer, changed_at, second_system, route"
)


class DisputedField(NamedTuple):
    """A field that the second system reads otherwise."""

    number: int  # past the first answer's numbers, where only the second has a value
    parents: tuple[tuple[str, int], ...]
    name: str
    text: str | None  # the second's
    is_number: bool


@dataclass(frozen=True)
class Answers:
    """What a document is queued with."""

    system: str
    prediction: Prediction
    schema: Schema | None = None
    second_system: str | None = None
    second: Prediction | None = None


@dataclass(frozen=True)
class QueuedDocument:
    number: int
    system: str
    id: str
    file: Path  # the copy in the home
    file_name: str
    source_hash: str
    pages: int
    slices: Mapping[str, str]
    prediction: Prediction
    rule_set: str
    state: str
    reviewer: str | None
    changed_at: datetime | None
    schema: Schema | None
    second_system: str | None
    second: Prediction | None
    disputes: Sequence[DisputedField]
    threshold: int | None = None
    route: str | None = None
    omissions: Sequence[str] = ()

    @property
    def systems(self) -> list[str]:
        return [name for name in (self.system, self.second_system) if name and name != NO_SYSTEM]


@dataclass(frozen=True)
class QueueFilter:
    system: str = ""
    slice: str = ""  # `name=value`
    state: str = "open"  # a key of `STATES`
    labelling: bool = False  # the documents with a schema, and not those without


class Known(NamedTuple):
    """Enough of a queued document to tell that it is being added again."""

    number: int
    id: str
    file_name: str
    source_hash: str
    slices: Mapping[str, str]
    untouched: Answers | None  # what it was queued with, unless somebody has worked on it


def known_documents(
    db: Database, system: str, hashes: Sequence[str], *, labelling: bool
) -> list[Known]:
    """List the system's documents with these hashes. One that is labelled counts for any system."""
    rows = db.stream(
        "SELECT * FROM review_documents WHERE source_hash IN (SELECT unnest(?::VARCHAR[])) "
        "AND (system = ? OR (? AND schema IS NOT NULL))",
        [list(hashes), system, labelling],
    )
    known = []
    documents = (_document(db, row) for row in rows)
    for found in sorted(documents, key=lambda found: (found.system == system, found.number)):
        answers = Answers(
            found.system, found.prediction, found.schema, found.second_system, found.second
        )
        untouched = answers if found.state == "new" else None
        names = (found.id, found.file_name, found.source_hash)
        known.append(Known(found.number, *names, found.slices, untouched))
    return known


def last_number(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(document), 0) FROM review_documents"))


def add_documents(db: Database, documents: Sequence[Row], fields: Sequence[Row]) -> None:
    """Store the rows. A number in use must be an untouched document's, which is replaced."""
    numbers = [row["document"] for row in documents]
    for table in ("review_documents", "review_fields"):
        db.execute(f"DELETE FROM {table} WHERE list_contains(?, document)", [numbers])
    db.insert("review_documents", documents)
    db.insert("review_fields", fields)


def find_document(db: Database, number: int) -> QueuedDocument | None:
    rows = db.rows("SELECT * FROM review_documents WHERE document = ?", [number])
    return _document(db, rows[0]) if rows else None


def load_finished(db: Database, system: str | None = None) -> list[QueuedDocument]:
    """In the order in which they were queued."""
    return _load_in_state(db, "finished", system)


def load_passed(db: Database, system: str | None = None) -> list[QueuedDocument]:
    """List the documents that passed a threshold and that nobody has touched."""
    return _load_in_state(db, "passed", system)


def _load_in_state(db: Database, state: str, system: str | None) -> list[QueuedDocument]:
    rows = db.stream(
        "SELECT * FROM review_documents WHERE state = ? AND system = coalesce(?, system)",
        [state, system],
    )
    return sorted((_document(db, row) for row in rows), key=lambda document: document.number)


def load_bases(db: Database, number: int) -> list[tuple[str, float, str | None]]:
    """What each predicted field's score started from, in the answer's order."""
    rows = db.stream(
        "SELECT basis, base, base_reason FROM review_fields WHERE document = ? ORDER BY field",
        [number],
    )
    return [(row["basis"], row["base"], row["base_reason"]) for row in rows]


def list_queue(db: Database, chosen: QueueFilter, limit: int, offset: int = 0) -> list[Row]:
    """Lowest score first."""
    where, parameters = _where(chosen)
    return list(
        db.stream(
            f"SELECT {_LISTED} FROM review_documents WHERE {where} AND list_contains(?, state) "
            f"ORDER BY {_ORDER} LIMIT ? OFFSET ?",
            [*parameters, STATES[chosen.state], limit, offset],
        )
    )


def open_numbers(db: Database, chosen: QueueFilter, after: int | None, limit: int) -> list[int]:
    """The unfinished documents that follow one in the queue, going round at its end."""
    where, parameters = _where(chosen)
    place = f"({_PRIORITY}, -errors, -warnings, document)"
    rows = db.stream(
        f"SELECT document FROM review_documents WHERE {where} AND {_IS_OPEN} "
        f"AND document IS DISTINCT FROM ? ORDER BY coalesce({place} < "
        f"(SELECT {place} FROM review_documents WHERE document = ?), false), {_ORDER} LIMIT ?",
        [*parameters, after, after, limit],
    )
    return [row["document"] for row in rows]


def count_states(db: Database, chosen: QueueFilter) -> dict[str, int]:
    """For each key of `STATES`, under the filter's system and slice."""
    where, parameters = _where(chosen)
    rows = db.stream(
        f"SELECT state, count(*) AS n FROM review_documents WHERE {where} GROUP BY state",
        parameters,
    )
    counted = {row["state"]: row["n"] for row in rows}
    return {
        name: sum(counted.get(status, 0) for status in statuses)
        for name, statuses in STATES.items()
    }


def count_unfinished(db: Database, system: str | None = None) -> int:
    query = f"SELECT count(*) FROM review_documents WHERE {_IS_OPEN} AND system = "
    return int(db.value(query + "coalesce(?, system)", [system]))


def queued_systems(db: Database, labelling: bool | None = None) -> list[str]:
    rows = db.stream(
        "SELECT DISTINCT system FROM review_documents "
        "WHERE coalesce(? = (schema IS NOT NULL), true) ORDER BY system",
        [labelling],
    )
    return [row["system"] for row in rows]


def queued_slices(db: Database, limit: int) -> list[str]:
    """The commonest, sorted by name."""
    rows = db.stream(
        f"SELECT name FROM (SELECT unnest({SLICE_NAMES}) AS name, n FROM "
        "(SELECT slices, count(*) AS n FROM review_documents GROUP BY slices)) "
        "GROUP BY name ORDER BY sum(n) DESC, name LIMIT ?",
        [limit],
    )
    return sorted(row["name"] for row in rows)


def recent_keys(db: Database, system: str) -> list[str]:
    """The keys in a system's latest documents, commonest first."""
    rows = db.stream(
        "SELECT key FROM review_fields WHERE document IN (SELECT document FROM review_documents "
        "WHERE system = ? AND fields > 0 ORDER BY document DESC LIMIT 100) "
        "GROUP BY key ORDER BY count(*) DESC, key LIMIT 200",
        [system],
    )
    return [row["key"] for row in rows]


def _where(chosen: QueueFilter) -> tuple[str, list[object]]:
    tests = {"system = ?": chosen.system, f"list_contains({SLICE_NAMES}, ?)": chosen.slice}
    given = {test: wanted for test, wanted in tests.items() if wanted}
    purpose = "schema IS NOT NULL" if chosen.labelling else "schema IS NULL"
    return " AND ".join([purpose, *given]), list(given.values())


def _document(db: Database, row: dict[str, Any]) -> QueuedDocument:
    return QueuedDocument(
        number=row["document"],
        system=row["system"],
        id=row["idx"],
        file=db.home.review_documents / row["stored_as"],
        file_name=row["file_name"],
        source_hash=row["source_hash"],
        pages=row["pages"],
        slices=row["slices"],
        prediction=restore_answer(row["answer"]),
        rule_set=row["rule_set"],
        state=row["state"],
        reviewer=row["reviewer"],
        changed_at=row["changed_at"],
        schema=row["schema"] and _schema(row["schema"]),
        second_system=row["second_system"],
        second=row["second_answer"] and restore_answer(row["second_answer"]),
        disputes=[
            DisputedField(**{**dispute, "parents": tuple(map(tuple, dispute["parents"]))})
            for dispute in row["disputes"] or ()
        ],
        threshold=row["threshold"],
        route=row["route"],
        omissions=row["omissions"] or (),
    )
