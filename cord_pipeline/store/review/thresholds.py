"""The thresholds that users chose, and the documents that passed them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.versions import EvaluationName
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.tables import now


@dataclass(frozen=True)
class Threshold:
    """A row of the table `thresholds`."""

    number: int
    version: str
    system: str
    evaluation: int
    input_path: str
    keys: list[str]
    max_error: float
    sample_every: int
    document_score: float | None
    value_score: float | None
    scorer: Mapping[str, Any]

    @property
    def evaluation_name(self) -> str:
        return str(EvaluationName(self.system, self.evaluation))


class Passing(NamedTuple):
    """What became of the documents that passed one threshold."""

    documents: int  # the sample included
    sampled: int
    corrected_keys: list[list[str]]  # of each finished document of the sample, oldest first


_COLUMNS = [field.name for field in fields(Threshold)[1:]]


@reads
def list_thresholds(db: Database) -> list[Threshold]:
    rows = db.rows(f"SELECT threshold AS number, {', '.join(_COLUMNS)} FROM thresholds ORDER BY 1")
    return [Threshold(**row) for row in rows]


@reads
def find_threshold(db: Database, number: int) -> Threshold:
    saved = {threshold.number: threshold for threshold in list_thresholds(db)}
    if number not in saved:
        raise InputError(
            f"There is no threshold {number}. `cord-pipeline review check` lists them, and "
            "`cord-pipeline threshold … --save` makes one."
        )
    return saved[number]


def add_threshold(db: Database, threshold: Threshold) -> int:
    """Store it under the next number. The same choice made again keeps its number and sample."""
    row = {name: getattr(threshold, name) for name in _COLUMNS}
    saved = list_thresholds(db)
    for earlier in saved:
        if all(getattr(earlier, name) == value for name, value in row.items()):
            return earlier.number
    db.insert("thresholds", [{"threshold": len(saved) + 1, **row, "chosen_at": now()}])
    return len(saved) + 1


def count_passing(db: Database, threshold: int) -> int:
    query = "SELECT count(*) FROM review_documents WHERE threshold = ? AND route <> 'review'"
    return int(db.value(query, [threshold]))


def load_passing(db: Database, threshold: int) -> Passing:
    sample = db.tuples(
        "SELECT state, list(DISTINCT key) FILTER (outcome <> 'kept') FROM review_documents "
        "LEFT JOIN review_outcomes USING (document) WHERE threshold = ? AND route = 'sample' "
        "GROUP BY document, state ORDER BY document",
        [threshold],
    )
    corrected = [keys or [] for state, keys in sample if state == "finished"]
    return Passing(count_passing(db, threshold), len(sample), corrected)


def requeue_passed(db: Database, threshold: int) -> int:
    """Send what passed a threshold to review, and count it. Its route stays, for the estimates."""
    query = "UPDATE review_documents SET state = 'new' WHERE threshold = ? AND state = 'passed'"
    return int(db.value(query, [threshold]))
