"""Finds the place in a document for values that a reviewer adds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.schema import Schema
from cord_pipeline.review.corrections import typed_text
from cord_pipeline.review.fields import Field, Parents
from cord_pipeline.store.review.corrections import FieldChange

MAX_KEY_DEPTH = 10


class NewValue(NamedTuple):
    id: str
    key: str  # dotted
    text: str


def place_values(
    fields: Sequence[Field],
    values: Iterable[NewValue],
    near: Field | None,
    new_under: str | None,
    schema: Schema | None,
) -> list[FieldChange]:
    """Place the values in the line item of `near`, or in a new one of the list `new_under`."""
    placed = list(fields)
    changes: list[FieldChange] = []
    for value in values:
        if not (text := typed_text(value.text)):
            continue
        *outer, name = _names_of(value.key, fields, schema)
        parents = _parents(placed, outer, near, None if changes else new_under, schema)
        is_taken = any(f.text and (f.parents, f.name) == (parents, name) for f in placed)
        if is_taken and len(parents) > 1 and not schema:
            # A second name for a sub-item means a second sub-item.
            parents = (*parents[:-1], (outer[-1], _free_index(placed, parents[:-1], outer[-1])))
        after = _predecessor(placed, parents, near)
        near = Field(max((field.number for field in placed), default=-1) + 1, parents, name, text)
        placed.insert(placed.index(after) + 1 if after else len(placed), near)
        place = {"id": value.id, "parents": parents, "name": name, "after": after and after.number}
        changes.append(FieldChange(near.number, text, place))
    if not changes:
        raise InputError("Type a value to add.")
    return changes


def _names_of(key: str, fields: Iterable[Field], schema: Schema | None) -> list[str]:
    """A key that the document has is split as it is there, since a name may hold a dot."""
    key = typed_text(key)
    if schema:
        if key not in schema.leaves_by_key:
            raise InputError(f"The schema has no key '{key}'. {suggest(key, schema.leaves_by_key)}")
        return list(schema.by_key[key].steps)
    if same := next((field for field in fields if field.key == key), None):
        return [*(name for name, _ in same.parents), same.name]
    names = [name.strip() for name in key.split(".")]
    if not all(names) or len(names) > MAX_KEY_DEPTH:
        raise InputError(f"'{key}' is no key. Write it like total or menu.price.")
    return names


def _parents(
    fields: Sequence[Field],
    names: Sequence[str],
    near: Field | None,
    new_under: str | None,
    schema: Schema | None,
) -> Parents:
    """At each level: the object that `near` is in, else the last of that name, else a new one."""
    parents: Parents = ()
    shown = [field for field in fields if field.outcome or field.is_disputed]
    for depth, name in enumerate(names):
        key = ".".join(names[: depth + 1])
        indexes = _indexes([*shown, near] if near else shown, parents, name)
        if schema and not schema.by_key[key].is_array:
            parents += ((name, indexes[-1] if indexes else 0),)
            continue
        is_new = not indexes or new_under == key or (new_under == "" and depth == 0)
        parents += ((name, _free_index(fields, parents, name) if is_new else indexes[-1]),)
    return parents


def _indexes(fields: Iterable[Field], parents: Parents, name: str) -> list[int]:
    """Of the objects of this name right below `parents`, once for each field in them."""
    steps = (f.parents[len(parents) :] for f in fields if f.parents[: len(parents)] == parents)
    return [below[0][1] for below in steps if below and below[0][0] == name]


def _free_index(fields: Iterable[Field], parents: Parents, name: str) -> int:
    return max(_indexes(fields, parents, name), default=-1) + 1


def _predecessor(fields: Sequence[Field], parents: Parents, near: Field | None) -> Field | None:
    """The last field of the nearest object above; a new line item follows that of `near`."""
    for depth in range(len(parents), 0, -1):
        if inside := [field for field in fields if field.parents[:depth] == parents[:depth]]:
            return inside[-1]
        outer, name = parents[: depth - 1], parents[depth - 1][0]
        if near and _indexes([near], outer, name):
            return [field for field in fields if field.parents[:depth] == near.parents[:depth]][-1]
    if not parents:
        return next((field for field in reversed(fields) if not field.parents), None)
    kin = [field for field in fields if field.parents and field.parents[0][0] == parents[0][0]]
    return kin[-1] if kin else None
