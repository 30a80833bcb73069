"""What reviewers did: appended acts, and the outcome of each finished document."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import groupby
from typing import Any, Literal

from cord_pipeline.store.database import Database
from cord_pipeline.store.tables import Row

Action = Literal["accept", "edit", "delete", "add", "finish", "undo"]


@dataclass(frozen=True)
class Change:
    """What an act did to one field."""

    field: int | None = None
    value: str | None = None
    place: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Act:
    """One thing that a reviewer did, and that one undo takes back."""

    revision: int
    action: Action
    changes: tuple[Change, ...]
    reviewer: str
    made_at: datetime


def append_act(db: Database, document: int, act: Act) -> None:
    shared = {name: held for name, held in asdict(act).items() if name != "changes"}
    db.insert(
        "corrections",
        (
            {"document": document, "position": position, **shared, **asdict(change)}
            for position, change in enumerate(act.changes or [Change()])
        ),
    )
    db.execute(
        "UPDATE review_documents SET state = ?, reviewer = ?, changed_at = ? WHERE document = ?",
        ["finished" if act.action == "finish" else "started", act.reviewer, act.made_at, document],
    )


def load_acts(db: Database, document: int) -> list[Act]:
    return _acts(db, "document = ?", [document])[document]


def finished_acts(db: Database) -> dict[int, list[Act]]:
    return _acts(db, "document IN (SELECT document FROM review_documents WHERE state = 'finished')")


def replace_outcomes(db: Database, document: int, outcomes: Iterable[Row]) -> None:
    db.execute("DELETE FROM review_outcomes WHERE document = ?", [document])
    db.insert("review_outcomes", ({"document": document, **row} for row in outcomes))


def _acts(db: Database, where: str, parameters: Sequence[object] = ()) -> dict[int, list[Act]]:
    rows = db.stream(
        f"SELECT * FROM corrections WHERE {where} ORDER BY document, revision, position", parameters
    )
    acts: dict[int, list[Act]] = defaultdict(list)
    for (document, revision), own in groupby(rows, lambda row: (row["document"], row["revision"])):
        first, *_ = listed = list(own)
        changes = tuple(
            Change(row["field"], row["value"], row["place"])
            for row in listed
            if row["field"] is not None
        )
        acts[document].append(
            Act(revision, first["action"], changes, first["reviewer"], first["made_at"])
        )
    return acts
