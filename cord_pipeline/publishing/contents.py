"""What a disclosure folder holds. Every file in it is written from one `Disclosure`.

`verify` writes the files again and compares them, so the text that this package makes from a
given `Disclosure` is part of the format. A change to it takes the next format number, and the
old writer stays.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from importlib import metadata
from typing import Literal, NamedTuple, get_args

from cord_pipeline.model.breakdown import CategorisedValue
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.fingerprints import Fingerprint
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore, Summary
from cord_pipeline.model.versions import Provenance
from cord_pipeline.scoring.totals import summarise

FORMAT = 1

README = "README.md"
SUMMARY = "breakdown_summary.json"
SAMPLE = "sample_list.csv"
SCORES = "scores.csv"
COUNTS = "protocol_counts.csv"
BREAKDOWN = "value_breakdown.csv"
AUDIT = "audit.csv"  # only where a person has audited
ANSWERS = "answers.jsonl"
CONFIG = "scoring.toml"
MANIFEST = "manifest.json"
FILES = (README, SUMMARY, SAMPLE, SCORES, COUNTS, BREAKDOWN, AUDIT, ANSWERS, CONFIG, MANIFEST)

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
class Statement:
    """What the publisher says, and no row determines."""

    language: Language
    release: str  # of cord-pipeline
    version: str
    evaluation: str  # `SYSTEM@N`
    input_path: str
    date: str  # of the evaluation, in UTC
    provenance: Provenance
    fingerprint: Fingerprint
    conditions: str | None = None
    chance: float | None = None  # only the labels can confirm it

    def __post_init__(self) -> None:
        names = (self.release, self.version, self.evaluation, self.input_path, self.date)
        if not all(map(_PLAIN_NAME.fullmatch, names)):
            raise InputError("a name or the date holds characters that none can have.")


class LabelHash(NamedTuple):
    input_path: str
    id: str
    sha256: str


class SampleRow(NamedTuple):
    id: str
    split: str
    note: str


class Mark(NamedTuple):
    """A person's finding on one value, without who they are."""

    mark: str
    day: date


@dataclass(frozen=True)
class Disclosure:
    """One evaluation on one input path, with nothing left in it that is private."""

    statement: Statement
    config: ScoringConfig
    label_hashes: Sequence[LabelHash]  # of the whole version, as its fingerprint is
    sample: Sequence[SampleRow]
    answers: Sequence[Prediction]
    answers_file: str  # as published: a later reader may hold the same answers differently
    scores: Sequence[DocumentScore]
    breakdown: Sequence[CategorisedValue]
    marks: Mapping[tuple[str, str], Mark]  # by document id and value path

    @cached_property
    def summary(self) -> Summary:
        """The totals, from the rows alone."""
        said = self.statement
        unlabelled = [Document(row.id, {}, said.input_path) for row in self.sample]
        summary = summarise(
            unlabelled,
            self.answers,
            self.scores,
            self.config,
            version=said.version,
            fingerprint=said.fingerprint.whole,
        )
        totals = tuple(
            replace(total, figures={**total.figures, CHANCE: said.chance})
            if CHANCE in total.figures
            else total
            for total in summary.totals
        )
        return replace(summary, totals=totals, warnings=())
