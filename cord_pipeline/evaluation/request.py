"""What a user asks of one evaluation."""

from dataclasses import dataclass

from cord_pipeline.model.reading import AS_FOUND, ReadingOptions


@dataclass(frozen=True)
class Request:
    predictions: str | None = None  # an absolute path, or one relative to the home
    encoding: str | None = None
    input_path: str | None = None
    parent: str | None = None
    hardware: str | None = None
    price_per_hour: float | None = None
    scheduler: str | None = None
    retry_failed: bool = False
    restart: bool = False
    carry_over: bool | None = None  # None: where the system is known to be the same
    reading_options: ReadingOptions = AS_FOUND
