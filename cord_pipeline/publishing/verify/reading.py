"""From a folder's files back to the `Disclosure` that they claim to be written from.

Only what nothing else determines is read. The rest is checked by writing the files again.
"""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TypeVar

from cord_pipeline.formats.config import parse_settings
from cord_pipeline.formats.tabular.spreadsheet import unescape
from cord_pipeline.model.breakdown import AUDIT_MARKS, MISREAD, CategorisedValue
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.predictions import ERROR_KINDS, STATUSES
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.publishing.contents import (
    ANSWERS,
    AUDIT,
    BREAKDOWN,
    CONFIG,
    CONTAINMENT,
    COUNTS,
    MANIFEST,
    SAMPLE,
    SCORES,
    UNREVIEWED,
    Disclosure,
    Evidence,
    Format,
    LabelHash,
    Language,
    Mark,
    Outcome,
    SampleRow,
)
from cord_pipeline.publishing.format_2.tables import outcome_cell
from cord_pipeline.publishing.verify.answers import read_answers
from cord_pipeline.publishing.verify.disagreement import Disagreement, csv_rows, quoted
from cord_pipeline.publishing.verify.manifest import FORMATS, Manifest

Row = TypeVar("Row")

_LARGEST_COUNT = 10**9


@dataclass(frozen=True)
class _Tables:
    texts: Mapping[str, str]
    format: Format

    def cells(self, name: str) -> list[list[str]]:
        return [[unescape(cell) for cell in row] for row in csv_rows(self.texts[name])][1:]

    def read(
        self, name: str, ids: Sequence[str], read: Callable[[int, list[str]], Row]
    ) -> list[Row]:
        """Read a table that must have a row for each id. `read` gets its position and its cells."""
        rows, width = self.cells(name), self.format.columns[name].count(",") + 1
        if len(rows) != len(ids):
            pairs = enumerate(zip(ids, rows, strict=False))
            at = next((at for at, (id, row) in pairs if row[:1] != [id]), min(len(rows), len(ids)))
            raise Disagreement(
                f"{name} has {len(rows):,} rows, but the other files call for {len(ids):,}. "
                f"They part at or before row {at + 2}."
            )
        read_rows = []
        for position, row in enumerate(rows):
            try:
                if len(row) != width:
                    raise ValueError(f"it has {len(row)} cells")
                read_rows.append(read(position, row))
            except ValueError as error:
                place = f"{name}, row {position + 2} (idx {quoted(ids[position])})"
                raise Disagreement(f"{place}: {error}.") from error
        return read_rows


def read_disclosure(manifest: Manifest, texts: Mapping[str, str]) -> Disclosure:
    said, tables = manifest.statement, _Tables(texts, FORMATS[manifest.format])
    if manifest.figures_only:
        evidence = None
        sample = [SampleRow(f"#{n}", "", "") for n in range(1, len(tables.cells(SAMPLE)) + 1)]
        ids = [row.id for row in sample]
        outcomes = tables.read(SCORES, ids, lambda _, row: _outcome(*row[-2:]))
    else:
        evidence = _read_evidence(manifest, texts)
        ids = [answer.id for answer in evidence.answers]
        sample = tables.read(SAMPLE, ids, lambda at, row: SampleRow(ids[at], *row[1:]))
        outcomes = [Outcome.of(answer) for answer in evidence.answers]
    scores = _read_scores(tables, ids)
    breakdown = []
    if any(score.protocol == CONTAINMENT for score in scores):
        breakdown = _read_breakdown(tables, evidence, ids, said.language)
    marks = _read_marks(tables, breakdown) if AUDIT in texts else {}
    return Disclosure(said, sample, outcomes, scores, breakdown, marks, evidence)


def _read_evidence(manifest: Manifest, texts: Mapping[str, str]) -> Evidence:
    path, hashes = manifest.statement.input_path, [LabelHash(*entry) for entry in manifest.labels]
    ids = [entry.id for entry in hashes if entry.input_path == path]
    if not ids or len({entry[:2] for entry in hashes}) < len(hashes):
        raise Disagreement(f"{MANIFEST} lists no documents, or lists one twice.")
    answers = read_answers(texts[ANSWERS], path, ids)
    return Evidence(read_config_text(texts), texts[CONFIG], answers, texts[ANSWERS], hashes)


