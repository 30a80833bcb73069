"""A document under review as the screen draws it. The rules run afresh each time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.schema import Schema
from cord_pipeline.review.field_scores import (
    FITTED,
    FieldScore,
    badge_of,
    score_fields,
    shown_score,
)
from cord_pipeline.review.fields import Field, Parents
from cord_pipeline.review.labelling.form import form_boxes, needs_value
from cord_pipeline.review.queue.editing import Review
from cord_pipeline.review.queue.rows import check_document, why_unanswered
from cord_pipeline.review.rules.checking import Violation
from cord_pipeline.review.rules.settings import Rules, with_rule_set
from cord_pipeline.store.review.queue import NO_SYSTEM

Json = dict[str, Any]


def document_view(review: Review, configured: Rules) -> Json:
    """Describe the fields and the history. Fields without a text are in it, for an undo to show."""
    document, fields = review.document, review.fields()
    rules, violations = check_document(fields, configured, document.rule_set, document.schema)
    scores = score_fields(fields, review.bases, violations, rules)
    regions = regions_by_path(document.prediction)
    rows = {
        field.number: _row(field, regions.get(field.path or ""))
        | (_scored(scores[field.number], rules) if field.number in scores else {})
        for field in fields
    }
    missing = [violation for violation in violations if violation.kind == "required"]
    return {
        "revision": len(review.corrections),
        "systems": document.systems,
        "groups": list(_form_groups(fields, rows, missing, document.schema))
        if document.schema
        else _line_items(fields, rows, missing),
        "history": _history(review, fields),
    }


def form_view(review: Review, configured: Rules, usual_keys: Sequence[str]) -> Json:
    """List the keys that may be added, with what the schema says of each, and the line items."""
    if schema := review.document.schema:
        keys = {
            key: {
                "description": asked.description,
                "choices": asked.choices,
                "isRequired": needs_value(asked),
            }
            for key, asked in schema.leaves_by_key.items()
        }
        lists = [key for key, asked in schema.by_key.items() if asked.is_array and asked.children]
    else:
        rule_keys = with_rule_set(configured, review.document.rule_set).keys
        shown = [field.key for field in review.fields()]
        keys = {key: {} for key in (*shown, *usual_keys, *rule_keys)}
        commonest_first = (*usual_keys, *keys)
        lists = list(dict.fromkeys(key.partition(".")[0] for key in commonest_first if "." in key))
    return {"keys": list(keys.items()), "lineItems": lists}


def score_note(review: Review) -> str | None:
    """Say where this document's scores come from, if a reviewer should know."""
    document = review.document
    system, bases = document.system, {base.basis for base in review.bases} - {"second"}
    if system == NO_SYSTEM:
        return None
    if not review.bases:
        return f"{why_unanswered(system, document.prediction).rstrip('.')}. Key the fields in."
    if document.second and document.second.status in ("failed", "missing"):
        return f"{document.second_system} has no answer here, so these values are {system}'s alone."
    if document.schema:
        return "These become labels: check every one."
    if document.state == "passed":
        return f"This passed threshold {document.threshold}, and no person has checked it."
    if document.route == "sample":
        return (
            f"This passed threshold {document.threshold}, and was drawn to check it. "
            "Check every value, and add any that is missing."
        )
    if document.omissions:
        return f"Values may be missing. {'; '.join(document.omissions)}."
    if not bases.isdisjoint(FITTED):
        return None
    lack = f"{system} gives no confidences{' for some fields' if 'words' in bases else ''}"
    if "none" in bases:
        return f"{lack} and had no past accuracy, so only the rules lower those scores."
    if bases != {"words"}:
        return f"{lack}, so its past accuracy on each key stands in."
    return None


def regions_by_path(prediction: Prediction) -> dict[str, Json]:
    """The boxes that the viewer draws."""
    return {path: region._asdict() for path, region in prediction.regions().items()}


def _row(field: Field, region: Json | None) -> Json:
    return {
        "id": field.id,
        "key": field.key,
        "text": field.text,
        "predicted": field.predicted,
        "isDisputed": field.is_disputed,
        "secondText": field.second_text,
        "region": region,
        "broken": [],
    }


def _scored(scored: FieldScore, rules: Rules) -> Json:
    return {
        "score": shown_score(scored.score),
        "badge": scored.badge,
        "doubt": scored.base.reason,
        "isSlight": badge_of(scored.base.score, rules) == "ok",
        "broken": [
            violation.message + (f" (−{violation.penalty:g})" if violation.penalty else "")
            for violation in scored.violations
        ],
    }


def _line_items(
    fields: Sequence[Field], rows: Mapping[int, Json], missing: Sequence[Violation]
) -> list[Json]:
    groups: dict[Parents, list[Json]] = defaultdict(list)
    for field in fields:
        groups[field.line_item].append(rows[field.number])
    for violation in missing:
        place = violation.line_item or _place_for(violation.key, fields)
        groups[place].append(_empty_row(violation.key, place) | _lacking(violation))
    return [{"name": at[0][0] if at else "", "rows": listed} for at, listed in groups.items()]


def _form_groups(
    fields: Sequence[Field], rows: Mapping[int, Json], missing: Sequence[Violation], schema: Schema
) -> Iterator[Json]:
    """Yield a group for each object, with an empty row for each key that has no field there."""
    inside = {f.parents[:depth]: f.id for f in fields for depth in range(1, len(f.parents) + 1)}
    lacking = {(violation.key, violation.line_item): violation for violation in missing}
    for parents, boxes in groupby(form_boxes(fields, schema), attrgetter("parents")):
        places = [parents[:depth] for depth in range(len(parents), -1, -1)]
        listed = []
        for box in boxes:
            listed += [rows[field.number] for field in box.fields]
            shown = [rows[field.number] for field in box.fields if field.is_shown]
            if not shown:
                listed.append(_empty_row(box.asked.key, parents))
            if violation := next(
                filter(None, (lacking.get((box.asked.key, at)) for at in places)), None
            ):
                (shown or listed)[-1].update(_lacking(violation))
        name = ".".join(name for name, _ in parents)
        yield {
            "name": name,
            "rows": listed,
            "place": [f"{name}[{index}]" for name, index in parents],
            # A field of the nearest object, by which a first value finds its way here.
            "beside": next((inside[at] for at in places if at in inside), None),
            "description": schema.by_key[name].description if name and not parents[-1][1] else None,
            "isList": bool(name) and schema.by_key[name].is_array,
        }


def _empty_row(key: str, place: Parents) -> Json:
    return {"id": f"missing {key} {place}", "isMissing": True, "key": key, "broken": []}


def _lacking(violation: Violation) -> Json:
    return {"score": "0", "badge": "error", "broken": [violation.message]}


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
