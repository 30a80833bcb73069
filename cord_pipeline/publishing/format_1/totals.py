"""What the rows of a format 1 folder add up to. Frozen."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.publishing.contents import Disclosure

MAIN_FIGURES = {
    "containment/1": "f1_macro",
    "fields/1": "f1_pooled",
    "tree/1": "accuracy_macro",
    "rows/1": "f1_pooled",
    "anls/1": "score_macro",
    "normalized/1": "f1_pooled",
    "entities/1": "f1_pooled",
}


class Total(NamedTuple):
    protocol: str
    name: str
    main: str
    figures: dict[str, float | None]
    interval: list[float] | None
    partial_matches: int | None
    signature: str


class Summary(NamedTuple):
    documents: int
    headline: str
    totals: list[Total]
    lead: Total
    containment: Total | None
    statuses: dict[str, int]
    repairs: dict[str, int]


def summarise(disclosure: Disclosure) -> Summary:
    said, evidence = disclosure.statement, disclosure.evidence
    assert evidence, "format 1 has no folder of figures only"
    totals = {}
    for protocol, main in MAIN_FIGURES.items():
        if scores := [score for score in disclosure.scores if score.protocol == protocol]:
            name, averaging = protocol.removesuffix("/1"), main.rpartition("_")[2]
            version = f"{said.version}#{said.fingerprint.whole[:12]}"
            partial = None if scores[0].partial is None else _sum(scores, "partial")
            figures = _figures(name, main, scores, said.chance)
            signature = "|".join((version, protocol, said.input_path, averaging))
            totals[protocol] = Total(
                protocol, name, main, figures, _interval(scores), partial, signature
            )
    statuses = Counter(outcome.status for outcome in disclosure.outcomes)
    repairs = Counter(repair for answer in evidence.answers for repair in answer.repairs)
    headline = str(evidence.config.headline)
    return Summary(
        documents=len(disclosure.sample),
        headline=headline,
        totals=list(totals.values()),
        lead=totals.get(headline) or next(iter(totals.values())),
        containment=totals.get("containment/1"),
        statuses={name: statuses[name] for name in ("answered", "empty", "failed", "missing")},
        repairs=dict(sorted(repairs.items())),
    )


def ratio(numerator: float | None, denominator: float | None) -> float | None:
    return numerator / denominator if numerator is not None and denominator else None


def _figures(
    name: str, main: str, scores: Sequence[DocumentScore], chance: float | None
) -> dict[str, float | None]:
    value = ratio(sum(s.numerator for s in scores), sum(s.denominator for s in scores))
    hit, predicted = _sum(scores, "hit"), _sum(scores, "our_n")
    recall = ratio(hit, _sum(scores, "gt_n"))
    if name == "containment":
        precision = ratio(_sum(scores, "supported"), predicted)
        return {
            "recall_macro": _mean(ratio(s.hit, s.gt_n) for s in scores),
            "precision_macro": _mean(ratio(s.supported, s.our_n) for s in scores),
            "f1_macro": value,
            "recall_pooled": recall,
            "precision_pooled": precision,
            "f1_pooled": recall and precision and 2 * recall * precision / (recall + precision),
            "f1_chance": chance,
        }
    if main != "f1_pooled":
        return {main: value}
    figures = {"precision_pooled": ratio(hit, predicted), "recall_pooled": recall, main: value}
    if name in ("rows", "normalized"):
        figures["aligned_pooled"] = ratio(hit, hit + _sum(scores, "edits"))
    return figures


def _sum(scores: Sequence[DocumentScore], count: str) -> int:
    return sum(getattr(score, count) or 0 for score in scores)


def _mean(figures: Iterable[float | None]) -> float | None:
    defined = [figure for figure in figures if figure is not None]
    return ratio(math.fsum(defined), len(defined))


def _interval(scores: Sequence[DocumentScore]) -> list[float] | None:
    """Take the middle 95% of 2,000 seeded resamples of whole documents."""
    import numpy as np

    terms = np.array([(score.numerator, score.denominator) for score in scores], dtype=float)
    if np.count_nonzero(terms[:, 1]) < 2:
        return None
    random, n = np.random.RandomState(0), len(scores)
    draws = (random.randint(n, size=n, dtype=np.int32) for _ in range(2_000))
    sums = np.array([np.bincount(drawn, minlength=n) @ terms for drawn in draws])
    figures = sorted(float(above / below) for above, below in sums if below > 0)
    tail = len(figures) // 40
    return [round(figures[tail], 9), round(figures[-1 - tail], 9)]
