"""Stores an asset's rows in DuckDB.

`dagster-duckdb-pandas` deletes and inserts in two steps, inserts by position and guesses types.
This one has a declared schema, inserts by name and uses one transaction.
"""

import dagster as dg

from cord_pipeline.store.database import writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.replacement import Replacement, replace_rows


class TableIOManager(dg.IOManager):
    def __init__(self, home: Home) -> None:
        self._home = home

    def handle_output(self, context: dg.OutputContext, obj: Replacement | None) -> None:
        if obj is not None:
            with writing(self._home) as db:
                replace_rows(db, obj)

    def load_input(self, context: dg.InputContext) -> None:
        raise TypeError("Name the asset under `deps`, and query its table through the store.")
