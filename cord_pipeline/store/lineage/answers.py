"""What was asked and answered in an evaluation, and the verdicts that followed."""

from collections.abc import Sequence
from typing import Any

from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import STATUSES, Prediction
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.evaluations import (
    OF_EVALUATION,
    key_columns,
    key_of,
    list_evaluations,
    load_answers,
)
from cord_pipeline.store.replacement import Replacement
from cord_pipeline.store.tables import Row, Rows

_LISTED = ("input_path", "split", "note", "slices", "source_hash")


def list_sample(version: str, documents: Sequence[Document]) -> Replacement:
    """Make a row for each document, without its labels."""
    rows = (
        {"version": version, "idx": document.id, "position": position}
        | {name: getattr(document, name) for name in _LISTED}
        for position, document in enumerate(documents)
    )
    return Replacement({"version": version}, (Rows("sample_list", rows),))


@reads
def load_sample(db: Database, version: str) -> list[Document]:
    rows = db.stream(
        f"SELECT idx AS id, {', '.join(_LISTED)}, started_from FROM sample_list "
        "LEFT JOIN (SELECT version, input_path, idx, started_from FROM documents) "
        "USING (version, input_path, idx) WHERE version = ? ORDER BY position",
        [version],
    )
    return [
        Document(labels={}, started_from=tuple(row.pop("started_from") or ()), **row)
        for row in rows
    ]


def make_current(evaluation: Evaluation) -> Replacement:
    """Name the evaluation that the assets after `raw_predictions` work on."""
    scope = {"version": evaluation.version, "system": evaluation.system}
    return Replacement(scope, (Rows("current_evaluations", [key_columns(evaluation)]),))


@reads
def current_evaluation(db: Database, version: str, system: str) -> Evaluation | None:
    """Return the one made current, or if none is in use, the latest that has all its answers."""
    number = db.value(
        "SELECT evaluation FROM current_evaluations WHERE version = ? AND system = ?",
        [version, system],
    )
    evaluations = list_evaluations(db, version, system)
    named = [evaluation for evaluation in evaluations if evaluation.number == number]
    answered = [evaluation for evaluation in evaluations if evaluation.answered_at]
    return next(reversed(named or answered), None)


@reads
def answers_to(
    db: Database, evaluation: Evaluation, documents: Sequence[Document]
) -> list[Prediction]:
    """Return the last attempt at each of some documents of one input path."""
    answers = load_answers(db, evaluation, documents[0].input_path, *(d.id for d in documents))
    return [answers[document.key] for document in documents]


@reads
def answers_at_a_glance(db: Database, evaluation: Evaluation) -> tuple[dict[str, int], list[Row]]:
    """Count the answers by status, and list ten of them, failures first."""
    source, key = f"FROM raw_predictions WHERE {OF_EVALUATION}", key_of(evaluation)
    counts = dict(db.tuples(f"SELECT status, count(*) {source} GROUP BY status", key))
    first = db.rows(
        f"SELECT idx, status, sec, err {source} ORDER BY err IS NULL, attempt LIMIT 10", key
    )
    return {status: counts.get(status, 0) for status in STATUSES}, list(first)


@reads
def load_reports(db: Database, evaluation: Evaluation) -> list[dict[str, Any]]:
    """List what `compare --json` gives for each baseline, the previous evaluation's first."""
    rows = db.rows(
        f"SELECT report FROM comparison WHERE {OF_EVALUATION} ORDER BY input_path, relation DESC",
        key_of(evaluation),
    )
    return [row["report"] for row in rows]
