"""A document under review as the screen draws it. The rules run afresh each time."""

from collections.abc import Sequence
from typing import Any

from cord_pipeline.model.predictions import Prediction, Region
from cord_pipeline.review.field_scores import (
    FieldScore,
    badge_of,
    blocks_by_path,
    score_fields,
    shown_score,
)
from cord_pipeline.review.fields import Field, Parents
from cord_pipeline.review.queue.editing import Review
from cord_pipeline.review.queue.rows import why_unanswered
from cord_pipeline.review.rules.checking import Violation, check_fields
from cord_pipeline.review.rules.settings import Rules, with_rule_set

Json = dict[str, Any]


def document_view(review: Review, configured: Rules) -> Json:
    """Describe the fields and the history. Fields without a text are in it, for an undo to show."""
    rules = with_rule_set(configured, review.document.rule_set)
    fields = review.fields()
    violations = check_fields(fields, rules)
    scores = score_fields(fields, review.bases, violations, rules)
    regions = regions_by_path(review.document.prediction)
    groups: dict[Parents, list[Json]] = {}
    for field in fields:
        row = _row(field, regions.get(field.path or ""))
        if field.number in scores:
            row |= _scored(scores[field.number], rules)
        groups.setdefault(field.line_item, []).append(row)
    for violation in violations:
        if violation.kind == "required":
            place = violation.line_item or _place_for(violation.key, fields)
            groups.setdefault(place, []).append(_missing_row(violation, place, rules))
    return {
        "revision": len(review.corrections),
        "groups": [{"name": at[0][0] if at else "", "rows": rows} for at, rows in groups.items()],
        "history": _history(review, fields),
    }


def score_note(review: Review) -> str | None:
    """What a reviewer should know about where this document's scores come from."""
    system, bases = review.document.system, {base.basis for base in review.bases}
    if not bases:
        return f"{why_unanswered(review.document.prediction).rstrip('.')}. Key the fields in."
    lack = f"{system} gives no confidences{' for some fields' if 'words' in bases else ''}"
    if "none" in bases:
        return f"{lack} and had no past accuracy, so only the rules lower those scores."
    if bases != {"words"}:
        return f"{lack}, so its past accuracy on each key stands in."
    return None


def regions_by_path(prediction: Prediction) -> dict[str, Json]:
    """The boxes that the viewer draws."""
    blocks = blocks_by_path(prediction).items()
    boxed = {path: Region(block.box, block.page) for path, block in blocks if block.box}
    return {path: region._asdict() for path, region in {**boxed, **prediction.boxes}.items()}


def _row(field: Field, region: Json | None) -> Json:
    return {
        "id": field.id,
        "key": field.key,
        "text": field.text,
        "predicted": field.predicted,
        "region": region,
        "broken": [],
    }


def _scored(scored: FieldScore, rules: Rules) -> Json:
    return {
        "score": shown_score(scored.score),
        "badge": scored.badge,
        "doubt": scored.base.reason,
        "isSlight": badge_of(scored.base.score, rules) == "ok",
        "broken": [f"{each.message} (−{each.penalty:g})" for each in scored.violations],
    }


def _missing_row(violation: Violation, place: Parents, rules: Rules) -> Json:
    return {
        "id": f"missing {violation.key} {place}",
        "isMissing": True,
        "key": violation.key,
        "score": "0",
        "badge": badge_of(0, rules),
        "broken": [violation.message],
    }


def _place_for(key: str, fields: Sequence[Field]) -> Parents:
    """Choose the last line item of the key's group, where a new value of that key would go."""
    head, dot, _ = key.partition(".")
    kin = [field.line_item for field in fields if field.parents and field.parents[0][0] == head]
    return (kin[-1] if kin else ((head, 0),)) if dot else ()


def _history(review: Review, fields: Sequence[Field]) -> list[Json]:
    ids: dict[int | None, str] = {field.number: field.id for field in fields}
    in_force = {step.revision for step in review.standing}
    return [
        {
            "id": step.id,
            "reviewer": step.reviewer,
            "action": step.action,
            "at": step.made_at.isoformat(),
            "stands": step.revision in in_force,
            "fields": [{"id": ids[change.field], "text": change.value} for change in step.changes],
        }
        for step in review.corrections
    ]
