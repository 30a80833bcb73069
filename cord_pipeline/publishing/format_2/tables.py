"""The CSV files of a disclosure folder."""

from collections.abc import Iterator, Sequence

from cord_pipeline.formats.tabular.spreadsheet import Cell, csv_text
from cord_pipeline.model.breakdown import MISREAD
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.model.selection import mended_steps
from cord_pipeline.publishing.contents import (
    AUDIT,
    BREAKDOWN,
    CONTAINMENT,
    COUNTS,
    MENDS,
    SAMPLE,
    SCORES,
    UNREVIEWED,
    Disclosure,
    Outcome,
)
from cord_pipeline.publishing.format_2.figures import category_names, rounded

COLUMNS = {
    SAMPLE: "idx,split,note",
    COUNTS: "idx,protocol,numerator,denominator,gt_n,our_n,hit,supported,partial,edits",
    SCORES: "idx,recall,precision,f1,gt_n,our_n,hit,sec,err",
    BREAKDOWN: "idx,value,source,category,nearest_gt",
    AUDIT: "idx,path,value,mark,date",
    MENDS: "idx,input_path,path,label,mended,audited_version",
}

Rows = Iterator[Sequence[Cell]]


def table_files(disclosure: Disclosure) -> dict[str, str]:
    counts = COLUMNS[COUNTS].split(",")[1:]
    tables: dict[str, Rows] = {
        SAMPLE: iter(disclosure.sample),
        COUNTS: ([s.id, *(getattr(s, count) for count in counts)] for s in disclosure.scores),
        SCORES: _score_rows(disclosure),
        BREAKDOWN: _breakdown_rows(disclosure),
    }
    if disclosure.marks:
        tables[AUDIT] = _audit_rows(disclosure)
    if steps := mended_steps(disclosure.statement.provenance.selection):
        tables[MENDS] = (
            (c.id, c.input_path, c.path, c.label, c.mended, step.base)
            for step in steps
            for c in step.changes
        )
    return {name: csv_text(COLUMNS[name].split(","), rows) for name, rows in tables.items()}


def outcome_cell(outcome: Outcome) -> str:
    if outcome.status == "failed":
        return f"failed: {outcome.err}"
    return "" if outcome.status == "answered" else outcome.status


def _score_rows(disclosure: Disclosure) -> Rows:
    scores = {score.id: score for score in disclosure.scores if score.protocol == CONTAINMENT}
    for row, outcome in zip(disclosure.sample, disclosure.outcomes, strict=True):
        score = scores.get(row.id) or DocumentScore(row.id, CONTAINMENT, 0, 0)
        figures = map(rounded, (score.recall, score.precision, score.f1))
        counts = (score.gt_n, score.our_n, score.hit)
        yield (row.id, *figures, *counts, rounded(outcome.sec), outcome_cell(outcome))


def _breakdown_rows(disclosure: Disclosure) -> Rows:
    names = category_names(disclosure.statement.language)
    for value in disclosure.breakdown:
        yield (value.id, value.value, value.source, names[value.category], value.nearest_gt)


def _audit_rows(disclosure: Disclosure) -> Rows:
    for value in disclosure.breakdown:
        if value.category == MISREAD:
            mark = disclosure.marks.get((value.id, value.path))
            finding = (mark.mark, mark.day.isoformat()) if mark else (UNREVIEWED, None)
            yield (value.id, value.path if disclosure.evidence else "", value.value, *finding)
