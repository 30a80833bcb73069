"""An answer's scores at the moment when it is queued, as the rows that keep them."""

from dataclasses import dataclass

from cord_pipeline.model.predictions import Prediction, answer_record
from cord_pipeline.review.field_scores import (
    FieldScore,
    PastAccuracy,
    badge_of,
    base_scores,
    score_fields,
)
from cord_pipeline.review.fields import predicted_fields
from cord_pipeline.review.rules.checking import check_fields
from cord_pipeline.review.rules.settings import Rules, suggest_rule_set, with_rule_set
from cord_pipeline.store.tables import Row

_UNANSWERED = {
    "failed": "The system failed",
    "missing": "The system gave no answer",
    "empty": "The system found nothing",
    "answered": "The answer holds no values",
}


@dataclass(frozen=True)
class ScoredAnswer:
    status: str
    columns: Row  # of `review_documents`
    fields: list[Row]  # of `review_fields`


def score_answer(
    prediction: Prediction, past: PastAccuracy, own_rules: Rules, usual_rule_set: str
) -> ScoredAnswer:
    """`usual_rule_set` serves where the answer has too few keys to suggest one."""
    fields = predicted_fields(prediction)
    rule_set = suggest_rule_set(field.key for field in fields)
    rule_set = usual_rule_set if rule_set == "none" else rule_set
    rules = with_rule_set(own_rules, rule_set)
    violations = check_fields(fields, rules)
    scores = score_fields(fields, base_scores(prediction, past), violations, rules)
    missing = [f"{each.key}: {each.message}" for each in violations if each.kind == "required"]
    lowest: float = 0
    reason: str | None
    if not fields:
        reason = why_unanswered(prediction)
    elif missing:
        reason = missing[0]
    else:
        worst = min(fields, key=lambda field: scores[field.number].score)
        lowest, reason = scores[worst.number].score, _reason(worst.key, scores[worst.number])
    badges = [each.badge for each in scores.values()]
    columns = {
        "status": prediction.status,
        "answer": answer_record(prediction),
        "rule_set": rule_set,
        "score": lowest,
        "badge": badge_of(lowest, rules),
        "reason": reason,
        "fields": len(fields),
        "errors": badges.count("error") + len(missing),
        "warnings": badges.count("warning"),
    }
    field_rows: list[Row] = [
        {
            "field": field.number,
            "path": field.path,
            "key": field.key,
            "value": field.predicted,
            "basis": scored.base.basis,
            "base": scored.base.score,
            "base_reason": scored.base.reason,
            "score": scored.score,
            "badge": scored.badge,
        }
        for field, scored in zip(fields, scores.values(), strict=True)
    ]
    return ScoredAnswer(prediction.status, columns, field_rows)


def why_unanswered(prediction: Prediction) -> str:
    cause = f": {prediction.err}" if prediction.err else ""
    return _UNANSWERED[prediction.status] + cause


def _reason(key: str, scored: FieldScore) -> str | None:
    reason = scored.violations[0].message if scored.violations else scored.base.reason
    return reason and f"{key}: {reason}"
