"""A person's decisions on labels that look wrong. A frozen version itself never changes."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from cord_pipeline.store.database import Database

Decision = Literal["accepted", "rejected"]


@dataclass(frozen=True)
class Mend:
    input_path: str
    idx: str
    path: str
    label: str  # as frozen; empty where the mend adds it
    decision: Decision | None  # None takes the one before back
    mended: str | None  # where accepted; empty removes the label
    reviewer: str
    decided_at: datetime


def add_mend(db: Database, version: str, mend: Mend) -> None:
    sequence = db.value("SELECT coalesce(max(sequence), 0) + 1 FROM label_mends")
    db.insert("label_mends", [{"sequence": sequence, "version": version, **asdict(mend)}])


def load_mends(db: Database, version: str) -> list[Mend]:
    """The decision that holds on each label, oldest first."""
    rows = db.stream(
        "SELECT * EXCLUDE (sequence, version) FROM label_mends WHERE version = ? "
        "QUALIFY sequence = max(sequence) OVER (PARTITION BY input_path, idx, path) "
        "AND decision IS NOT NULL ORDER BY sequence",
        [version],
    )
    return [Mend(**row) for row in rows]
