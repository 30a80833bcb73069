"""A document under review as a flat list of fields, and the way back to a tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import Number, Tree, tree_values
from cord_pipeline.store.review.queue import DisputedField

Parents = tuple[tuple[str, int], ...]
"""The objects above a field, outermost first: each one's key, and an index that tells it apart."""

Outcome = Literal["kept", "edited", "deleted", "added"]


@dataclass(frozen=True, slots=True)
class Field:
    """Its number never changes, whatever is added or deleted around it."""

    number: int
    parents: Parents
    name: str
    text: str | None  # None once deleted
    predicted: str | None = None  # None for a field that a reviewer added
    path: str | None = None  # its `Value.path` in the prediction; None likewise
    source: str = "field"  # or `cell`, `text_block`
    accepted: bool = False
    given_id: str | None = None  # made by the browser that added it, before it had a number
    is_disputed: bool = False
    second_text: str | None = None  # what the second system has here, if it is disputed

    @property
    def id(self) -> str:
        return self.given_id or str(self.number)

    @property
    def key(self) -> str:
        return ".".join([*(name for name, _ in self.parents), self.name])

    @property
    def line_item(self) -> Parents:
        return self.parents[:1]

    @property
    def is_shown(self) -> bool:
        """False only for an added field whose adding was undone."""
        return self.predicted is not None or self.is_disputed or self.accepted

    @property
    def outcome(self) -> Outcome | None:
        """None for a field that was added and deleted again."""
        if self.predicted is None:
            return None if self.text is None else "added"
        if self.text is None:
            return "deleted"
        return "kept" if self.text == self.predicted else "edited"


def tree_fields(tree: Tree) -> list[Field]:
    """In the order of `tree_values`."""
    return [
        Field(number, parents, name, value.text, value.text, value.path)
        for number, (parents, name), value in zip(count(), _places(tree, ()), tree_values(tree))
    ]


def predicted_fields(prediction: Prediction) -> list[Field]:
    """In the order of `Prediction.values`. Cells and text blocks are named after their source."""
    fields = tree_fields(prediction.tree or {})
    return fields + [
        Field(number, (), value.source, value.text, value.text, value.path, value.source)
        for number, value in enumerate(prediction.values())
        if value.source != "field"
    ]


def with_disputes(fields: Iterable[Field], disputes: Iterable[DisputedField]) -> list[Field]:
    """Mark the disputed fields, and add an empty one for each value that only the second has."""
    by_number = {field.number: field for field in fields}
    for number, parents, name, text, is_number in disputes:
        field = by_number.get(number) or Field(number, parents, name, None)
        second_text = Number(text) if is_number else text
        by_number[number] = replace(field, is_disputed=True, second_text=second_text)
    return list(by_number.values())


def fields_tree(fields: Iterable[Field]) -> Tree:
    """The tree that the fields now make, without deleted ones, cells and text blocks."""
    objects: dict[Parents, Tree] = {(): {}}
    for field in fields:
        if field.text is None or field.source != "field":
            continue
        for depth, (name, _) in enumerate(field.parents):
            outer, inner = field.parents[:depth], field.parents[: depth + 1]
            if inner not in objects:
                objects[inner] = {}
                objects[outer].setdefault(name, []).append(objects[inner])
        objects[field.parents].setdefault(field.name, []).append(field.text)
    return objects[()]


def _places(tree: Tree, parents: Parents) -> Iterator[tuple[Parents, str]]:
    for name, items in tree.items():
        for index, item in enumerate(items):
            if isinstance(item, str):
                yield parents, name
            else:
                yield from _places(item, (*parents, (name, index)))
