"""From a folder's files back to the `Disclosure` that they claim to be written from.

Only what nothing else determines is read. The rest is checked by writing the files again.
"""

import json
import tomllib
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TypeVar

from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.config import parse_settings
from cord_pipeline.model.breakdown import AUDIT_MARKS, CATEGORIES, MISREAD, CategorisedValue
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction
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
    UNREVIEWED,
    Disclosure,
    LabelHash,
    Language,
    Mark,
    SampleRow,
)
from cord_pipeline.publishing.format_2.figures import category_name
from cord_pipeline.publishing.format_2.spreadsheet import unescape
from cord_pipeline.publishing.format_2.tables import COLUMNS
from cord_pipeline.publishing.verify.disagreement import Disagreement, csv_rows, quoted
from cord_pipeline.publishing.verify.manifest import Manifest
from cord_pipeline.scoring.protocols.registry import PROTOCOLS

Row = TypeVar("Row")

_LARGEST_COUNT = 10**9


def read_disclosure(manifest: Manifest, texts: Mapping[str, str]) -> Disclosure:
    said = manifest.statement
    label_hashes = [LabelHash(*entry) for entry in manifest.labels]
    ids = [each.id for each in label_hashes if each.input_path == said.input_path]
    if not ids or len({each[:2] for each in label_hashes}) < len(label_hashes):
        raise Disagreement(f"{MANIFEST} lists no documents, or lists one twice.")
    answers = _read_answers(texts[ANSWERS], said.input_path, ids)
    scores = _read_scores(texts, ids)
    contained = any(score.protocol == CONTAINMENT for score in scores)
    breakdown = _read_breakdown(texts, answers if contained else [], said.language)
    return Disclosure(
        statement=said,
        config=_read_config(texts[CONFIG]),
        label_hashes=label_hashes,
        sample=_read_rows(texts, SAMPLE, ids, lambda at, row: SampleRow(ids[at], *row[1:])),
        answers=answers,
        answers_file=texts[ANSWERS],
        scores=scores,
        breakdown=breakdown,
        marks=_read_marks(texts, breakdown) if AUDIT in texts else {},
    )


def _read_rows(
    texts: Mapping[str, str],
    name: str,
    ids: Sequence[str],
    read: Callable[[int, list[str]], Row],
) -> list[Row]:
    """A table that must have a row for each of `ids`. `read` gets its position and its cells."""
    rows = [[unescape(cell) for cell in row] for row in csv_rows(texts[name])][1:]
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
            if len(row) != len(COLUMNS[name]):
                raise ValueError(f"it has {len(row)} cells")
            read_rows.append(read(position, row))
        except ValueError as error:
            place = f"{name}, row {position + 2} (idx {quoted(ids[position])})"
            raise Disagreement(f"{place}: {error}.") from error
    return read_rows


def _read_answers(text: str, input_path: str, ids: Sequence[str]) -> list[Prediction]:
    records = []
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise Disagreement(f"{ANSWERS}, line {number}: it is not a JSON object.")
        records.append(record)
    try:
        answers = read_predictions(records)
    except InputError as error:
        raise Disagreement(f"{ANSWERS} cannot be read: {quoted(str(error))}") from error
    for number, (answer, id) in enumerate(zip(answers, ids, strict=False), 1):
        if answer.key != (input_path, id):
            raise Disagreement(f"{ANSWERS}, line {number}: it is not the answer for {quoted(id)}.")
    if len(answers) != len(ids):
        raise Disagreement(f"{ANSWERS} has {len(answers):,} answers for {len(ids):,} documents.")
    return answers


def _read_config(text: str) -> ScoringConfig:
    try:
        table = tomllib.loads(text).get("scoring")
        return parse_settings(ScoringConfig, table, Path(CONFIG), "scoring")
    except (ValueError, RecursionError) as error:
        raise Disagreement(f"{CONFIG} cannot be read: {quoted(str(error))}") from error


def _read_scores(texts: Mapping[str, str], ids: Sequence[str]) -> list[DocumentScore]:
    named = {row[1] for row in csv_rows(texts[COUNTS]) if len(row) > 1} - {"protocol"}
    if unknown := sorted(named - {protocol.id for protocol in PROTOCOLS}):
        raise Disagreement(
            f"{COUNTS} names the protocol {quoted(unknown[0])}, which this release does not know."
        )
    if not named:
        raise Disagreement(f"{COUNTS} has no rows.")
    keys = [(id, protocol) for id in ids for protocol in sorted(named)]

    def read(position: int, row: list[str]) -> DocumentScore:
        numerator, denominator = map(_number, row[2:4])
        counts = [int(_number(cell)) if cell else None for cell in row[4:]]
        return DocumentScore(*keys[position], numerator, denominator, *counts)

    return _read_rows(texts, COUNTS, [id for id, _ in keys], read)


def _number(cell: str) -> float:
    if not 0 <= (number := float(cell)) <= _LARGEST_COUNT:
        raise ValueError(f"{quoted(cell)} cannot be a count")
    return abs(number)


def _read_breakdown(
    texts: Mapping[str, str], answers: Sequence[Prediction], language: Language
) -> list[CategorisedValue]:
    categories = {category_name(category, language): category for category in CATEGORIES}
    values = [(answer.id, value) for answer in answers for value in answer.values()]

    def read(position: int, row: list[str]) -> CategorisedValue:
        (id, value), (*_, name, nearest) = values[position], row
        if name not in categories:
            raise ValueError(f"there is no category {quoted(name)}")
        category = categories[name]
        return CategorisedValue(id, value.path, value.text, value.source, category, nearest or None)

    return _read_rows(texts, BREAKDOWN, [id for id, _ in values], read)


def _read_marks(
    texts: Mapping[str, str], breakdown: Sequence[CategorisedValue]
) -> dict[tuple[str, str], Mark]:
    keys = [(value.id, value.path) for value in breakdown if value.category == MISREAD]

    def read(_: int, row: list[str]) -> Mark | None:
        *_cells, mark, day = row
        if mark not in (*AUDIT_MARKS, UNREVIEWED):
            raise ValueError(f"there is no mark {quoted(mark)}")
        return None if mark == UNREVIEWED else Mark(mark, date.fromisoformat(day))

    rows = _read_rows(texts, AUDIT, [id for id, _ in keys], read)
    if not any(rows):
        raise Disagreement(f"{AUDIT} holds no mark.")
    return {key: mark for key, mark in zip(keys, rows, strict=True) if mark}
