"""What reviewers did: appended corrections, and the outcome of each finished document."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import groupby
from typing import Any, Literal

from cord_pipeline.store.database import Database
from cord_pipeline.store.tables import Row

Action = Literal["accept", "edit", "delete", "add", "finish", "reopen", "undo"]


@dataclass(frozen=True)
class FieldChange:
    """What a correction did to one field."""

    field: int | None = None
    value: str | None = None
    place: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Correction:
    """One step of a reviewer, which one undo takes back."""

    revision: int
    action: Action
    changes: tuple[FieldChange, ...]
    reviewer: str
    made_at: datetime
    change_id: str | None = None  # None in format 1
    undoes: int | None = None  # a revision; an undo of format 1 means the last step that stood

    @property
    def id(self) -> str:
        return self.change_id or f"revision-{self.revision}"


def append_correction(db: Database, document: int, correction: Correction) -> None:
    shared = {name: value for name, value in asdict(correction).items() if name != "changes"}
    db.insert(
        "corrections",
        (
            {"document": document, "position": position, **shared, **asdict(change)}
            for position, change in enumerate(correction.changes or [FieldChange()])
        ),
    )


def set_state(db: Database, document: int, state: str, by: Correction) -> None:
    db.execute(
        "UPDATE review_documents SET state = ?, reviewer = ?, changed_at = ? WHERE document = ?",
        [state, by.reviewer, by.made_at, document],
    )


def load_corrections(db: Database, document: int) -> list[Correction]:
    return _corrections(db, "document = ?", [document])[document]


def finished_corrections(db: Database) -> dict[int, list[Correction]]:
    finished = "SELECT document FROM review_documents WHERE state = 'finished'"
    return _corrections(db, f"document IN ({finished})")


def replace_outcomes(db: Database, document: int, outcomes: Iterable[Row]) -> None:
    db.execute("DELETE FROM review_outcomes WHERE document = ?", [document])
    db.insert("review_outcomes", ({"document": document, **row} for row in outcomes))


def _corrections(
    db: Database, where: str, parameters: Sequence[object] = ()
) -> dict[int, list[Correction]]:
    rows = db.stream(
        f"SELECT * FROM corrections WHERE {where} ORDER BY document, revision, position", parameters
    )
    corrections: dict[int, list[Correction]] = defaultdict(list)
    for (document, revision), step in groupby(rows, lambda row: (row["document"], row["revision"])):
        first, *_ = listed = list(step)
        changes = tuple(
            FieldChange(row["field"], row["value"], row["place"])
            for row in listed
            if row["field"] is not None
        )
        rest = (first[name] for name in ("reviewer", "made_at", "change_id", "undoes"))
        corrections[document].append(Correction(revision, first["action"], changes, *rest))
    return corrections
