"""Stores an asset's rows in DuckDB, and loads them for the assets that follow.

`dagster-duckdb-pandas` deletes and inserts in two steps, inserts by position and guesses types.
This one has a declared schema, inserts by name and uses one transaction.
"""

from collections.abc import Iterator
from functools import cached_property

import dagster as dg

from cord_pipeline.evaluation.inputs import Inputs, StoredInput
from cord_pipeline.model.progress import Progress
from cord_pipeline.orchestration.assets.defining import refusals_as_failures
from cord_pipeline.orchestration.locks import one_run_at_a_time
from cord_pipeline.orchestration.partitions import PARTITION_TAG, split_key
from cord_pipeline.store.database import writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.replacement import Replacement, replace_rows


class TableIOManager(dg.IOManager):
    """Serves one partition. An input's annotation says what to load; no output is kept."""

    def __init__(self, home: Home, key: str) -> None:
        self._home, self._key = home, key

    def handle_output(self, context: dg.OutputContext, obj: Replacement) -> None:
        with refusals_as_failures(), writing(self._home) as db:
            replace_rows(db, obj)

    def load_input(self, context: dg.InputContext) -> StoredInput:
        with refusals_as_failures():
            loaded: StoredInput = self._inputs.get(context.dagster_type.typing_type)
        return loaded

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(self._home, *split_key(self._key))


def table_io_manager(home: Home, progress: Progress) -> dg.IOManagerDefinition:
    def tables(context: dg.InitResourceContext) -> Iterator[TableIOManager]:
        key = context.run.tags.get(PARTITION_TAG, "") if context.run else ""
        with one_run_at_a_time(home, key, progress):
            yield TableIOManager(home, key)

    # Dagster takes a generator here, as for any resource, though its annotation does not say so.
    return dg.IOManagerDefinition(
        tables,  # type: ignore[arg-type]
        description="The home's tables. Holds the partition's lock while it is open.",
    )
