"""Queries that look for faults in an evaluation's stored rows. Each lists what it finds."""

from collections.abc import Sequence
from typing import NoReturn

from cord_pipeline.model.breakdown import CATEGORIES, MATCH
from cord_pipeline.model.documents import name_document
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.evaluations import OF_EVALUATION, key_of


def refuse_stale(asset: str, subject: str, faults: Sequence[str]) -> NoReturn:
    raise InputError(
        f"{asset} is missing or stale for {subject}: {some_of(faults, 3)}. "
        f"Materialise {asset} first."
    )


@reads
def unlisted_documents(db: Database, version: Version) -> list[str]:
    rows = db.rows(
        "SELECT input_path, idx FROM documents ANTI JOIN sample_list "
        "USING (version, input_path, idx, position) WHERE version = ? ORDER BY position",
        [version.name],
    )
    return [f"{_document(row)} is not in its place in sample_list" for row in rows]


@reads
def unanswered_documents(db: Database, evaluation: Evaluation) -> list[str]:
    return _without_one_row(db, evaluation, "raw_predictions", protocol="''")


@reads
def unscored_documents(db: Database, evaluation: Evaluation) -> list[str]:
    # Both tables are written at once, so the judgements tell of a protocol that is gone whole.
    lost = db.rows(
        f"SELECT DISTINCT input_path, protocol FROM judgements WHERE {OF_EVALUATION} EXCEPT "
        f"SELECT input_path, protocol FROM doc_scores WHERE {OF_EVALUATION} ORDER BY ALL",
        [*key_of(evaluation), *key_of(evaluation)],
    )
    return _without_one_row(db, evaluation, "doc_scores", protocol="protocol") or [
        f"no document has a score under {row['protocol']}" for row in lost
    ]


def _without_one_row(db: Database, evaluation: Evaluation, table: str, protocol: str) -> list[str]:
    """Find the documents that have no row, or several, for some value of the SQL `protocol`."""
    rows = db.rows(
        f"""
        WITH stored AS (
            SELECT input_path, idx, {protocol} AS protocol FROM {table} WHERE {OF_EVALUATION}
        )
        SELECT DISTINCT input_path, idx, position, count(stored.idx) AS copies
        FROM (FROM documents WHERE version = ? AND list_contains(?, input_path))
        LEFT JOIN (SELECT DISTINCT input_path, protocol FROM stored) USING (input_path)
        LEFT JOIN stored USING (input_path, idx, protocol)
        GROUP BY input_path, idx, position, protocol HAVING copies <> 1 ORDER BY position
        """,
        [*key_of(evaluation), evaluation.version, list(evaluation.input_paths)],
    )
    return [f"{_document(row)} has {row['copies']} rows in {table}" for row in rows]


@reads
def breakdown_mismatches(db: Database, evaluation: Evaluation) -> list[str]:
    rows = db.rows(
        f"""
        WITH counted AS (
            SELECT input_path, idx,
                count(*) FILTER (list_contains(?, category)) AS listed,
                count(*) FILTER (category = ?) AS matched
            FROM value_breakdown WHERE {OF_EVALUATION} GROUP BY input_path, idx
        )
        SELECT input_path, idx, our_n, supported,
            coalesce(listed, 0) AS n_listed, coalesce(matched, 0) AS n_matched
        FROM (FROM doc_scores WHERE {OF_EVALUATION} AND protocol = 'containment/1')
        FULL JOIN counted USING (input_path, idx)
        WHERE n_listed IS DISTINCT FROM our_n OR n_matched IS DISTINCT FROM supported
        ORDER BY input_path, idx
        """,
        [list(CATEGORIES), MATCH, *key_of(evaluation), *key_of(evaluation)],
    )
    return [
        f"{_document(row)} has {row['n_matched']} matches of {row['n_listed']} in the breakdown, "
        f"and {row['supported']} of {row['our_n']} in its score"
        for row in rows
    ]


@reads
def summary_mismatches(db: Database, evaluation: Evaluation) -> list[str]:
    """Find the main figures that are absent, or are not what the documents' scores add up to."""
    rows = db.rows(
        f"""
        WITH summed AS (
            SELECT input_path, protocol, sum(numerator) / nullif(sum(denominator), 0) AS total
            FROM doc_scores WHERE {OF_EVALUATION} GROUP BY input_path, protocol
        )
        SELECT DISTINCT protocol
        FROM summed FULL JOIN (FROM summary WHERE {OF_EVALUATION} AND main)
            USING (input_path, protocol)
        WHERE main IS NULL OR abs(coalesce(total, -1) - coalesce(value, -1)) > 1e-9
        ORDER BY protocol
        """,
        [*key_of(evaluation), *key_of(evaluation)],
    )
    return [f"it lacks what doc_scores gives under {row['protocol']}" for row in rows]


@reads
def foreign_rows(db: Database, version: Version, evaluation: Evaluation) -> list[str]:
    """Rows filed under this evaluation whose document or signature is not this version's."""
    prefix = str(version.signature("", "", "")).partition("|")[0] + "|"
    rows = db.rows(
        f"""
        SELECT DISTINCT input_path, idx, found_in
        FROM (
            SELECT version, system, evaluation, input_path, idx, 'raw_predictions' AS found_in,
                NULL AS signature FROM attempts
            UNION ALL SELECT version, system, evaluation, input_path, idx, 'doc_scores', signature
                FROM doc_scores
            UNION ALL SELECT version, system, evaluation, input_path, idx, 'value_breakdown', NULL
                FROM value_breakdown
        )
        LEFT JOIN documents USING (version, input_path, idx)
        WHERE {OF_EVALUATION} AND (position IS NULL OR NOT starts_with(signature, ?))
        ORDER BY ALL
        """,
        [*key_of(evaluation), prefix],
    )
    return [f"{_document(row)} in {row['found_in']} is not from {version.name}" for row in rows]


def _document(row: dict[str, str]) -> str:
    return f"document {name_document((row['input_path'], row['idx']))}"
