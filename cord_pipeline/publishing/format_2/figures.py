"""The figures that a folder's rows add up to, and `breakdown_summary.json`, which lists them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cord_pipeline.model.breakdown import AUDIT_MARKS, KOREAN_NAMES, MISREAD
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import STATUSES, Prediction
from cord_pipeline.model.scores import Summary, ratio
from cord_pipeline.publishing.contents import (
    CHANCE,
    CONTAINMENT,
    UNREVIEWED,
    Disclosure,
    Language,
)
from cord_pipeline.publishing.format_2.wording import disclosure_words
from cord_pipeline.scoring.breakdown.totals import count_categories, hypothetical_precision
from cord_pipeline.scoring.totals import summarise

_HYPOTHETICAL = {"en": "hypothetical_precision", "ko": "가상_precision_범위제외"}


def rounded(figure: float | None, places: int = 6) -> float | None:
    # Twice, so that the last bits of a sum, which differ between Pythons, cannot decide a tie.
    return None if figure is None else round(round(float(figure), 10), places)


def category_names(language: Language) -> dict[str, str]:
    return KOREAN_NAMES if language == "ko" else {category: category for category in KOREAN_NAMES}


def summary_of(disclosure: Disclosure) -> Summary:
    """Add up the totals from the rows alone, so that a folder of figures only has them too."""
    said, evidence = disclosure.statement, disclosure.evidence
    summary = summarise(
        [Document(row.id, {}, said.input_path) for row in disclosure.sample],
        [Prediction(row.id, said.input_path) for row in disclosure.sample],
        disclosure.scores,
        ScoringConfig(headline=said.headline or (evidence.config.headline if evidence else None)),
        version=said.version,
        fingerprint=said.fingerprint.whole,
    )
    totals = tuple(
        replace(total, figures={**total.figures, CHANCE: said.chance})
        if CHANCE in total.figures
        else total
        for total in summary.totals
    )
    statuses = Counter(outcome.status for outcome in disclosure.outcomes)
    answers = evidence.answers if evidence else ()
    repairs = Counter(repair for answer in answers for repair in answer.repairs)
    return replace(
        summary,
        totals=totals,
        statuses={status: statuses[status] for status in STATUSES},
        repairs=dict(sorted(repairs.items())),
        warnings=(),
        started_from={origin.system: origin.documents for origin in said.started_from},
    )


def audit_counts(disclosure: Disclosure) -> dict[str, int]:
    """They add up to the category's count, because unreviewed values are among them."""
    marked = Counter(mark.mark for mark in disclosure.marks.values())
    values = count_categories(disclosure.breakdown)[MISREAD]
    return {mark: marked[mark] for mark in AUDIT_MARKS} | {UNREVIEWED: values - marked.total()}


def audit_dates(disclosure: Disclosure) -> tuple[str, str]:
    days = [mark.day for mark in disclosure.marks.values()]
    return min(days).isoformat(), max(days).isoformat()


def summary_record(disclosure: Disclosure, summary: Summary) -> dict[str, Any]:
    """Containment and its breakdown first, then every protocol, then the audit."""
    said = disclosure.statement
    names = category_names(said.language)
    containment = summary.total(CONTAINMENT)
    figures = _all_rounded(containment.figures) if containment else {}
    counts = count_categories(disclosure.breakdown)
    record = {
        "signature": str(summary.signature(containment or summary.lead)),
        "documents": summary.documents,
        "statuses": dict(summary.statuses),
        "repairs": dict(summary.repairs) if disclosure.evidence else None,
        "predicted_values": len(disclosure.breakdown),
        "breakdown_rules": said.breakdown_rules,
        "categories": _with_shares({names[c]: n for c, n in counts.items()}),
        **{
            averaging: {n: figures.get(f"{n}_{averaging}") for n in ("recall", "precision", "f1")}
            for averaging in ("macro", "pooled")
        },
        "measured_precision_pooled": figures.get("precision_pooled"),
        _HYPOTHETICAL[said.language]: rounded(hypothetical_precision(counts)),
        "hypothetical_precision_warning": disclosure_words(said.language)["hypothetical_warning"],
        CHANCE: figures.get(CHANCE),
        "partial_matches": containment and containment.partial_matches,
        "headline": summary.headline,
        "started_from": dict(summary.started_from),
        "scores": {total.name: _all_rounded(total.figures) for total in summary.totals},
        "intervals": {
            total.name: {total.main: total.interval and [rounded(end) for end in total.interval]}
            for total in summary.totals
        },
        "signatures": {total.name: str(summary.signature(total)) for total in summary.totals},
    }
    if disclosure.marks:
        first, last = audit_dates(disclosure)
        record["audit"] = {
            "category": names[MISREAD],
            "values": counts[MISREAD],
            "first_date": first,
            "last_date": last,
            "marks": _with_shares(audit_counts(disclosure)),
        }
    return record


def _all_rounded(figures: Mapping[str, float | None]) -> dict[str, float | None]:
    return {name: rounded(figure) for name, figure in figures.items()}


def _with_shares(counts: Mapping[str, int]) -> dict[str, dict[str, float | None]]:
    total = sum(counts.values())
    return {name: {"count": n, "share": rounded(ratio(n, total))} for name, n in counts.items()}
