"""Scoring a folder's answers afresh, and comparing the result with its rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

from cord_pipeline.model.documents import Document
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.publishing.contents import (
    BREAKDOWN,
    CONTAINMENT,
    COUNTS,
    MANIFEST,
    Disclosure,
    Evidence,
    Format,
)
from cord_pipeline.publishing.format_2.figures import rounded
from cord_pipeline.publishing.verify.consistency import TOLERANCE
from cord_pipeline.publishing.verify.disagreement import Disagreement, compare_file, quoted
from cord_pipeline.scoring.breakdown.categories import SORTERS, break_down
from cord_pipeline.scoring.engine import count_documents, too_slow
from cord_pipeline.scoring.protocols import containment

_BASIS = "the labels and the answers"


def check_scores(
    disclosure: Disclosure, evidence: Evidence, documents: Sequence[Document], written_as: Format
) -> None:
    published = {(score.id, score.protocol): score for score in disclosure.scores}
    protocols = {protocol for _, protocol in published}
    excused = too_slow(documents, evidence.answers, evidence.config) - protocols
    due = [protocol for protocol in written_as.protocols if protocol not in excused]
    for fresh in count_documents(documents, evidence.answers, evidence.config, due):
        said = published.pop((fresh.id, fresh.protocol), None)
        if said is None:
            raise Disagreement(f"{COUNTS} leaves out {fresh.protocol}, which applies.")
        _compare_counts(said, fresh)
    for _, protocol in published:
        raise Disagreement(f"{COUNTS} has {protocol}, which does not apply to these answers.")
    if CONTAINMENT in protocols:
        (chance,) = containment.chance(documents, evidence.answers).values()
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


def check_categories(
    disclosure: Disclosure,
    evidence: Evidence,
    documents: Sequence[Document],
    written_as: Format,
    text: str,
) -> None:
    """`text` is the published `value_breakdown.csv`."""
    schema = frozenset(evidence.config.kinds)
    published = disclosure.statement.breakdown_rules
    rules = published if published in SORTERS else max(SORTERS)
    breakdown = [
        value
        for document, answer in zip(documents, evidence.answers, strict=True)
        for value in break_down(document, answer, evidence.config, schema, rules)
    ]
    derived = written_as.files(replace(disclosure, breakdown=breakdown))[BREAKDOWN]
    compare_file(BREAKDOWN, text, derived, _BASIS)
