"""An answer's scores at the moment when it is queued, as the rows that keep them."""

from collections.abc import Sequence
from dataclasses import dataclass

from cord_pipeline.model.predictions import Prediction, answer_record
from cord_pipeline.model.schema import Schema
from cord_pipeline.review.field_scores import (
    BADGES,
    Base,
    FieldScore,
    PastAccuracy,
    badge_of,
    base_scores,
    score_fields,
)
from cord_pipeline.review.fields import Field, predicted_fields, with_disputes
from cord_pipeline.review.labelling.disputes import find_disputes
from cord_pipeline.review.labelling.form import check_form, form_rules
from cord_pipeline.review.rules.checking import Violation, check_fields
from cord_pipeline.review.rules.settings import Rules, suggest_rule_set, with_rule_set
from cord_pipeline.review.thresholds.screening import ScreenedAnswer
from cord_pipeline.store.review.queue import NO_SYSTEM, Answers
from cord_pipeline.store.tables import Row

DISPUTED_SCORE = 50
"""Of two answers that differ, at most one is right."""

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


def check_document(
    fields: Sequence[Field], configured: Rules, rule_set: str, schema: Schema | None
) -> tuple[Rules, list[Violation]]:
    """Return the rules that apply to a queued document, and those that its fields break."""
    rules = with_rule_set(configured, rule_set)
    if schema is None:
        return rules, check_fields(fields, rules)
    rules = form_rules(rules, configured, schema)
    return rules, [*check_form(fields, schema, rules), *check_fields(fields, rules)]


def score_answer(
    answers: Answers,
    past: PastAccuracy,
    configured: Rules,
    usual_rule_set: str,
    screened: ScreenedAnswer | None = None,
) -> ScoredAnswer:
    """`usual_rule_set` serves where the answer has too few keys to suggest one."""
    prediction, second, schema = answers.prediction, answers.second, answers.schema
    fields = predicted_fields(prediction)
    rule_set = suggest_rule_set(schema.leaves_by_key if schema else (f.key for f in fields))
    rule_set = usual_rule_set if rule_set == "none" else rule_set
    rules, violations = check_document(fields, configured, rule_set, schema)
    disputes = find_disputes(prediction, second, schema, rules) if second and schema else []
    disputed = [field for field in with_disputes(fields, disputes) if field.is_disputed]
    bases = base_scores(prediction, past)
    omissions = screened.omissions if screened else []
    if screened:
        bases = [screened.bases.get(f.path or "", bases[f.number]) for f in fields]
    for number in (field.number for field in disputed if field.predicted):
        doubt = f"{answers.second_system} disagrees"
        bases[number] = Base("second", min(bases[number].score, DISPUTED_SCORE), doubt)
    scores = score_fields(fields, bases, violations, rules)
    omitted = [field for field in disputed if not field.predicted]
    missing = [
        f"{violation.key}: {violation.message}"
        for violation in violations
        if violation.kind == "required"
    ]
    lowest: float = 0
    reason: str | None
    if not fields:
        reason = why_unanswered(answers.system, prediction)
    elif missing:
        reason = missing[0]
    else:
        worst = min(fields, key=lambda field: scores[field.number].score)
        lowest, reason = scores[worst.number].score, _reason(worst.key, scores[worst.number])
        if omitted and lowest > DISPUTED_SCORE:
            lowest, reason = DISPUTED_SCORE, f"{omitted[0].key}: {answers.second_system} disagrees"
        if omissions and lowest > DISPUTED_SCORE:
            lowest, reason = DISPUTED_SCORE, omissions[0]
    badges = [field_score.badge for field_score in scores.values()]
    badges += [badge_of(DISPUTED_SCORE, rules)] * len(omitted)
    if omissions or missing or not fields:
        worst_badge = badge_of(lowest, rules)
    else:
        worst_badge = min(badges, key=BADGES.index)
    columns = {
        "system": answers.system,
        "status": prediction.status,
        "answer": answer_record(prediction),
        "rule_set": rule_set,
        "score": lowest,
        "badge": worst_badge,
        "reason": reason,
        "fields": len(fields),
        "errors": badges.count("error") + len(missing),
        "warnings": badges.count("warning"),
        "schema": schema and schema.text,
        "second_system": answers.second_system,
        "second_answer": second and answer_record(second),
        "disputes": [dispute._asdict() for dispute in disputes] or None,
        "omissions": omissions or None,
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


def why_unanswered(system: str, prediction: Prediction) -> str:
    if system == NO_SYSTEM:
        return "No system answered"
    cause = f": {prediction.err}" if prediction.err else ""
    return _UNANSWERED[prediction.status] + cause


def _reason(key: str, scored: FieldScore) -> str | None:
    reason = scored.violations[0].message if scored.violations else scored.base.reason
    return reason and f"{key}: {reason}"
