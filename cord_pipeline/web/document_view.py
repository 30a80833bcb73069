"""A document under review as the screen draws it. The rules run afresh each time."""

from collections import Counter
from collections.abc import Mapping, Sequence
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
from cord_pipeline.review.rules import Violation, check_fields
from cord_pipeline.review.settings import Rules, with_rule_set

Json = dict[str, Any]


def document_view(review: Review, own_rules: Rules) -> Json:
    rules = with_rule_set(own_rules, review.document.rule_set)
    fields = [field for field in review.fields() if field.outcome]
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
            place = violation.line_item or _place_for(violation.key)
            groups.setdefault(place, []).append(_missing_row(violation, fields, rules))
    return {
        "revision": review.revision,
        "finished": review.is_finished,
        "groups": _titled(groups),
        "history": [
            {
                "reviewer": act.reviewer,
                "action": act.action,
                "at": act.made_at.isoformat(),
                "fields": [change.field for change in act.changes],
                "values": [change.value for change in act.changes if change.value],
            }
            for act in review.acts
        ],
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
        "id": str(field.number),
        "field": field.number,
        "key": field.key,
        "label": field.key.removeprefix(f"{field.parents[0][0]}." if field.parents else ""),
        "text": field.text,
        "predicted": field.predicted,
        "outcome": field.outcome,
        "checked": field.accepted,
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


def _missing_row(violation: Violation, fields: Sequence[Field], rules: Rules) -> Json:
    line_item = violation.line_item
    beside = [field.number for field in fields if line_item and field.line_item == line_item]
    return {
        "id": f"missing {violation.key} {line_item}",
        "field": None,
        "beside": beside[:1],
        "key": violation.key,
        "label": violation.key.partition(".")[2] or violation.key,
        "text": None,
        "outcome": "missing",
        "checked": False,
        "score": "0",
        "badge": badge_of(0, rules),
        "broken": [violation.message],
    }


def _place_for(key: str) -> Parents:
    head, dot, _ = key.partition(".")
    return ((head, 0),) if dot else ()


def _titled(groups: Mapping[Parents, list[Json]]) -> list[Json]:
    totals = Counter(line_item[0][0] for line_item in groups if line_item)
    seen: Counter[str] = Counter()
    titled = []
    for line_item, rows in groups.items():
        name = line_item[0][0] if line_item else ""
        seen[name] += 1
        title = f"{name} {seen[name]}" if totals[name] > 1 else name or "fields"
        titled.append({"name": name, "title": title, "rows": rows})
    return titled
