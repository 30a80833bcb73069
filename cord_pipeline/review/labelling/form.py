"""Lays a document's fields out as its schema asks: in order, with a place for every key."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cord_pipeline.model.errors import some_of
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.schema import Field as SchemaField
from cord_pipeline.model.schema import Schema
from cord_pipeline.model.tree import tree_values
from cord_pipeline.review.fields import Field, Parents, fields_tree, tree_fields
from cord_pipeline.review.rules.checking import Violation
from cord_pipeline.review.rules.settings import Rules
from cord_pipeline.scoring.protocols.normalized.keys import Keys


class Box(NamedTuple):
    """The place of one key in one object, with the fields that stand there."""

    parents: Parents
    asked: SchemaField
    fields: list[Field]
    is_required: bool  # here: nothing is required of an optional object that has no values


def needs_value(asked: SchemaField) -> bool:
    """Tell whether a key must be filled. Null and an empty list satisfy `required` too."""
    return asked.is_required and not (asked.is_nullable or asked.is_array)


def form_boxes(fields: Sequence[Field], schema: Schema) -> list[Box]:
    """List the boxes in the schema's order. A list without line items gets one blank item."""
    at_place: dict[tuple[Parents, str], list[Field]] = defaultdict(list)
    indexes: dict[tuple[Parents, str], dict[int, bool]] = defaultdict(dict)  # is it on the screen?
    filled: set[Parents] = set()
    for field in fields:
        at_place[field.parents, field.name].append(field)
        for depth, (name, index) in enumerate(field.parents):
            siblings = indexes[field.parents[:depth], name]
            siblings[index] = siblings.get(index, False) or field.is_shown
            if field.text is not None:
                filled.add(field.parents[: depth + 1])

    def boxes(keys: Iterable[SchemaField], parents: Parents, is_needed: bool) -> Iterator[Box]:
        # An object's own values stay together. The document's are interleaved with its tables.
        for asked in sorted(keys, key=lambda asked: bool(parents and asked.children)):
            name, is_required = asked.steps[-1], is_needed and needs_value(asked)
            if asked.is_leaf:
                yield Box(
                    parents, asked, at_place[parents, name], is_required and not asked.children
                )
            if not asked.children:
                continue
            siblings = indexes[parents, name]
            if asked.is_array and not any(siblings.values()):
                siblings[max(siblings, default=-1) + 1] = True
            for index, is_shown in (siblings or {0: True}).items():
                inner = (*parents, (name, index))
                found = boxes(
                    asked.children, inner, (is_required and not asked.is_leaf) or inner in filled
                )
                yield from (box for box in found if box.fields or is_shown or not asked.is_array)

    return list(boxes(schema.root.children, (), True))


def form_rules(rules: Rules, configured: Rules, schema: Schema) -> Rules:
    """Let the schema, and not a shipped rule set, say what is required and of which kind."""
    kinds = {key: asked.kind for key, asked in schema.leaves_by_key.items() if asked.kind}
    required = zip(configured.required or (), configured.required_keys, strict=True)
    return replace(
        rules,
        required=tuple(written for written, keys in required if schema.leaves_by_key.keys() & keys),
        formats={**rules.formats, **kinds, **configured.formats},
    )


def check_form(fields: Sequence[Field], schema: Schema, rules: Rules) -> Iterator[Violation]:
    """Find the required boxes that are empty, and the values that are none of their choices."""
    for box in form_boxes(fields, schema):
        key, filled = box.asked.key, [field for field in box.fields if field.text is not None]
        if box.is_required and not filled:
            yield Violation("required", key, "Required, but missing", (), line_item=box.parents)
        for field in filled:
            if box.asked.choices and field.text not in box.asked.choices:
                message = f"Not one of {some_of(box.asked.choices)}"
                yield Violation("format", key, message, (field,), rules.format_penalty)
            if field is not filled[0] and not box.asked.is_array:
                message = "The schema asks for one value here"
                yield Violation("format", key, message, (field,), rules.format_penalty)


def fit_to_form(prediction: Prediction, schema: Schema) -> tuple[Prediction, set[str]]:
    """Spell an answer's keys as the schema does. Also returns the keys that it has no box for."""
    keys, kept, left_out = Keys(schema.leaves_by_key), [], set()
    for field in tree_fields(prediction.tree or {}):
        key = keys.spell("", field.key)
        if key not in schema.leaves_by_key:
            left_out.add(field.key)
            continue
        *outer, name = schema.by_key[key].steps
        indexes = [index for _, index in field.parents] + [0] * len(outer)
        kept.append(replace(field, parents=tuple(zip(outer, indexes, strict=False)), name=name))
    # The same tree with the old paths as its texts gives each value's new path.
    moves = tree_values(fields_tree(replace(field, text=field.path) for field in kept))
    confidences, boxes = prediction.confidences, prediction.boxes
    return replace(
        prediction,
        tree=None if prediction.tree is None else fields_tree(kept),
        confidences={to.path: confidences[to.text] for to in moves if to.text in confidences},
        boxes={to.path: boxes[to.text] for to in moves if to.text in boxes},
        cells=(),
        text_blocks=(),
    ), left_out
