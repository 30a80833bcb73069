"""What a disclosure folder holds. Every file in it is written from one `Disclosure`.

`verify` writes the files again and compares them, so the text that a format makes from a given
`Disclosure` is part of that format. After a release, a change to it takes the next number.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from importlib import metadata
from typing import Literal, NamedTuple, get_args

from cord_pipeline.model.breakdown import CategorisedValue
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.fingerprints import Fingerprint
from cord_pipeline.model.predictions import Prediction, Status
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.model.versions import Provenance

README = "README.md"
SUMMARY = "breakdown_summary.json"
SAMPLE = "sample_list.csv"
SCORES = "scores.csv"
COUNTS = "protocol_counts.csv"
BREAKDOWN = "value_breakdown.csv"
AUDIT = "audit.csv"  # only where a person has audited
MENDS = "mends.csv"  # only where labels were mended
ANSWERS = "answers.jsonl"
CONFIG = "scoring.toml"
MANIFEST = "manifest.json"
FILES = (
    *(README, SUMMARY, SAMPLE, SCORES, COUNTS, BREAKDOWN),
    *(AUDIT, MENDS, ANSWERS, CONFIG, MANIFEST),
)

EVALUATION = "evaluation"
"""The manifest's `kind` for a folder of one evaluation."""

CONTAINMENT = "containment/1"
CHANCE = "f1_chance"
UNREVIEWED = "unreviewed"

Language = Literal["en", "ko"]

_PLAIN_NAME = re.compile(r"[\w.+=,@ -]{1,100}")


def check_language(name: str) -> Language:
    known: tuple[Language, ...] = get_args(Language)
    if name not in known:
        raise InputError(f"There is no language '{name}'. {suggest(name, known)}")
    return known[known.index(name)]


def this_release() -> str:
    return metadata.version("cord-pipeline")


@dataclass(frozen=True)
class StartedFrom:
    """A system whose answers were corrected into the labels of so many documents."""

    system: str
    documents: int


@dataclass(frozen=True)
class Statement:
    """What the publisher says, and no row determines."""

    language: Language
    release: str  # of cord-pipeline
    version: str
    evaluation: str  # `SYSTEM@N`
    input_path: str
    date: str  # of the evaluation, in UTC
    provenance: Provenance  # its credit alone, in a folder of figures only
    fingerprint: Fingerprint
    breakdown_rules: int  # the number of the rules that gave the categories
    headline: str | None = None  # None in format 1, where only the config has it
    conditions: str | None = None
    chance: float | None = None  # only the labels can confirm it
    started_from: tuple[StartedFrom, ...] = ()

    def __post_init__(self) -> None:
        names = (self.release, self.version, self.evaluation, self.input_path, self.date)
        if not all(map(_PLAIN_NAME.fullmatch, (*names, *(s.system for s in self.started_from)))):
            raise InputError("a name or the date holds characters that none can have.")


class LabelHash(NamedTuple):
    input_path: str
    id: str
    sha256: str


class SampleRow(NamedTuple):
    id: str
    split: str
    note: str


class Outcome(NamedTuple):
    """How a system did on one document, without what it answered."""

    status: Status
    err: str | None  # the kind of failure
    sec: float | None

    @classmethod
    def of(cls, answer: Prediction) -> "Outcome":
        return cls(answer.status, answer.err, answer.sec)


class Mark(NamedTuple):
    """A person's finding on one value, without who they are."""

    mark: str
    day: date


@dataclass(frozen=True)
class Evidence:
    """What lets a stranger score the answers again. All of it can hold the documents' values."""

    config: ScoringConfig
    config_file: str  # the files as published: a later release may write the same data otherwise
    answers: Sequence[Prediction]
    answers_file: str
    label_hashes: Sequence[LabelHash]  # of the whole version, as its fingerprint is


@dataclass(frozen=True)
class Disclosure:
    """One evaluation on one input path, with nothing left in it that is private."""

    statement: Statement
    sample: Sequence[SampleRow]
    outcomes: Sequence[Outcome]  # in the sample's order
    scores: Sequence[DocumentScore]
    breakdown: Sequence[CategorisedValue]
    marks: Mapping[tuple[str, str], Mark]  # by document id and value path
    evidence: Evidence | None  # None in a folder of figures only


class Format(NamedTuple):
    """What `verify` needs to know of one format."""

    number: int
    protocols: Sequence[str]  # a folder has each of these that applies, and no other
    columns: Mapping[str, str]  # each table's header line
    category_names: Callable[[Language], Mapping[str, str]]
    files: Callable[[Disclosure], dict[str, str]]  # each after those that it is derived from
    signature: Callable[[Disclosure], str]  # of the score that the README leads with
