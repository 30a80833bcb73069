"""Checking a folder against the labels: their fingerprint, then the answers scored afresh."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cord_pipeline.model.documents import DEFAULT_PATH, Document
from cord_pipeline.model.fingerprints import labels_hash
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.publishing.contents import (
    BREAKDOWN,
    CONTAINMENT,
    COUNTS,
    MANIFEST,
    Disclosure,
)
from cord_pipeline.publishing.format_2.figures import rounded
from cord_pipeline.publishing.format_2.rendering import with_line_feeds
from cord_pipeline.publishing.format_2.tables import table_files
from cord_pipeline.publishing.verify.consistency import TOLERANCE
from cord_pipeline.publishing.verify.disagreement import Disagreement, compare_file, quoted
from cord_pipeline.scoring.breakdown.categories import break_down, schema_of
from cord_pipeline.scoring.engine import count_documents
from cord_pipeline.scoring.protocols import containment

_BASIS = "the labels and the answers"

# None of these may be left out where it applies. Later protocols may: a folder can be older.
_FIRST_PROTOCOLS = (
    *("containment/1", "fields/1", "tree/1", "rows/1"),
    *("anls/1", "normalized/1", "entities/1"),
)


class Matched(NamedTuple):
    sample: list[Document]
    unsampled: int  # documents of the sample's input path that the source has besides


def match_labels(disclosure: Disclosure, source: Sequence[Document]) -> Matched:
    """Labels that name no input path are taken to be those of the published one."""
    path = disclosure.statement.input_path
    if all(document.input_path == DEFAULT_PATH for document in source):
        source = [replace(document, input_path=path) for document in source]
    by_key = {document.key: document for document in source}
    sample, known = [], []
    for input_path, id, expected in disclosure.label_hashes:
        document = by_key.get((input_path, id))
        if document is None and input_path != path:
            continue
        if document is None:
            raise Disagreement(f"The labels lack the document {quoted(id)}, which was scored.")
        if labels_hash(document) != expected:
            raise Disagreement(
                f"The labels of the document {quoted(id)} are not those that were frozen."
            )
        known.append(document)
        if input_path == path:
            sample.append(document)
    unsampled = {d.id: d for d in source if d.input_path == path}
    for document in sample:
        del unsampled[document.id]
    frozen = {each.sha256 for each in disclosure.label_hashes}
    if hidden := next((id for id, d in unsampled.items() if labels_hash(d) in frozen), None):
        raise Disagreement(f"The document {quoted(hidden)} is in the version, but was left out.")
    keys, schema = schema_of(known), set(disclosure.config.kinds)
    if not keys <= schema or (len(known) == len(disclosure.label_hashes) and keys != schema):
        raise Disagreement("The labels' keys are not those that the README says they cover.")
    return Matched(sample, len(unsampled))


def check_scores(disclosure: Disclosure, documents: Sequence[Document]) -> None:
    published = {(score.id, score.protocol): score for score in disclosure.scores}
    protocols = {protocol for _, protocol in published}
    asked = protocols.union(_FIRST_PROTOCOLS)
    for fresh in count_documents(documents, disclosure.answers, disclosure.config, asked):
        said = published.pop((fresh.id, fresh.protocol), None)
        if said is None:
            raise Disagreement(f"{COUNTS} leaves out {fresh.protocol}, which applies.")
        _compare_counts(said, fresh)
    for _, protocol in published:
        raise Disagreement(f"{COUNTS} has {protocol}, which does not apply to these answers.")
    if CONTAINMENT in protocols:
        (chance,) = containment.chance(documents, disclosure.answers).values()
        if not _close(disclosure.statement.chance, chance):
            raise Disagreement(
                f"{MANIFEST}: the chance score is {disclosure.statement.chance}, "
                f"but {_BASIS} give {rounded(chance, 10)}."
            )


def _compare_counts(said: DocumentScore, fresh: DocumentScore) -> None:
    for column in DocumentScore._fields[2:]:
        published, right = getattr(said, column), getattr(fresh, column)
        if not _close(published, right):
            raise Disagreement(
                f"{COUNTS}, idx {quoted(said.id)}, {said.protocol}: "
                f"{column} is {published}, but {_BASIS} give {right}."
            )


def _close(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return one is other
    return math.isclose(one, other, abs_tol=TOLERANCE)


def check_categories(disclosure: Disclosure, documents: Sequence[Document], text: str) -> None:
    """`text` is the published `value_breakdown.csv`."""
    schema = frozenset(disclosure.config.kinds)
    breakdown = [
        value
        for document, answer in zip(documents, disclosure.answers, strict=True)
        for value in break_down(document, answer, disclosure.config, schema)
    ]
    derived = table_files(replace(disclosure, breakdown=breakdown))[BREAKDOWN]
    compare_file(BREAKDOWN, text, with_line_feeds(derived), _BASIS)
