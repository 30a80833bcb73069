"""The options of an evaluation. The command, the launchpad and `DONE` take theirs from here."""

from dataclasses import dataclass, field, fields
from typing import Any

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions

_HIGHEST_PRICE = 1e9


def _option(
    help: str, metavar: str | None = None, *, default: object = None, in_marker: bool = False
) -> Any:
    return field(default=default, metadata={"help": help, "metavar": metavar, "marker": in_marker})


@dataclass(frozen=True)
class Request:
    # An absolute path, or one relative to the home.
    predictions: str | None = _option("Saved outputs: a file or a folder.", "PATH")
    encoding: str | None = _option(
        "The text encoding, where it cannot be told.", "NAME", in_marker=True
    )
    input_path: str | None = _option("Evaluate this input path alone.", "NAME", in_marker=True)
    parent: str | None = _option("What this checkpoint was trained from.", "SYSTEM", in_marker=True)
    hardware: str | None = _option("The machine or instance type.", "TEXT", in_marker=True)
    price_per_hour: float | None = _option("What that machine costs.", "N", in_marker=True)
    scheduler: str | None = _option("Run the documents on a Dask cluster.", "ADDRESS")
    retry_failed: bool = _option("Run only the failed documents again.", default=False)
    restart: bool = _option("Begin a new evaluation instead of resuming.", default=False)
    carry_over: bool | None = _option(
        "Reuse another version's answers to the same files. By default, only where the system is "
        "known to be the same."
    )
    reading_options: ReadingOptions = AS_FOUND

    def __post_init__(self) -> None:
        if not 0 <= (self.price_per_hour or 0) <= _HIGHEST_PRICE:
            raise InputError(
                f"The price per hour must be 0 or more, and at most {_HIGHEST_PRICE:,.0f}."
            )


OPTIONS = tuple(option for option in fields(Request) if option.metadata)
"""All but `reading_options`, which `score` and `compare` have too."""
