"""Replays reviewers' corrections over a prediction."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.places import typed_like
from cord_pipeline.model.schema import NUMBER_TYPES, Schema
from cord_pipeline.model.tree import Number
from cord_pipeline.review.fields import Field, predicted_fields, with_disputes
from cord_pipeline.store.review.corrections import Correction
from cord_pipeline.store.review.queue import QueuedDocument


def standing(corrections: Iterable[Correction]) -> list[Correction]:
    """List the steps that no undo took back."""
    steps: dict[int, Correction] = {}
    for step in corrections:
        if step.action == "undo":
            del steps[step.undoes or max(steps)]
        else:
            steps[step.revision] = step
    return list(steps.values())


def current_fields(document: QueuedDocument, corrections: Sequence[Correction]) -> list[Field]:
    """List every field that the document ever had. A deleted or undone one has no text.

    An undone step is passed over, so what others did to the same field afterwards stays.
    """
    answered = with_disputes(predicted_fields(document.prediction), document.disputes)
    fields = {field.number: field for field in answered}
    order = list(fields)
    in_force = {step.revision for step in standing(corrections)}
    for step in corrections:
        for change in step.changes:
            number, place = change.field, change.place
            assert number is not None
            if place is not None:
                parents = tuple((name, index) for name, index in place["parents"])
                fields[number] = Field(
                    number, parents, place["name"], None, given_id=place.get("id")
                )
                after = place["after"]
                order.insert(len(order) if after is None else order.index(after) + 1, number)
            if step.revision not in in_force:
                continue
            if step.action != "accept":
                fields[number] = _retyped(fields[number], change.value, document.schema)
            elif change.value in (None, fields[number].text):
                fields[number] = replace(fields[number], accepted=True)
    return [fields[number] for number in order]


def _retyped(field: Field, text: str | None, schema: Schema | None) -> Field:
    """Give a field a new text. It is a number where a system wrote one, or else the schema says."""
    answers = [answer for answer in (field.predicted, field.second_text) if answer]
    if text and answers:
        text = typed_like(next((answer for answer in answers if answer == text), answers[0]), text)
    elif text and schema and (asked := schema.by_key.get(field.key)):
        text = typed_like(Number(), text) if asked.types & NUMBER_TYPES else text
    return replace(field, text=text, accepted=True)


def typed_text(text: str) -> str:
    """As a tree's leaves are: trimmed, and composed, which not every input method does."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError("The text holds half a character. Type it again.") from error
    return unicodedata.normalize("NFC", text).strip()
