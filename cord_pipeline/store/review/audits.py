"""A person's marks on the `misread_or_invented` values of an evaluation."""

from datetime import datetime
from typing import NamedTuple

from cord_pipeline.model.breakdown import MISREAD, CategorisedValue
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.evaluations import OF_EVALUATION, key_columns, key_of
from cord_pipeline.store.tables import now


class AuditMark(NamedTuple):
    id: str
    path: str
    mark: str
    reviewer: str
    marked_at: datetime


def add_mark(
    db: Database,
    evaluation: Evaluation,
    input_path: str,
    value: CategorisedValue,
    mark: str | None,
    reviewer: str,
) -> None:
    row = {
        "sequence": db.value("SELECT coalesce(max(sequence), 0) + 1 FROM audit_marks"),
        **key_columns(evaluation),
        "input_path": input_path,
        "idx": value.id,
        "path": value.path,
        "value": value.value,
        "mark": mark,
        "reviewer": reviewer,
        "marked_at": now(),
    }
    db.insert("audit_marks", [row])


@reads
def load_marks(db: Database, evaluation: Evaluation, input_path: str) -> list[AuditMark]:
    """The last mark on each value that is still in the category, in the breakdown's order."""
    rows = db.stream(
        "SELECT idx, path, mark, reviewer, marked_at FROM audit_marks JOIN value_breakdown "
        "USING (version, system, evaluation, input_path, idx, path, value) "
        f"WHERE {OF_EVALUATION} AND input_path = ? AND category = ? "
        "QUALIFY sequence = max(sequence) OVER (PARTITION BY idx, path) AND mark IS NOT NULL "
        "ORDER BY position",
        [*key_of(evaluation), input_path, MISREAD],
    )
    return [AuditMark(*row.values()) for row in rows]
