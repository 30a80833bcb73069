"""What makes a function an asset, and an `InputError` a failure that the UI can show."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import dagster as dg

from cord_pipeline.model.errors import InputError
from cord_pipeline.orchestration.metadata import rows_metadata, table_metadata
from cord_pipeline.orchestration.partitions import PARTITIONS
from cord_pipeline.store.replacement import Replacement

NOT_A_TABLE = "not_a_table"
"""The IO manager's key for assets that write files or a service, and leave it nothing to store."""

GROUP = "evaluation"
"""The only one, because the UI opens with each of several folded into a box."""

Events = Iterator[dg.Output[Any] | dg.AssetCheckResult]
Definer = Callable[[Callable[..., Events]], dg.AssetsDefinition]


@contextmanager
def refusals_as_failures() -> Iterator[None]:
    """Turn bad input into a failure that says its reason, without the frames that found it."""
    try:
        yield
    except InputError as error:
        raise dg.Failure(str(error), allow_retries=False) from None


def plain_asset(**options: Any) -> Definer:
    """Define an asset that is no table. Its parameters name and type its inputs."""

    def define(function: Callable[..., Events]) -> dg.AssetsDefinition:
        @wraps(function)
        def run(*arguments: Any, **named: Any) -> Events:
            with refusals_as_failures():
                yield from function(*arguments, **named)

        defaults: dict[str, Any] = {"group_name": GROUP, "io_manager_key": NOT_A_TABLE}
        asset: dg.AssetsDefinition = dg.asset(**defaults | options)(run)
        return asset

    return define


def table_asset(*check_specs: dg.AssetCheckSpec, **options: Any) -> Definer:
    """Define an asset that is the table of its own name, for each version and system."""
    return lambda function: plain_asset(
        io_manager_key="io_manager",
        partitions_def=PARTITIONS,
        check_specs=check_specs,
        metadata=table_metadata(function.__name__),
        kinds={"duckdb"},
        **options,
    )(function)


def stored(replacement: Replacement, answer: str, **details: Any) -> dg.Output[Replacement]:
    """Hand rows to the IO manager. The UI shows `answer` first, and a preview of the rows last."""
    metadata = {"answer": answer, **details}
    for name, value in rows_metadata(replacement.tables[0]).items():
        metadata.setdefault(name, value)
    return dg.Output(replacement, metadata={k: v for k, v in metadata.items() if v is not None})
