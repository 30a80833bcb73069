"""Finds the fields of an answer that a second system reads otherwise."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cord_pipeline.model.config import KeyRule, ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.schema import Schema
from cord_pipeline.model.tree import Number
from cord_pipeline.review.fields import Field, Parents, tree_fields
from cord_pipeline.review.rules.settings import Rules
from cord_pipeline.scoring.protocols.alignment import Alignment
from cord_pipeline.scoring.protocols.normalized.inference import infer_rules
from cord_pipeline.scoring.protocols.normalized.matching import align_trees
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.store.review.queue import DisputedField


def find_disputes(
    first: Prediction, second: Prediction, schema: Schema, rules: Rules
) -> list[DisputedField]:
    """Compare as `normalized` does, so neither the order of rows nor a spelling is a dispute.

    Both answers must fit the form. A value that only the second has becomes a new, empty field.
    """
    if second.status in ("failed", "missing"):
        return []
    ours, theirs = ({f.path: f for f in tree_fields(side.tree or {})} for side in (first, second))
    alignment = _align(first, second, schema, rules)
    objects = _ObjectMap(list(ours.values()), list(theirs.values()))
    for our_row, their_row in alignment.pairs:
        if our_row and their_row:
            objects.pair(ours[our_row[0].value.path], theirs[their_row[0].value.path])

    agreed = {entry.value.path for entry in alignment.labels if entry.matched}
    unsettled: dict[tuple[Parents, str], list[Field]] = defaultdict(list)
    for field in ours.values():
        if field.path not in agreed:
            unsettled[field.parents, field.name].append(field)
    disputes, last = [], len(ours) - 1
    for other in (theirs[e.value.path] for e in alignment.predicted if not e.matched):
        parents = objects.place_of(other.parents)
        rivals = unsettled[parents, other.name]
        number = rivals.pop(0).number if rivals else (last := last + 1)
        is_number = isinstance(other.text, Number)
        disputes.append(DisputedField(number, parents, other.name, other.text, is_number))
    present = {entry.value.path for entry in alignment.labels}  # `N/A` agrees with nothing at all
    left = (field for fields in unsettled.values() for field in fields if field.path in present)
    return disputes + [DisputedField(f.number, f.parents, f.name, None, False) for f in left]


def _align(first: Prediction, second: Prediction, schema: Schema, rules: Rules) -> Alignment:
    documents = [Document(side.id, side.tree or {}) for side in (first, second)]
    config = ScoringConfig(
        decimal_separator=rules.decimal_separator,
        absent=rules.absent,
        keys={key: KeyRule(asked.kind) for key, asked in schema.leaves_by_key.items()},
    )
    reader = ValueReader(replace(config, keys=infer_rules(documents, config)), documents[0])
    return align_trees(documents[0].labels, documents[1].labels, reader)


class _ObjectMap:
    """Which object of the first answer each object of the second is."""

    def __init__(self, ours: Sequence[Field], theirs: Sequence[Field]) -> None:
        self._places: dict[Parents, Parents] = {(): ()}
        self._our_counts, self._their_counts = (dict(_counts(side)) for side in (ours, theirs))

    def pair(self, ours: Field, theirs: Field) -> None:
        for depth in range(1, len(theirs.parents) + 1):
            self._places[theirs.parents[:depth]] = ours.parents[:depth]

    def place_of(self, theirs: Parents) -> Parents:
        """An object without a partner gets the next free index."""
        if theirs not in self._places:
            outer, name = self.place_of(theirs[:-1]), theirs[-1][0]
            count = self._our_counts.get((outer, name), 0)
            index = 0 if count == self._their_counts[theirs[:-1], name] == 1 else count
            self._our_counts[outer, name] = index + 1
            self._places[theirs] = (*outer, (name, index))
        return self._places[theirs]


def _counts(fields: Sequence[Field]) -> Iterator[tuple[tuple[Parents, str], int]]:
    """Yield how many objects of each name have been seen; the last figure is their number."""
    for field in fields:
        for depth, (name, index) in enumerate(field.parents):
            yield (field.parents[:depth], name), index + 1
