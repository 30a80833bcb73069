"""Loads a document under review, and saves one act of a reviewer on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from cord_pipeline.model.errors import InputError
from cord_pipeline.review.corrections import additions, current_fields, standing_acts, typed_text
from cord_pipeline.review.field_scores import Base
from cord_pipeline.review.fields import Field
from cord_pipeline.store.database import Database, writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.review_corrections import (
    Act,
    Action,
    Change,
    append_act,
    load_acts,
    replace_outcomes,
)
from cord_pipeline.store.review_queue import QueuedDocument, find_document, load_bases
from cord_pipeline.store.tables import now


@dataclass(frozen=True)
class Review:
    """A queued document with all that was done to it."""

    document: QueuedDocument
    bases: list[Base]
    acts: list[Act]

    @property
    def revision(self) -> int:
        return len(self.acts)

    @property
    def is_finished(self) -> bool:
        return bool(self.acts) and self.acts[-1].action == "finish"

    def fields(self) -> list[Field]:
        return current_fields(self.document.prediction, self.acts)


@dataclass(frozen=True)
class Wish:
    """What a reviewer asks for."""

    action: Action
    reviewer: str
    revision: int  # the one that the reviewer saw
    fields: tuple[int, ...] = ()  # for `add`, the field that the new ones go beside
    text: str = ""  # for `edit`
    values: Mapping[str, str] = field(default_factory=dict)  # for `add`, by dotted key
    new_line_item: bool = False


class Outdated(Exception):
    """Somebody changed the document after the reviewer saw it. Nothing was saved."""

    def __init__(self, review: Review) -> None:
        self.review = review


def load_review(db: Database, number: int) -> Review | None:
    document = find_document(db, number)
    if document is None:
        return None
    return Review(document, [Base(*each) for each in load_bases(db, number)], load_acts(db, number))


def apply_wish(home: Home, number: int, wish: Wish) -> Review:
    """The act is on disk when this returns."""
    with writing(home) as db:
        review = load_review(db, number)
        if review is None:
            raise InputError(f"The queue has no document {number}.")
        if wish.revision != review.revision:
            raise Outdated(review)
        act = Act(review.revision + 1, wish.action, _changes(review, wish), wish.reviewer, now())
        append_act(db, number, act)
        changed = replace(review, acts=[*review.acts, act])
        if changed.is_finished or review.is_finished:
            counted = changed.fields() if changed.is_finished else []
            outcomes = (
                {"field": each.number, "key": each.key, "outcome": each.outcome, "value": each.text}
                for each in counted
                if each.outcome
            )
            replace_outcomes(db, number, outcomes)
    return changed


def _changes(review: Review, wish: Wish) -> tuple[Change, ...]:
    if wish.action == "undo":
        if not standing_acts(review.acts):
            raise InputError("There is nothing to undo.")
        return ()
    if review.is_finished:
        raise InputError("This document is finished. Reopen it to change it.")
    if wish.action == "finish":
        return ()
    fields = {each.number: each for each in review.fields()}
    if not fields.keys() >= set(wish.fields):
        raise InputError("That field is no longer in this document. Add it again.")
    if wish.action == "add":
        # A number is never used twice, even after an undo.
        used = (change.field or 0 for act in review.acts for change in act.changes)
        first = max([*fields, *used], default=-1) + 1
        near = fields[wish.fields[0]] if wish.fields else None
        listed = list(fields.values())
        return tuple(additions(listed, first, wish.values, near, new_line_item=wish.new_line_item))
    if not wish.fields:
        raise InputError("Choose a field first.")
    text = typed_text(wish.text) if wish.action == "edit" else None
    return tuple(Change(number, text or None) for number in dict.fromkeys(wish.fields))
