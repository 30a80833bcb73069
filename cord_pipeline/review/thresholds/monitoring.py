"""Checks a threshold's promise against the reviewed sample of what passed it."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import bdtrc

from cord_pipeline.review.thresholds.scorer import Scorer, is_chosen
from cord_pipeline.scoring.statistics.verdicts import ALPHA
from cord_pipeline.store.database import Database, reads, writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.thresholds import (
    Threshold,
    list_thresholds,
    load_passing,
    requeue_passed,
)

RECENT = 50
"""The latest of the sample are tested apart, so that a long good past cannot hide a change."""


@dataclass(frozen=True)
class PromiseCheck:
    threshold: Threshold
    passing: int  # documents, the sample included
    sampled: int
    reviewed: int  # of the sample
    wrong: int  # of those, in a key that the threshold promises for
    recently_wrong: int
    is_broken: bool


@reads
def check_promises(db: Database) -> list[PromiseCheck]:
    return [check_promise(db, threshold) for threshold in list_thresholds(db)]


@reads
def check_promise(db: Database, threshold: Threshold) -> PromiseCheck:
    passing = load_passing(db, threshold.number)
    promised = threshold.keys or list(Scorer.restore(threshold.scorer).config.keys)
    wrong = [any(is_chosen(key, promised) for key in keys) for keys in passing.corrected_keys]
    return PromiseCheck(
        threshold,
        passing.documents,
        passing.sampled,
        len(wrong),
        sum(wrong),
        sum(wrong[-RECENT:]),
        breaks_promise(wrong, threshold.max_error),
    )


def broken_promises(checks: Sequence[PromiseCheck]) -> list[PromiseCheck]:
    """List the broken ones that no later threshold of the same system has taken over from."""
    latest = {(check.threshold.system, check.threshold.input_path): check for check in checks}
    return [check for check in latest.values() if check.is_broken]


def requeue_broken(home: Home, checks: Sequence[PromiseCheck]) -> int:
    """Send to review what the broken thresholds passed, and count it."""
    with writing(home) as db:
        return sum(requeue_passed(db, c.threshold.number) for c in checks if c.is_broken)


def breaks_promise(wrong: Sequence[bool], max_error: float) -> bool:
    """Tell whether a sample, oldest first, has too many errors to be chance: a binomial test."""
    parts = [wrong, wrong[-RECENT:]] if len(wrong) > RECENT else [wrong]
    return any(bdtrc(sum(part) - 1, len(part), max_error) < ALPHA / len(parts) for part in parts)
