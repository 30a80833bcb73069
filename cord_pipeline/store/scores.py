"""Stored scores, judgements, breakdowns and summaries: their rows, and reading them back."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from sys import intern
from typing import Any

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.scores import (
    DocumentScore,
    Summary,
    Total,
    averaging_of,
)
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.evaluations import (
    OF_EVALUATION,
    key_of,
    resume_command,
    usable_paths,
)
from cord_pipeline.store.tables import Row

# The columns that hold the parts of a `Judgement` and of a `CategorisedValue`, in their order.
JUDGEMENT_COLUMNS = (
    "idx", "protocol", "side", "path", "key", "value", "matched", "other_path", "other_value",
    "cause",
)  # fmt: skip
BREAKDOWN_COLUMNS = ("idx", "path", "value", "source", "category", "nearest_gt")

_OF_PATH = f"{OF_EVALUATION} AND input_path = ?"


@reads
def choose_path(
    db: Database, version: Version, names: Sequence[str], input_path: str | None
) -> str:
    """Return the asked input path, or else the only one on which all these can be used."""
    if input_path is None:
        shared = set.intersection(*(usable_paths(db, version.name, name) for name in names))
        input_path = shared.pop() if len(shared) == 1 else None
    return version.choose_path(input_path)


@reads
def load_scores(
    db: Database,
    evaluation: Evaluation,
    input_path: str,
    protocol: str | None = None,
    document: str | None = None,
) -> list[DocumentScore]:
    """In the documents' order. `protocol` has its number: `fields/1`."""
    columns = ", ".join(f'"{name}"' for name in DocumentScore._fields[1:])
    rows = db.tuple_stream(
        f"SELECT idx, {columns} FROM doc_scores JOIN documents USING (version, input_path, idx) "
        f"WHERE {_OF_PATH} AND protocol = coalesce(?, protocol) AND idx = coalesce(?, idx) "
        "ORDER BY position, protocol",
        [*key_of(evaluation), input_path, protocol, document],
    )
    return [DocumentScore(intern(idx), intern(name), *counts) for idx, name, *counts in rows]


@reads
def load_summary(
    db: Database, version: Version, evaluation: Evaluation, input_path: str
) -> Summary:
    rows = db.rows(
        f"SELECT * FROM summary WHERE {_OF_PATH} ORDER BY position",
        [*key_of(evaluation), input_path],
    )
    if not rows:
        raise InputError(
            f"{evaluation.name} on {version.name} has no summary. "
            f"Go on with `{resume_command(evaluation)}`."
        )
    started_from = db.rows(
        "SELECT system, count(*) AS n FROM (SELECT unnest(started_from) AS system FROM documents "
        "WHERE version = ? AND input_path = ?) GROUP BY system ORDER BY system",
        [version.name, input_path],
    )
    return Summary(
        version=version.name,
        fingerprint=version.fingerprint.whole,
        input_path=input_path,
        documents=rows[0]["documents"],
        headline=version.headline,
        totals=tuple(
            _total(list(protocol_rows))
            for _, protocol_rows in groupby(rows, lambda row: row["protocol"])
        ),
        statuses=rows[0]["statuses"],
        repairs=rows[0]["repairs"],
        warnings=tuple(rows[0]["warnings"]),
        ignored_keys=rows[0]["ignored_keys"] or {},
        started_from={row["system"]: row["n"] for row in started_from},
    )


def summary_rows(version: Version, summary: Summary) -> Iterator[Row]:
    """The inverse of `load_summary`, less the evaluation's own columns."""
    figures = [(total, figure) for total in summary.totals for figure in total.figures]
    for position, (total, figure) in enumerate(figures):
        main = figure == total.main
        low, high = total.interval if main and total.interval else (None, None)
        signature = version.signature(total.protocol, summary.input_path, averaging_of(figure))
        yield {
            "input_path": summary.input_path,
            "position": position,
            "protocol": total.protocol,
            "figure": figure,
            "value": total.figures[figure],
            "low": low,
            "high": high,
            "main": main,
            "headline": main and total.protocol == summary.headline,
            "signature": str(signature),
            "partial_matches": total.partial_matches,
            "documents": summary.documents,
            "statuses": summary.statuses,
            "repairs": summary.repairs,
            "warnings": summary.warnings,
            "ignored_keys": summary.ignored_keys,
        }


def _total(rows: list[dict[str, Any]]) -> Total:
    main = next(row for row in rows if row["main"])
    return Total(
        protocol=main["protocol"],
        figures={row["figure"]: row["value"] for row in rows},
        main=main["figure"],
        interval=None if main["low"] is None else (main["low"], main["high"]),
        partial_matches=main["partial_matches"],
    )
