"""How often a system was right before: in finished reviews, and on benchmarks."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from cord_pipeline.model.scores import NORMALIZED, ratio
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.review.queue import NO_SYSTEM, SLICE_NAMES
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.tables import Row
from cord_pipeline.store.versions import list_versions

# For each dimension: what a row is named by, and which fields count.
_DIMENSIONS = {
    "system": ("system", "true"),
    "key": ("key", "outcome IS NOT NULL"),
    "slice": (f"unnest({SLICE_NAMES})", "true"),
    "week": ("strftime(changed_at, '%G-W%V')", "true"),
    "badge": ("badge", "badge IS NOT NULL"),
}
_FINISHED_FIELDS = f"""
    SELECT document, system, slices, changed_at, o.key, outcome, f.badge
    FROM review_documents
    LEFT JOIN review_outcomes o USING (document)
    LEFT JOIN review_fields f USING (document, field)
    WHERE state = 'finished' AND system <> '{NO_SYSTEM}'
"""


@dataclass(frozen=True)
class CorrectionRate:
    """A row of the table `correction_rate`."""

    system: str
    dimension: str  # system, key, slice, week or badge
    name: str
    documents: int
    predicted: int
    edited: int
    deleted: int
    added: int

    @property
    def corrected(self) -> int:
        return self.edited + self.deleted + self.added

    @property
    def fields(self) -> int:
        return self.predicted + self.added

    @property
    def rate(self) -> float | None:
        return ratio(self.corrected, self.fields)

    def row(self) -> Row:
        return {**asdict(self), "rate": self.rate}


@reads
def count_corrections(db: Database) -> list[CorrectionRate]:
    """Over finished documents, by dimension, system and name."""
    return [
        CorrectionRate(dimension=dimension, **row)
        for dimension, (name, counted) in _DIMENSIONS.items()
        for row in db.rows(
            "SELECT system, name, count(DISTINCT document) AS documents, "
            "count(*) FILTER (outcome <> 'added') AS predicted, "
            "count(*) FILTER (outcome = 'edited') AS edited, "
            "count(*) FILTER (outcome = 'deleted') AS deleted, "
            "count(*) FILTER (outcome = 'added') AS added "
            f"FROM (SELECT *, {name} AS name FROM ({_FINISHED_FIELDS}) WHERE {counted}) "
            "GROUP BY system, name ORDER BY system, name"
        )
    ]


def replace_correction_rates(db: Database, rates: Iterable[CorrectionRate]) -> None:
    db.execute("DELETE FROM correction_rate")
    db.insert("correction_rate", (rate.row() for rate in rates))


def past_accuracy(db: Database, system: str) -> dict[str, tuple[int, int]]:
    """For each key: how many of the system's values were right, and how many there were."""
    rows = db.stream(
        f"""
        SELECT key, count(*) FILTER (matched) AS hit, count(*) AS n FROM (
            SELECT key, matched FROM judgements
            WHERE system = ? AND list_contains(?::VARCHAR[], version || '/' || evaluation)
                AND protocol = '{NORMALIZED}' AND side = 'prediction'
            UNION ALL
            SELECT key, outcome = 'kept' FROM review_outcomes JOIN review_documents USING (document)
            WHERE system = ? AND outcome <> 'added'
        ) GROUP BY key ORDER BY key
        """,
        [
            system,
            [f"{s.version.name}/{s.evaluation.number}" for s in benchmarked(db, system)],
            system,
        ],
    )
    return {row["key"]: (row["hit"], row["n"]) for row in rows}


@reads
def benchmarked(db: Database, system: str) -> list[StoredEvaluation]:
    """List the system's latest evaluation on each benchmark, since versions share documents."""
    usable = {e.version: e for e in list_evaluations(db, system=system) if e.usable}
    latest = {v.benchmark: v for v in list_versions(db) if v.name in usable}
    return [
        stored
        for version in latest.values()
        for stored in StoredEvaluation.on_each_path(db.home, version, usable[version.name])
    ]
