"""Where a system loses its points: by cause, by key and by slice."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from cord_pipeline.comparison.slices import SliceScore, slice_scores
from cord_pipeline.model.breakdown import CategorisedValue
from cord_pipeline.model.documents import Document
from cord_pipeline.model.scores import Judgement
from cord_pipeline.publishing.archive.contents import Archive, Entrant, Loss
from cord_pipeline.publishing.contents import CONTAINMENT, Disclosure

Categories = Mapping[tuple[str, str], str]  # by document id and value path


class LostPoints(NamedTuple):
    name: str  # of a cause or a key
    values: int
    share: float  # of a perfect score


def categories_of(breakdown: Iterable[CategorisedValue]) -> Categories:
    return {(value.id, value.path): value.category for value in breakdown}


def cause_of(judgement: Judgement, categories: Categories) -> str:
    """Say why a value is unmatched. Containment has no causes, but its breakdown has categories."""
    if judgement.side == "label":
        return judgement.cause or "not_found"
    category = judgement.protocol == CONTAINMENT and categories.get((judgement.id, judgement.path))
    return judgement.cause or category or "unmatched"


def count_losses(judgements: Iterable[Judgement], disclosure: Disclosure) -> list[Loss]:
    categories = categories_of(disclosure.breakdown)
    outcomes = zip(disclosure.sample, disclosure.outcomes, strict=True)
    unanswered = {row.id for row, outcome in outcomes if outcome.status in ("failed", "missing")}
    counts = Counter(
        (j.id, j.side, j.key, "no_answer" if j.id in unanswered else cause_of(j, categories))
        for j in judgements
        if not j.matched
    )
    return [Loss(*place, values) for place, values in sorted(counts.items())]


def lost_points(entrant: Entrant, by: Literal["cause", "key"]) -> list[LostPoints]:
    """Share each document's loss equally among its unmatched values. The costliest come first."""
    scores = {score.id: score for score in entrant.scores(entrant.judged_by)}
    perfect = math.fsum(score.denominator for score in scores.values())
    unmatched: Counter[str] = Counter()
    for loss in entrant.losses:
        unmatched[loss.id] += loss.values
    values: Counter[str] = Counter()
    shares = defaultdict(list)
    for loss in entrant.losses:
        score, name = scores[loss.id], getattr(loss, by)
        if lost := score.denominator - score.numerator:
            values[name] += loss.values
            shares[name].append(lost * loss.values / unmatched[loss.id] / perfect)
    found = [LostPoints(name, values[name], math.fsum(shares[name])) for name in values]
    return sorted(found, key=lambda lost: (-round(lost.share, 10), lost.name))


def scores_by_slice(archive: Archive, entrant: Entrant) -> dict[str, list[SliceScore]]:
    """Score each attribute's slices under the ranking's protocol, the largest first."""
    if not (scores := entrant.scores(archive.protocol)):
        return {}
    documents = [Document(id, {}, slices=archive.slices.get(id, {})) for id in archive.ids]
    grouped = defaultdict(list)
    for scored in sorted(slice_scores(documents, scores), key=lambda scored: -scored.documents):
        attribute, _, value = scored.name.partition("=")
        grouped[attribute].append(scored._replace(name=value))
    return dict(sorted(grouped.items()))
