"""What must hold among a folder's rows, whatever the labels are."""

import math
from collections import Counter
from collections.abc import Iterator

from cord_pipeline.model.breakdown import MATCH
from cord_pipeline.model.fingerprints import config_hash, digest
from cord_pipeline.model.scores import DocumentScore, current_protocol
from cord_pipeline.publishing.contents import (
    BREAKDOWN,
    CONFIG,
    CONTAINMENT,
    COUNTS,
    MANIFEST,
    Disclosure,
    Evidence,
    Format,
    Statement,
)
from cord_pipeline.publishing.verify.disagreement import Disagreement, quoted
from cord_pipeline.scoring.protocols.registry import find_protocol

TOLERANCE = 1e-9


def check_consistency(disclosure: Disclosure, written_as: Format) -> None:
    said, evidence = disclosure.statement, disclosure.evidence
    if evidence:
        _check_evidence(said, evidence)
    headline = said.headline or (evidence and evidence.config.headline)
    if headline not in written_as.protocols:
        raise Disagreement(f"The headline is no protocol of format {written_as.number}.")
    if not 0 <= (said.chance or 0) <= 1:
        raise Disagreement(f"{MANIFEST}: the chance score is not between 0 and 1.")
    values = Counter(value.id for value in disclosure.breakdown)
    matches = Counter(value.id for value in disclosure.breakdown if value.category == MATCH)
    for score in disclosure.scores:
        faults = list(_impossibilities(score))
        if score.protocol == CONTAINMENT and score.our_n != values[score.id]:
            faults.append(f"our_n is {score.our_n}, but {BREAKDOWN} has {values[score.id]} values")
        if score.protocol == CONTAINMENT and score.supported != matches[score.id]:
            faults.append(
                f"supported is {score.supported}, but {BREAKDOWN} has {matches[score.id]} matches"
            )
        if faults:
            raise Disagreement(f"{COUNTS}, idx {quoted(score.id)}, {score.protocol}: {faults[0]}.")


def _check_evidence(said: Statement, evidence: Evidence) -> None:
    if config_hash(evidence.config) != said.fingerprint.scoring:
        raise Disagreement(f"{CONFIG} is not the config that the version's fingerprint covers.")
    frozen = str(evidence.config.headline)
    if said.headline not in (None, current_protocol(frozen)):
        raise Disagreement(f"{MANIFEST}: its headline is not the one that {CONFIG} froze.")
    if digest([entry.sha256 for entry in evidence.label_hashes]) != said.fingerprint.labels:
        raise Disagreement(f"{MANIFEST}: its documents are not those of the version's fingerprint.")


def _impossibilities(score: DocumentScore) -> Iterator[str]:
    if score.denominator not in _possible_denominators(score):
        yield "the denominator does not follow from the counts"
    if score.numerator > score.denominator + TOLERANCE:
        yield "the numerator is above the denominator"
    if (score.hit or 0) > (score.gt_n or 0) or (score.supported or 0) > (score.our_n or 0):
        yield "more values match than there are"
    if (score.partial or 0) > (score.hit or 0):
        yield "partial is above hit"
    if score.hit is not None:
        # Macro or pooled, one document's F1 is the harmonic mean of its two shares.
        recall, precision = score.recall or 0, score.precision or 0
        f1 = 2 * recall * precision / (recall + precision) if recall and precision else 0
        if not math.isclose(score.score or 0, f1, abs_tol=TOLERANCE):
            yield f"its score is {score.score}, but its counts give {f1:.6f}"


def _possible_denominators(score: DocumentScore) -> tuple[float, ...]:
    """A document's weight is not the publisher's to choose."""
    if score.gt_n is None:
        return (0, 1)
    if find_protocol(score.protocol).averaging == "macro":
        return (min(score.gt_n, 1),)
    return (score.gt_n + (score.our_n or 0),)
