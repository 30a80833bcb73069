"""Replacing computed rows, all of them or none."""

from collections.abc import Mapping
from dataclasses import dataclass

from cord_pipeline.store.database import Database
from cord_pipeline.store.tables import Rows


@dataclass(frozen=True)
class Replacement:
    """The new rows of some tables, for the version or evaluation that `scope` names."""

    scope: Mapping[str, object]
    tables: tuple[Rows, ...]
    completes: bool = False  # with these rows, the evaluation is complete


def replace_rows(db: Database, replacement: Replacement) -> None:
    where = " AND ".join(f"{column} = ?" for column in replacement.scope)
    scope = list(replacement.scope.values())
    for rows in replacement.tables:
        db.execute(f"DELETE FROM {rows.table} WHERE {where}", scope)
        db.insert(rows.table, rows)
    if replacement.completes:
        # In the same transaction, so that no complete evaluation lacks its summary.
        db.execute(f"UPDATE evaluations SET complete = true WHERE {where}", scope)
