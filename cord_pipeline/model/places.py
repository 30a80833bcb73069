"""The places of a document's labels. An empty text is a label that is absent."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.selection import LabelChange
from cord_pipeline.model.tree import BareRows, Number, Tree, Value, tree_values

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def places(labels: Tree, keys: Collection[str]) -> list[Value]:
    """Each label, and an empty one for each of the version's keys that an object or group lacks."""
    return tree_values(_with_blanks(labels, keys))


def with_texts(labels: Tree, keys: Collection[str], texts: Mapping[str, str]) -> Tree:
    """The same labels, with other texts at these paths."""
    blanked = _with_blanks(labels, keys)
    new = (typed_like(leaf.text, texts.get(leaf.path, leaf.text)) for leaf in tree_values(blanked))
    if not isinstance(labels, BareRows):
        return _refilled(blanked, new)
    filled: Tree = {}
    row_numbers: dict[str, list[int]] = {}
    for name, items in blanked.items():
        for item, row in zip(items, labels.row_numbers.get(name, [0]), strict=True):
            for kept in _refilled({name: [item]}, new).get(name, ()):
                filled.setdefault(name, []).append(kept)
                row_numbers.setdefault(name, []).append(row)
    return BareRows(filled, row_numbers) if filled else filled


def typed_like(label: str, text: str) -> str:
    """A number that is mended to another number stays one."""
    return Number(text) if isinstance(label, Number) and _NUMBER.fullmatch(text) else text


def with_changes(document: Document, changes: Sequence[LabelChange]) -> Document:
    """Make one audit's mends of this document. Freezing and `verify` must agree on the result."""
    keys = sorted({re.sub(r"\[\d+\]", "", change.path) for change in changes})
    texts = {change.path: change.mended for change in changes}
    return replace(document, labels=with_texts(document.labels, keys, texts))


def changes_by_document(changes: Iterable[LabelChange]) -> dict[DocumentKey, list[LabelChange]]:
    grouped = defaultdict(list)
    for change in changes:
        grouped[change.input_path, change.id].append(change)
    return dict(grouped)


def label_texts(labels: Tree) -> dict[str, str]:
    return {value.path: value.text for value in tree_values(labels)}


def moves_others(labels: Tree, keys: Collection[str], texts: Mapping[str, str]) -> bool:
    """Whether a removal gives another label a new path, as that of a whole line item can."""
    kept = {place.path for place in places(labels, keys) if texts.get(place.path, place.text)}
    return kept != {leaf.path for leaf in tree_values(with_texts(labels, keys, texts))}


def _with_blanks(tree: Tree, keys: Collection[str], prefix: str = "") -> Tree:
    blanked: Tree = {
        name: [
            item if isinstance(item, str) else _with_blanks(item, keys, f"{prefix}{name}.")
            for item in items
        ]
        for name, items in tree.items()
    }
    for key in keys:
        rest = key.removeprefix(prefix)
        name, *below = rest.split(".")
        if (
            key.startswith(prefix)
            and name not in blanked
            and rest not in tree
            and all([name, *below])
        ):
            blanked[name] = [_with_blanks({}, keys, f"{prefix}{name}.") if below else ""]
    return blanked


def _refilled(tree: Tree, texts: Iterator[str]) -> Tree:
    filled: Tree = {}
    for name, items in tree.items():
        new = [next(texts) if isinstance(item, str) else _refilled(item, texts) for item in items]
        if kept := [item for item in new if item]:
            filled[name] = kept
    return filled
