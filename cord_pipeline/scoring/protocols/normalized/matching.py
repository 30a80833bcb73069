"""The values of two trees, matched within their paired rows: counted, or each with its partner."""

from operator import attrgetter
from typing import NamedTuple, cast

from cord_pipeline.model.tree import Number, Tree
from cord_pipeline.scoring.protocols.alignment import (
    AlignedValue,
    Alignment,
    Row,
    content_of,
    match,
)
from cord_pipeline.scoring.protocols.normalized.equality import Forms, Loose, find_forms
from cord_pipeline.scoring.protocols.normalized.pairing import (
    loose_pairs,
    own_equal_values,
    pair_lists,
)
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.scoring.protocols.normalized.rows import Node, read_rows


class Counts(NamedTuple):
    labels: int
    predicted: int
    hit: int
    edits: int


class _Side(NamedTuple):
    root: Node
    size: int
    forms: Forms


def count_equal_values(labels: Tree, predicted: Tree, reader: ValueReader) -> Counts:
    """Counts what `align_trees` would match, without going into the rows that are equal."""
    ours, theirs = _read_sides(labels, predicted, reader, None, None)
    missed = replaced = 0
    waiting: list[tuple[Node | None, Node | None]] = [(ours.root, theirs.root)]
    while waiting:
        label, other = waiting.pop()
        if label and not other:
            missed += len(label.content)
        elif label and other and label.whole != other.whole:
            equal = own_equal_values(label, other)
            missed += len(label.leaves) - equal
            # A wrong value under the right key is one edit, not a removal and an addition.
            replaced += len(label.own_slots() & other.own_slots()) - equal
            waiting += pair_lists(label, other)
    hit = ours.size - missed
    return Counts(ours.size, theirs.size, hit, missed + theirs.size - hit - replaced)


def align_trees(labels: Tree, predicted: Tree, reader: ValueReader) -> Alignment:
    """Pairs the rows of two trees, and matches the equal values within each pair.

    `labels` may be another answer. Absent values and keys that are not scored are left out.
    """
    alignment = Alignment([], [], [])
    ours, theirs = _read_sides(labels, predicted, reader, alignment.labels, alignment.predicted)
    for entries, forms in ((alignment.labels, ours.forms), (alignment.predicted, theirs.forms)):
        for entry in entries:
            text, key, _, _, _ = entry.value
            entry.form = key, forms[key, text, type(text) is Number]
    _match_within(ours.root, theirs.root, alignment.pairs)
    return alignment


def _read_sides(
    labels: Tree,
    predicted: Tree,
    reader: ValueReader,
    label_entries: list[AlignedValue] | None,
    predicted_entries: list[AlignedValue] | None,
) -> tuple[_Side, _Side]:
    ours, our_leaves = read_rows(labels, predicted, reader, label_entries)
    theirs, their_leaves = read_rows(predicted, labels, reader, predicted_entries)
    our_forms, their_forms = find_forms(our_leaves, their_leaves, reader)
    ours.settle(our_forms)
    theirs.settle(their_forms)
    return _Side(ours, len(our_leaves), our_forms), _Side(theirs, len(their_leaves), their_forms)


def _match_within(label: Node | None, predicted: Node | None, pairs: list[tuple[Row, Row]]) -> None:
    label, predicted = label or Node(), predicted or Node()
    if label.entries or predicted.entries:
        rows = sorted(label.entries, key=content_of), sorted(predicted.entries, key=content_of)
        number = len(pairs)
        for entry in rows[0] + rows[1]:
            entry.pair = number
        pairs.append(rows)
        if label.entries and predicted.entries:
            if Loose in map(type, label.forms):
                _match_loose(*rows)
            match(*rows, attrgetter("form"))
    if label.lists or predicted.lists:
        for pair in pair_lists(label, predicted):
            _match_within(*pair, pairs)


def _match_loose(labels: Row, predicted: Row) -> None:
    sides = [[e for e in row if isinstance(e.form[1], Loose)] for row in (labels, predicted)]
    ours, theirs = ([cast(Loose, entry.form[1]) for entry in side] for side in sides)
    for row, column in loose_pairs(ours, theirs):
        one, other = sides[0][row], sides[1][column]
        one.other, other.other, one.matched, other.matched = other, one, True, True
