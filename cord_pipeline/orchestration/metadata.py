"""What Dagster's UI shows about an asset. Scores are in points, as the commands print them."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from cord_pipeline.model.scores import Summary
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.scoring.score_text import COLUMNS, figure_name, points, total_rows
from cord_pipeline.store.tables import Row, Rows, columns_of

_NOT_PREVIEWED = {"version", "system", "evaluation", "position", "steps"}


def table_metadata(table: str) -> dict[str, Any]:
    columns = [
        dg.TableColumn(
            column.name,
            column.type,
            column.description,
            dg.TableColumnConstraints(nullable=column.nullable),
        )
        for column in columns_of(table)
    ]
    return {"dagster/table_name": table, "dagster/column_schema": dg.TableSchema(columns)}


def rows_metadata(rows: Rows) -> dict[str, Any]:
    return {"dagster/partition_row_count": rows.count, "preview": preview(rows.preview)}


def preview(rows: Sequence[Row]) -> dg.TableMetadataValue:
    """Show rows as a table and not as Markdown, so that users' values stay text."""
    names = [name for name in next(iter(rows), ()) if name not in _NOT_PREVIEWED]
    return dg.MetadataValue.table(
        [dg.TableRecord({name: _cell(row.get(name)) for name in names}) for row in rows],
        dg.TableSchema([dg.TableColumn(name) for name in names]),
    )


def scores_in_points(rows: Sequence[Row]) -> list[Row]:
    return [
        {"idx": row["idx"], "protocol": row["protocol"]}
        | {name: points(row[name]) for name in ("score", "precision", "recall")}
        for row in rows
    ]


def headlines(evaluation: Evaluation, summaries: Sequence[Summary]) -> tuple[str, dict[str, Any]]:
    """Say each input path's headline, and give it as a number too, which the UI plots."""
    sentences = []
    figures: dict[str, Any] = {}
    for summary in summaries:
        lead, on = summary.lead, f" on {summary.input_path}" if len(summaries) > 1 else ""
        interval = f" ({' to '.join(map(points, lead.interval))})" if lead.interval else ""
        sentences.append(
            f"{evaluation.name} scores {points(lead.value)}{interval}{on} under "
            f"{lead.protocol}, {figure_name(lead.main)}."
        )
        figures[f"headline{on}"] = None if lead.value is None else float(points(lead.value))
        figures[f"signature{on}"] = str(summary.signature(lead))
    return " ".join(sentences), figures


def score_table(summaries: Sequence[Summary]) -> dg.TableMetadataValue:
    """Show the table that `evaluate` prints."""
    return preview(
        [
            ({"input path": summary.input_path} if len(summaries) > 1 else {})
            | dict(zip(COLUMNS, row, strict=True))
            for summary in summaries
            for total in summary.totals
            for row in total_rows(summary, total)
        ]
    )


def _cell(value: object) -> str | int | float | bool | None:
    if isinstance(value, float):
        return round(value, 4)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, Mapping):
        return ", ".join(f"{name}={part}" for name, part in value.items())[:200]
    return (", ".join(value) if isinstance(value, tuple) else str(value))[:200]
