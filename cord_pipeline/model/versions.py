"""Benchmark versions, evaluations and their names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, NamedTuple

from cord_pipeline.model.config import RunConfig, ScoringConfig
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.fingerprints import Fingerprint
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions
from cord_pipeline.model.scores import DISPUTES, NORMALIZED, Signature, current_protocol
from cord_pipeline.model.selection import SelectionStep, Taken

SAVED = "saved"
"""The kind of a system whose answers came from a file."""


@dataclass(frozen=True)
class Provenance:
    """Where a version's documents came from. It is published with their values."""

    source: str  # `hf:owner/name`, or a file's name without its folder
    revision: str | None = None
    licence: str | None = None
    selection: tuple[SelectionStep, ...] = (Taken(),)
    credit: Literal["cord"] | None = None  # the data set whose credit and limits go with it

    def then(self, *steps: SelectionStep) -> "Provenance":
        return replace(self, selection=(*self.selection, *steps))


@dataclass(frozen=True)
class Version:
    benchmark: str
    number: int
    fingerprint: Fingerprint
    scoring: ScoringConfig
    run: RunConfig
    provenance: Provenance
    input_paths: tuple[str, ...]
    frozen_at: datetime  # UTC
    withdrawn: str | None = None  # why

    @property
    def name(self) -> str:
        return f"{self.benchmark}-v{self.number}"

    @property
    def headline(self) -> str:
        return current_protocol(self.scoring.headline or NORMALIZED)

    @property
    def has_labels(self) -> bool:
        return self.scoring.headline != DISPUTES

    @property
    def needs_keys(self) -> bool:
        """Whether answers must have the labels' keys. Containment looks under any key."""
        return not self.headline.startswith("containment/")

    def signature(self, protocol: str, input_path: str, averaging: str) -> Signature:
        return Signature(self.name, self.fingerprint.whole, protocol, input_path, averaging)

    def choose_path(self, input_path: str | None) -> str:
        """The one input path that a command is about."""
        if input_path is None and len(self.input_paths) > 1:
            raise InputError(
                f"{self.name} has the input paths {' and '.join(self.input_paths)}, whose scores "
                "are never pooled. Choose one with --input-path."
            )
        if input_path is not None and input_path not in self.input_paths:
            hint = suggest(input_path, self.input_paths)
            raise InputError(f"{self.name} has no input path '{input_path}'. {hint}")
        return input_path or self.input_paths[0]


@dataclass(frozen=True)
class Prices:
    """The user's prices, in the user's currency. None is unknown."""

    per_hour: float | None = None
    per_million_input_tokens: float | None = None
    per_million_output_tokens: float | None = None
    per_million_cached_tokens: float | None = None


@dataclass(frozen=True)
class Evaluation:
    """One numbered pass of a system over a version."""

    version: str
    system: str
    number: int
    input_paths: tuple[str, ...]
    kind: str
    settings_hash: str  # of the system's settings, or of the saved answers
    started_at: datetime  # UTC
    answered_at: datetime | None = None  # set once every document has a row
    complete: bool = False  # answered and scored
    origin: str | None = None  # the path of saved outputs; never published
    encoding: str | None = None  # of those outputs, where the user named it
    parent: str | None = None
    hardware: str | None = None
    prices: Prices = field(default_factory=Prices)
    concurrency: int | None = None
    run_seconds: float | None = None  # wall time in the runner, summed over resumes
    run_documents: int = 0  # answers that arrived in that time
    carried_over: int = 0  # answers taken from an earlier version
    reading_options: ReadingOptions = AS_FOUND  # with which saved outputs were read
    withdrawn: str | None = None  # why it, or its version, was withdrawn

    @property
    def name(self) -> str:
        return str(EvaluationName(self.system, self.number))

    @property
    def full_name(self) -> str:
        return f"{self.name} on {self.version}"

    @property
    def usable(self) -> bool:
        """Whether its scores count: as a baseline, in history, on the page, or anywhere else."""
        return self.complete and self.withdrawn is None

    def usable_on(self, input_path: str) -> bool:
        return self.usable and input_path in self.input_paths


class EvaluationName(NamedTuple):
    """`SYSTEM@2` or a bare `SYSTEM`, as a user writes it."""

    system: str
    number: int | None = None

    @classmethod
    def parse(cls, written: str) -> "EvaluationName":
        """Text with no number after its `@` is read as a bare name, which no system has."""
        numbered = re.fullmatch(r"([^@]*)@([0-9]{1,9})", written)
        return cls(numbered[1], int(numbered[2])) if numbered else cls(written)

    def __str__(self) -> str:
        return self.system if self.number is None else f"{self.system}@{self.number}"

    def matches(self, evaluation: Evaluation) -> bool:
        return evaluation.system == self.system and self.number in (None, evaluation.number)

    def among(self, evaluations: Iterable[Evaluation]) -> list[Evaluation]:
        return [evaluation for evaluation in evaluations if self.matches(evaluation)]


@dataclass(frozen=True)
class Speed:
    """Speed and cost of an evaluation. None is unknown."""

    median_sec: float | None = None
    p95_sec: float | None = None
    documents_per_hour: float | None = None
    cost_per_1000: float | None = None
