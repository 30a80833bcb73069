"""The CSV files of a disclosure folder."""

from collections.abc import Iterator, Sequence

from cord_pipeline.model.breakdown import MISREAD
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.publishing.contents import (
    AUDIT,
    BREAKDOWN,
    CONTAINMENT,
    COUNTS,
    SAMPLE,
    SCORES,
    UNREVIEWED,
    Disclosure,
)
from cord_pipeline.publishing.format_2.figures import category_name, rounded
from cord_pipeline.publishing.format_2.spreadsheet import Cell, csv_text

COLUMNS = {
    SAMPLE: ("idx", "split", "note"),
    COUNTS: (
        *("idx", "protocol", "numerator", "denominator"),
        *("gt_n", "our_n", "hit", "supported", "partial", "edits"),
    ),
    SCORES: ("idx", "recall", "precision", "f1", "gt_n", "our_n", "hit", "sec", "err"),
    BREAKDOWN: ("idx", "value", "source", "category", "nearest_gt"),
    AUDIT: ("idx", "path", "value", "mark", "date"),
}

Rows = Iterator[Sequence[Cell]]


def table_files(disclosure: Disclosure) -> dict[str, str]:
    tables = {
        SAMPLE: iter(disclosure.sample),
        COUNTS: (score[: len(COLUMNS[COUNTS])] for score in disclosure.scores),
        SCORES: _score_rows(disclosure),
        BREAKDOWN: _breakdown_rows(disclosure),
    }
    if disclosure.marks:
        tables[AUDIT] = _audit_rows(disclosure)
    return {name: csv_text(COLUMNS[name], rows) for name, rows in tables.items()}


def _score_rows(disclosure: Disclosure) -> Rows:
    scores = {score.id: score for score in disclosure.scores if score.protocol == CONTAINMENT}
    for answer in disclosure.answers:
        score = scores.get(answer.id) or DocumentScore(answer.id, CONTAINMENT, 0, 0)
        figures = map(rounded, (score.recall, score.precision, score.f1))
        counts = (score.gt_n, score.our_n, score.hit)
        yield (answer.id, *figures, *counts, rounded(answer.sec), _outcome(answer))


def _outcome(answer: Prediction) -> str:
    if answer.status == "failed":
        return f"failed: {answer.err}"
    return "" if answer.status == "answered" else answer.status


def _breakdown_rows(disclosure: Disclosure) -> Rows:
    for value in disclosure.breakdown:
        category = category_name(value.category, disclosure.statement.language)
        yield (value.id, value.value, value.source, category, value.nearest_gt)


def _audit_rows(disclosure: Disclosure) -> Rows:
    for value in disclosure.breakdown:
        if value.category == MISREAD:
            mark = disclosure.marks.get((value.id, value.path))
            finding = (mark.mark, mark.day.isoformat()) if mark else (UNREVIEWED, None)
            yield (value.id, value.path, value.value, *finding)
