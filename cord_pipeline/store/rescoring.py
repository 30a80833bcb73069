"""Judged documents as rows, and stored evaluations brought up to the current protocols."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from cord_pipeline.model.scores import DocumentScore, Judgement, current_protocol
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.scoring.engine import score_documents
from cord_pipeline.scoring.protocols.protocol import Judged
from cord_pipeline.scoring.protocols.registry import PROTOCOLS, find_protocol
from cord_pipeline.scoring.totals import summarise
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import (
    OF_EVALUATION,
    key_columns,
    key_of,
    list_evaluations,
    load_answers,
)
from cord_pipeline.store.scores import JUDGEMENT_COLUMNS, load_summary, summary_rows
from cord_pipeline.store.tables import Row, Rows
from cord_pipeline.store.versions import list_versions, load_documents

_SCORE_COLUMNS = (
    "idx", *DocumentScore._fields[1:], "score", "recall", "precision", "f1", "signature",
)  # fmt: skip


def rescore_home(db: Database) -> None:
    """Gives every scored evaluation the current protocols. A migration ends with this."""
    for version in list_versions(db, with_withdrawn=True):
        for evaluation in list_evaluations(db, version.name, with_withdrawn=True):
            if evaluation.complete:
                add_current_scores(db, version, evaluation)


def add_current_scores(db: Database, version: Version, evaluation: Evaluation) -> None:
    """Scores the stored answers under the successors of their protocols. Old scores stay."""
    of_path = f"{OF_EVALUATION} AND input_path = ?"
    order = [protocol.id for protocol in PROTOCOLS]
    for input_path in evaluation.input_paths:
        where = [*key_of(evaluation), input_path]
        rows = db.rows(f"SELECT DISTINCT protocol FROM summary WHERE {of_path}", where)
        stored = {row["protocol"] for row in rows}
        if not (lacking := set(map(current_protocol, stored)) - stored):
            continue
        documents = load_documents(db, version.name, input_path)
        answers = load_answers(db, evaluation, input_path)
        if any(document.key not in answers for document in documents):
            continue  # rows were deleted by hand, which must not lock the home
        predictions = [answers[document.key] for document in documents]
        place = {**key_columns(evaluation), "input_path": input_path}
        judged = list(score_documents(documents, predictions, version.scoring, lacking))
        scores, judgements = score_rows(version, place, judged)
        counts = [score for score, _ in judged]
        added = summarise(documents, predictions, counts, version.scoring)
        old = load_summary(db, version, evaluation, input_path)
        totals = sorted(old.totals + added.totals, key=lambda total: order.index(total.protocol))
        summary = replace(old, totals=tuple(totals), ignored_keys=added.ignored_keys)
        db.insert("doc_scores", scores)
        db.insert("judgements", judgements)
        db.execute(f"DELETE FROM summary WHERE {of_path}", where)
        db.insert("summary", ({**place, **row} for row in summary_rows(version, summary)))


def score_rows(version: Version, place: Row, judged: Iterable[Judged]) -> tuple[Rows, Rows]:
    """Make rows of counts and judgements. `place` has the evaluation's columns and input path."""

    @cache
    def signature(protocol: str) -> str:
        averaging = find_protocol(protocol).averaging
        return str(version.signature(protocol, place["input_path"], averaging))

    counts: list[tuple[object, ...]] = []
    decisions: list[Judgement] = []
    for s, of_values in judged:
        counts.append((*s, s.score, s.recall, s.precision, s.f1, signature(s.protocol)))
        decisions += of_values
    scores, judgements = Rows("doc_scores"), Rows("judgements")
    scores.extend_tuples(place, _SCORE_COLUMNS, counts)
    judgements.extend_tuples(place, JUDGEMENT_COLUMNS, decisions)
    return scores, judgements
