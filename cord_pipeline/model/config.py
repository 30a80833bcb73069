"""The evaluation config: what, besides the labels, moves a score."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from cord_pipeline.model.errors import InputError

ValueKind = Literal["amount", "date", "text", "code"]
DayOrder = Literal["dmy", "mdy", "ymd"]
Separator = Literal[".", ","]

ABSENT = ("N/A", "null", "NOT_FOUND", "not found")
UNKNOWN_TYPES = "unknown"
"""The `label_types` of a version of format 1, whose numbers were stored as text."""


@dataclass(frozen=True)
class KeyRule:
    """How `normalized/2` compares the values of one key: `[scoring.keys."menu.price"]`."""

    kind: ValueKind | None = None
    decimal_separator: Separator | None = None
    day_order: DayOrder | None = None
    tolerance: float | None = None  # amounts this far apart, or less, are equal
    similarity: float | None = None  # texts this alike, or more, are equal
    accept: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # readings, by label
    usual_separator: Separator | None = None  # as the key's labels show it; a document's come first
    three_decimals: bool | None = None  # some of its labels, such as `0.125`, are sure to have them

    def __post_init__(self) -> None:
        if self.tolerance is not None and self.tolerance < 0:
            raise InputError("tolerance cannot be negative. Write it as an amount, such as 0.01.")
        if self.similarity is not None and not 0 < self.similarity <= 1:
            raise InputError("similarity must be above 0 and at most 1, such as 0.9.")


NO_RULE = KeyRule()


@dataclass(frozen=True)
class ScoringConfig:
    """The published part: `[scoring]` in a config file."""

    headline: str | None = None  # a protocol; `scoring.defaults.complete_config` fills it
    kinds: Mapping[str, ValueKind] = field(default_factory=dict)  # by dotted key
    day_order: DayOrder | None = None
    decimal_separator: Separator | None = None
    captions: tuple[str, ...] = ()  # added to the built-in label dictionary
    critical: tuple[str, ...] = ()  # dotted keys that a verdict tests one by one
    absent: tuple[str, ...] = ABSENT  # texts that stand for no value, in any case
    keys: Mapping[str, KeyRule] = field(default_factory=dict)  # those scored; none in format 1
    only_keys: bool = False  # `keys` is a whole schema, to which the labels add none
    # By id, for documents with a schema of their own. These keys are scored in place of `keys`.
    document_keys: Mapping[str, Mapping[str, KeyRule]] = field(default_factory=dict)
    # A hash of the labels' `tree_types`, which their hashes leave out. Without it they are text.
    label_types: str | None = None
    json_schema: str | None = None  # a `Schema`'s text, from which `keys` came
    document_schemas: Mapping[str, str] = field(default_factory=dict)  # the same, by id

    def __post_init__(self) -> None:
        texts = (self.json_schema, *self.document_schemas.values())
        if not all(text is None or text.startswith("{") for text in texts):
            raise InputError("`freeze` writes the schemas here. Give yours with --schema.")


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


def config_table(config: ScoringConfig | KeyRule) -> dict[str, Any]:
    """Returns the options that are set, as plain nested data."""
    defaults = vars(NO_RULE if isinstance(config, KeyRule) else ScoringConfig())
    return {
        name: plain
        for name, option in vars(config).items()
        if option != defaults[name] and (plain := _plain(option)) != _plain(defaults[name])
    }


def _plain(option: Any) -> Any:
    if option is None or isinstance(option, str):
        return option
    if isinstance(option, KeyRule):
        return config_table(option)
    if isinstance(option, Mapping):
        return {name: _plain(part) for name, part in option.items()}
    return list(option) if isinstance(option, tuple) else option
