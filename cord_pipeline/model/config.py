"""The evaluation config: what, besides the labels, moves a score."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from cord_pipeline.model.errors import InputError

ValueKind = Literal["amount", "date", "text"]
DayOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class ScoringConfig:
    """The published part: `[scoring]` in a config file."""

    headline: str | None = None  # a protocol; `scoring.defaults.complete_config` fills it
    kinds: Mapping[str, ValueKind] = field(default_factory=dict)  # by dotted key
    day_order: DayOrder | None = None
    decimal_separator: Literal[".", ","] | None = None
    captions: tuple[str, ...] = ()  # added to the built-in label dictionary
    critical: tuple[str, ...] = ()  # dotted keys that a verdict tests one by one


@dataclass(frozen=True)
class RunConfig:
    """The private part, which shapes the answers: `[run]` in a config file."""

    cap: int = 400
    overlap: int = 10
    max_seq_len: int = 510
    attachments: bool | None = None  # systems get each file whole, with attachments and metadata
    file_names: bool | None = None  # systems get each file under its original base name
    language: str | None = None  # for OCR, of the documents that have no `language` slice

    def __post_init__(self) -> None:
        # Off has one spelling, None, which the fingerprint leaves out.
        for name in ("attachments", "file_names", "language"):
            object.__setattr__(self, name, getattr(self, name) or None)
        if not 0 <= self.overlap < self.cap or self.max_seq_len < 1:
            raise InputError("overlap must be from 0 to cap - 1, and max_seq_len at least 1.")
