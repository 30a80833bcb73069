"""How often a system was right before: in finished reviews, and on benchmarks."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from cord_pipeline.model.scores import NORMALIZED, ratio
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.review.queue import SLICE_NAMES
from cord_pipeline.store.tables import Row

# For each dimension: what a row is named by, and which fields count.
_DIMENSIONS = {
    "system": ("system", "true"),
    "key": ("key", "outcome IS NOT NULL"),
    "slice": (f"unnest({SLICE_NAMES})", "true"),
    "week": ("strftime(changed_at, '%G-W%V')", "true"),
    "badge": ("badge", "badge IS NOT NULL"),
}
_FINISHED_FIELDS = """
    SELECT document, system, slices, changed_at, o.key, outcome, f.badge
    FROM review_documents
    LEFT JOIN review_outcomes o USING (document)
    LEFT JOIN review_fields f USING (document, field)
    WHERE state = 'finished'
"""
# Versions of one benchmark share documents, so only its latest evaluation counts.
_LATEST_EVALUATIONS = """
    SELECT version, system, evaluation FROM evaluations JOIN versions USING (version)
    WHERE system = ? AND list_contains(?::VARCHAR[], version || '/' || evaluation)
    QUALIFY row_number() OVER (PARTITION BY benchmark ORDER BY number DESC, evaluation DESC) = 1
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
            JOIN ({_LATEST_EVALUATIONS}) USING (version, system, evaluation)
            WHERE protocol = '{NORMALIZED}' AND side = 'prediction'
            UNION ALL
            SELECT key, outcome = 'kept' FROM review_outcomes JOIN review_documents USING (document)
            WHERE system = ? AND outcome <> 'added'
        ) GROUP BY key ORDER BY key
        """,
        [system, _usable(db, system), system],
    )
    return {row["key"]: (row["hit"], row["n"]) for row in rows}


def benchmark_scores(db: Database, system: str) -> list[Row]:
    """Of the latest evaluation on each benchmark: the leading figure, and that of `normalized`."""
    rows = db.stream(
        f"""
        SELECT * FROM (
            SELECT *, max(value) FILTER (figure = 'f1_chance')
                OVER (PARTITION BY version, input_path, protocol) AS chance
            FROM summary JOIN ({_LATEST_EVALUATIONS}) USING (version, system, evaluation)
        )
        WHERE main
        QUALIFY protocol = '{NORMALIZED}' OR 1 =
            row_number() OVER (PARTITION BY version, input_path ORDER BY headline DESC, position)
        ORDER BY version, input_path, headline DESC, position
        """,
        [system, _usable(db, system)],
    )
    return list(rows)


def _usable(db: Database, system: str) -> list[str]:
    return [f"{e.version}/{e.number}" for e in list_evaluations(db, system=system) if e.usable]
