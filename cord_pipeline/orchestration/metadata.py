"""What Dagster's UI shows about an asset."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from cord_pipeline.model.scores import Summary
from cord_pipeline.store.tables import Row, Rows, columns_of

_NOT_PREVIEWED = {"version", "system", "evaluation", "position", "report"}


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
    """A table and not Markdown, so that users' values stay text."""
    shown = [{k: _cell(v) for k, v in row.items() if k not in _NOT_PREVIEWED} for row in rows]
    names = list(shown[0]) if shown else []
    return dg.MetadataValue.table(
        [dg.TableRecord(row) for row in shown], dg.TableSchema([dg.TableColumn(n) for n in names])
    )


def scores_metadata(summaries: Sequence[Summary]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for summary in summaries:
        prefix = f"{summary.input_path}: " if len(summaries) > 1 else ""
        found[f"{prefix}signature"] = str(summary.signature(summary.lead))
        for total in summary.totals:
            found[f"{prefix}{total.protocol} {total.main}"] = total.value
    return found


def _cell(held: object) -> str | int | float | bool | None:
    if isinstance(held, float):
        return round(held, 4)
    if held is None or isinstance(held, int):
        return held
    if isinstance(held, Mapping):
        return ", ".join(f"{name}={each}" for name, each in held.items())[:200]
    return (", ".join(held) if isinstance(held, tuple) else str(held))[:200]
