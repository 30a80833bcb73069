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
# A threshold's finished sample stands for all that passed it. A passed document that somebody
# chose to open is no random draw, so it counts through the sample like the others.
_SAMPLES = """
    SELECT threshold, count(*) AS passing,
        count(*) FILTER (route = 'sample' AND state = 'finished') AS reviewed
    FROM review_documents WHERE route <> 'review' GROUP BY threshold
"""
_FINISHED_FIELDS = f"""
    SELECT document, system, slices, changed_at, o.key, outcome, f.badge, route,
        if(route = 'sample', passing / reviewed, 1) AS weight
    FROM review_documents
    LEFT JOIN ({_SAMPLES}) USING (threshold)
    LEFT JOIN review_outcomes o USING (document)
    LEFT JOIN review_fields f USING (document, field)
    WHERE state = 'finished' AND system <> '{NO_SYSTEM}' AND route IS DISTINCT FROM 'passed'
"""
_COUNTS = {
    "predicted": "outcome <> 'added'",
    "edited": "outcome = 'edited'",
    "deleted": "outcome = 'deleted'",
    "added": "outcome = 'added'",
}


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
    passed: int = 0  # of the documents: their counts are estimated from a sample
    unmeasured: int = 0  # the system's passed documents that no finished sample stands for yet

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
    """Over finished documents and those that passed a threshold, by dimension, system and name."""
    unmeasured = dict(
        db.tuples(
            f"SELECT system, sum(passing) FROM ({_SAMPLES}) JOIN thresholds USING (threshold) "
            "WHERE reviewed = 0 GROUP BY system"
        )
    )
    counts = ", ".join(f"count(*) FILTER ({test}) AS {name}" for name, test in _COUNTS.items())
    sums = ", ".join(f"round(sum({name} * weight))::BIGINT AS {name}" for name in _COUNTS)
    return [
        CorrectionRate(dimension=dimension, unmeasured=unmeasured.get(row["system"], 0), **row)
        for dimension, (name, counted) in _DIMENSIONS.items()
        for row in db.rows(
            f"SELECT system, name, round(sum(weight))::BIGINT AS documents, {sums}, "
            "round(sum(if(route = 'sample', weight, 0)))::BIGINT AS passed "
            f"FROM (SELECT system, name, route, weight, {counts} "
            f"FROM (SELECT *, {name} AS name FROM ({_FINISHED_FIELDS}) WHERE {counted}) "
            "GROUP BY system, name, document, route, weight) "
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