def read_config_text(texts: Mapping[str, str]) -> ScoringConfig:
    try:
        table = tomllib.loads(texts[CONFIG]).get("scoring")
        return parse_settings(ScoringConfig, table, Path(CONFIG), "scoring")
    except (ValueError, RecursionError) as error:
        raise Disagreement(f"{CONFIG} cannot be read: {quoted(str(error))}") from error


def _outcome(sec: str, cell: str) -> Outcome:
    seconds = _number(sec) if sec else None
    possible = (Outcome(status, kind, seconds) for status in STATUSES for kind in ERROR_KINDS)
    if found := next((outcome for outcome in possible if outcome_cell(outcome) == cell), None):
        return found
    raise ValueError(f"there is no outcome {quoted(cell)}")


def _read_scores(tables: _Tables, ids: Sequence[str]) -> list[DocumentScore]:
    named = {row[1] for row in tables.cells(COUNTS) if len(row) > 1}
    if unknown := sorted(named.difference(tables.format.protocols)):
        raise Disagreement(
            f"{COUNTS} names the protocol {quoted(unknown[0])}, "
            f"which format {tables.format.number} does not have."
        )
    if not named:
        raise Disagreement(f"{COUNTS} has no rows.")
    keys = [(id, protocol) for id in ids for protocol in sorted(named)]

    def read(position: int, row: list[str]) -> DocumentScore:
        numerator, denominator = map(_number, row[2:4])
        counts = [int(_number(cell)) if cell else None for cell in row[4:]]
        return DocumentScore(*keys[position], numerator, denominator, *counts)

    return tables.read(COUNTS, [id for id, _ in keys], read)


def _number(cell: str) -> float:
    if not 0 <= (number := float(cell)) <= _LARGEST_COUNT:
        raise ValueError(f"{quoted(cell)} cannot be a count")
    return abs(number)


def _read_breakdown(
    tables: _Tables, evidence: Evidence | None, ids: Sequence[str], language: Language
) -> list[CategorisedValue]:
    """The answers say which values there are. Without them, the rows are taken at their word."""
    names = tables.format.category_names(language)
    categories, known = {name: category for category, name in names.items()}, set(ids)
    values = [(a.id, value) for a in evidence.answers for value in a.values()] if evidence else []

    def read(position: int, row: list[str]) -> CategorisedValue:
        id, _, source, name, nearest = row
        if name not in categories:
            raise ValueError(f"there is no category {quoted(name)}")
        if evidence:
            id, value = values[position]
            found = (value.path, value.text, value.source, categories[name], nearest or None)
            return CategorisedValue(id, *found)
        if id not in known or source not in ("field", "cell", "text_block"):
            raise ValueError("there is no such document or source")
        return CategorisedValue(id, str(position), "", source, categories[name], None)

    listed = ["".join(row[:1]) for row in tables.cells(BREAKDOWN)]
    return tables.read(BREAKDOWN, [id for id, _ in values] if evidence else listed, read)


def _read_marks(
    tables: _Tables, breakdown: Sequence[CategorisedValue]
) -> dict[tuple[str, str], Mark]:
    keys = [(value.id, value.path) for value in breakdown if value.category == MISREAD]

    def read(_: int, row: list[str]) -> Mark | None:
        *_cells, mark, day = row
        if mark not in (*AUDIT_MARKS, UNREVIEWED):
            raise ValueError(f"there is no mark {quoted(mark)}")
        return None if mark == UNREVIEWED else Mark(mark, date.fromisoformat(day))

    rows = tables.read(AUDIT, [id for id, _ in keys], read)
    if not any(rows):
        raise Disagreement(f"{AUDIT} holds no mark.")
    return {key: mark for key, mark in zip(keys, rows, strict=True) if mark}
