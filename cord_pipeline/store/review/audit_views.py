"""What the audit pages read: one document at a time, and counts for all of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from cord_pipeline.model.breakdown import MISREAD
from cord_pipeline.model.tree import Tree, listed_tree, typed_tree
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.evaluations import OF_EVALUATION, key_of

_OF_PATH = f"{OF_EVALUATION} AND input_path = ?"


class PlacedDocument(NamedTuple):
    position: int  # in its version, from 0
    input_path: str
    id: str
    labels: Tree
    slices: Mapping[str, str]
    note: str
    file: Path | None


class ScoredDocument(NamedTuple):
    position: int
    id: str
    status: str
    score: float | None
    missed: int | None  # label values that were not recovered
    unsupported: int | None  # predicted values that the labels lack


class Reading(NamedTuple):
    """What a system has in a label's place."""

    id: str
    path: str
    key: str
    text: str
    matched: bool


@reads
def document_at(db: Database, version: str, position: int) -> PlacedDocument | None:
    return _find_document(db, "version = ? AND position = ?", [version, position])


def document_named(db: Database, version: str, input_path: str, name: str) -> PlacedDocument | None:
    return _find_document(
        db, "version = ? AND input_path = ? AND idx = ?", [version, input_path, name]
    )


@reads
def document_positions(db: Database, version: str, input_path: str) -> dict[str, int]:
    sql = "SELECT idx, position FROM documents WHERE version = ? AND input_path = ?"
    return dict(db.tuples(sql, [version, input_path]))


def _find_document(db: Database, condition: str, values: list[object]) -> PlacedDocument | None:
    for row in db.rows(f"SELECT * FROM documents WHERE {condition}", values):
        file = row["stored_as"] and db.home.documents / row["stored_as"]
        labels = typed_tree(listed_tree(row["labels"]), row["tree_types"])
        return PlacedDocument(
            row["position"], row["input_path"], row["idx"], labels, row["slices"], row["note"], file
        )
    return None


@reads
def scored_documents(
    db: Database, evaluation: Evaluation, input_path: str, protocol: str
) -> list[ScoredDocument]:
    rows = db.stream(
        "SELECT position, idx, status, score, gt_n - hit, our_n - supported FROM doc_scores "
        "JOIN raw_predictions USING (version, system, evaluation, input_path, idx) "
        f"JOIN documents USING (version, input_path, idx) WHERE {_OF_PATH} AND protocol = ? "
        "ORDER BY position",
        [*key_of(evaluation), input_path, protocol],
    )
    return [ScoredDocument(*row.values()) for row in rows]


@reads
def misread_counts(db: Database, evaluation: Evaluation, input_path: str) -> dict[str, int]:
    """By id, for the documents that have any."""
    rows = db.stream(
        f"SELECT idx, count(*) AS n FROM value_breakdown WHERE {_OF_PATH} AND category = ? "
        "GROUP BY idx",
        [*key_of(evaluation), input_path, MISREAD],
    )
    return {row["idx"]: row["n"] for row in rows}


def label_readings(
    db: Database, evaluation: Evaluation, input_path: str, protocol: str, document: str | None
) -> list[Reading]:
    """Each label that the protocol set against a predicted value of the same key."""
    rows = db.stream(
        f"WITH own AS (FROM judgements WHERE {_OF_PATH} AND protocol = ? "
        "AND idx = coalesce(?, idx)) "
        "SELECT l.idx, l.path, l.key, p.value, l.matched FROM own l JOIN own p "
        "ON (l.idx, l.other_path, l.key) = (p.idx, p.path, p.key) "
        "WHERE l.side = 'label' AND p.side = 'prediction' ORDER BY l.position",
        [*key_of(evaluation), input_path, protocol, document],
    )
    return [Reading(*row.values()) for row in rows]
