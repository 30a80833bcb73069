"""Loads a document under review, and saves one step of a reviewer on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.review.corrections import current_fields, standing, typed_text
from cord_pipeline.review.field_scores import Base
from cord_pipeline.review.fields import Field
from cord_pipeline.review.queue.placing import NewValue, place_values
from cord_pipeline.review.queue.rows import check_document
from cord_pipeline.review.rules.settings import Rules
from cord_pipeline.scoring.protocols.kinds import fold_text
from cord_pipeline.store.database import Database
from cord_pipeline.store.review.changes import ConflictError, Difference
from cord_pipeline.store.review.corrections import (
    Action,
    Correction,
    FieldChange,
    append_correction,
    load_corrections,
    replace_outcomes,
    set_state,
)
from cord_pipeline.store.review.queue import QueuedDocument, find_document, load_bases
from cord_pipeline.store.tables import now


@dataclass(frozen=True)
class Review:
    """A queued document with all that was done to it."""

    document: QueuedDocument
    bases: list[Base]
    corrections: list[Correction]

    @cached_property
    def standing(self) -> list[Correction]:
        return standing(self.corrections)

    @property
    def finish(self) -> Correction | None:
        """The step that finished it, unless it is open."""
        steps = [step for step in self.standing if step.action in ("finish", "reopen")]
        return steps[-1] if steps and steps[-1].action == "finish" else None

    def fields(self) -> list[Field]:
        return current_fields(self.document, self.corrections)


@dataclass(frozen=True)
class FieldEdit:
    id: str  # for `add`, a new one that the sender made
    key: str = ""  # for `add`
    text: str | None = None  # for `add` and `edit`
    seen: str | None = None  # the text that the reviewer saw there


@dataclass(frozen=True)
class EditRequest:
    """One step that a reviewer asks for. It names fields and steps by id, never by position."""

    action: Action
    reviewer: str
    fields: tuple[FieldEdit, ...] = ()
    beside: str | None = None  # for `add`: a field of the line item to join, or to follow
    new_line_item: bool = False
    under: str = ""  # the dotted key of its list; by default, the first name of the values' key
    seen_fields: tuple[str, ...] = ()  # for `add`: those of the same key that the reviewer saw
    undoes: str | None = None
    confirmed: bool = False  # finish an incomplete document, or change a finished one


def load_review(db: Database, number: int) -> Review:
    document = find_document(db, number)
    if document is None:
        raise InputError(f"The queue has no document {number}.")
    bases = [Base(*base) for base in load_bases(db, number)]
    return Review(document, bases, load_corrections(db, number))


def apply_edit(
    db: Database, number: int, change_id: str, request: EditRequest, rules: Rules
) -> None:
    """Store the step, or raise `ConflictError` where it would overwrite something unseen."""
    review = load_review(db, number)
    revision = len(review.corrections) + 1
    step = Correction(revision, request.action, (), request.reviewer, now(), change_id)
    if request.action == "undo":
        step = replace(step, undoes=_step_to_undo(review, request).revision)
    elif request.action == "finish":
        if not request.confirmed:
            _check_complete(review, rules)
    elif request.action != "reopen":
        step = replace(step, changes=_field_changes(review, request))
    append_correction(db, number, step)
    changed = replace(review, corrections=[*review.corrections, step])
    set_state(db, number, "finished" if changed.finish else "started", changed.finish or step)
    if changed.finish or review.finish:
        outcomes = (
            {"field": field.number, "key": field.key, "outcome": field.outcome, "value": field.text}
            for field in changed.fields()
            if field.outcome and changed.finish
        )
        replace_outcomes(db, number, outcomes)


def _step_to_undo(review: Review, request: EditRequest) -> Correction:
    step = next((step for step in review.standing if step.id == request.undoes), None)
    if step is None:
        raise InputError("That step is not in force, so there is nothing to undo.")
    if step.reviewer != request.reviewer:
        raise InputError(f"That step is {step.reviewer}'s. You can undo only your own.")
    if step.changes:
        _check_unchanged(review, request, [])
    return step


def _check_complete(review: Review, rules: Rules) -> None:
    fields = review.fields()
    _, violations = check_document(fields, rules, review.document.rule_set, review.document.schema)
    gaps = {
        "Required, but empty": [broken.key for broken in violations if broken.kind == "required"],
        "Still disputed": [f.key for f in fields if f.is_disputed and not f.accepted],
    }
    if said := [f"{gap}: {some_of(dict.fromkeys(keys))}." for gap, keys in gaps.items() if keys]:
        raise ConflictError(" ".join(said))
    if not any(field.text for field in fields):
        raise ConflictError("This document has no values.")


def _field_changes(review: Review, request: EditRequest) -> tuple[FieldChange, ...]:
    fields = {field.id: field for field in review.fields()}
    if request.action == "add":
        return _additions(review, request, fields)
    edits = {edit.id: edit for edit in request.fields}
    if not edits:
        raise InputError("Choose a field first.")
    changes, differences = [], []
    for edit in edits.values():
        field = _named(fields, edit.id)
        wanted = {"edit": edit.text, "accept": edit.seen}.get(request.action)
        text, seen = (typed_text(typed or "") or None for typed in (wanted, edit.seen))
        if (field.text and typed_text(field.text)) not in (seen, text):
            differences.append(_difference(review, edit.id, field))
        changes.append(FieldChange(field.number, field.text if wanted == field.text else text))
    _check_unchanged(review, request, differences)
    return tuple(changes)


def _additions(
    review: Review, request: EditRequest, fields: dict[str, Field]
) -> tuple[FieldChange, ...]:
    values = [NewValue(edit.id, edit.key, edit.text or "") for edit in request.fields]
    if len({value.id for value in values if value.id not in fields}) < len(values):
        raise InputError("That field is in this document already.")
    near = None if request.beside is None else _named(fields, request.beside)
    listed = list(fields.values())
    new_under = request.under if request.new_line_item else None
    placed = place_values(listed, values, near, new_under, review.document.schema)
    unseen = [field for field in listed if field.text and field.id not in request.seen_fields]
    _check_unchanged(review, request, list(_doubles(review, placed, unseen)))
    if request.new_line_item:
        _check_not_added(review, values, unseen)
    if schema := review.document.schema:
        single = [f for f in listed if f.text and not schema.by_key[f.key].is_array]
        if double := next(_doubles(review, placed, single), None):
            raise InputError(f"{fields[double.stored_id].key} has its one value. Edit that one.")
    return tuple(placed)


def _check_not_added(review: Review, values: Sequence[NewValue], unseen: Sequence[Field]) -> None:
    """Ask where another has added a line item that begins as this one does: both saw it missing."""
    first = values[0].key, fold_text(values[0].text)
    for field in unseen:
        if field.predicted is None and (field.key, fold_text(field.text or "")) == first:
            by = _difference(review, field.id, field).by
            raise ConflictError(f"{by} added a line item with “{field.text}” meanwhile.")


def _doubles(
    review: Review, placed: Sequence[FieldChange], unseen: Sequence[Field]
) -> Iterator[Difference]:
    """Find the new values whose place somebody has filled meanwhile."""
    filled = {(field.parents, field.name): field for field in unseen}
    for place in (change.place for change in placed if change.place):
        if field := filled.get((place["parents"], place["name"])):
            yield _difference(review, place["id"], field)


def _named(fields: dict[str, Field], field_id: str) -> Field:
    if field_id not in fields:
        raise InputError("That field is not in this document. Add it again.")
    return fields[field_id]


def _difference(review: Review, sent_id: str, field: Field) -> Difference:
    touching = {
        step.revision
        for step in review.corrections
        if step.action != "accept" and any(c.field == field.number for c in step.changes)
    }
    steps = [step for step in review.corrections if touching & {step.revision, step.undoes}]
    by = steps[-1].reviewer if steps else review.document.system
    return Difference(sent_id, field.id, field.text, by)


def _check_unchanged(review: Review, request: EditRequest, differences: list[Difference]) -> None:
    if review.finish and not request.confirmed:
        message = f"{review.finish.reviewer} finished this document meanwhile."
        raise ConflictError(message, differences)
    if differences:
        names = " and ".join(dict.fromkeys(difference.by for difference in differences))
        raise ConflictError(f"{names} changed this meanwhile.", differences)
