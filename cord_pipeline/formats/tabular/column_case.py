"""A table's header `Total` is the other side's key `total`. JSON keys keep their case."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from cord_pipeline.formats.records.record import Columns, fold_header
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import BareRows, Tree, tree_values

Spellings = dict[tuple[str, str], set[str]]
"""The ways that the labels spell a key, by its parent's path and its own name, both folded."""


def column_speller(documents: Sequence[Document]) -> Callable[[Prediction], Prediction]:
    """Spells an answer's keys as the labels do, where either came from a table's headers."""
    labels_are_columns = any(isinstance(document.labels, Columns) for document in documents)
    spellings: Spellings = {}

    def spell(answer: Prediction) -> Prediction:
        if not answer.tree or not (labels_are_columns or isinstance(answer.tree, Columns)):
            return answer
        if not spellings:
            _collect((document.labels for document in documents), "", spellings)
        return _respelled(answer, answer.tree, spellings)

    return spell


def _collect(items: "Iterable[str | Tree]", parent: str, spellings: Spellings) -> None:
    for item in items:
        if not isinstance(item, str):
            for key, member in item.items():
                spellings.setdefault((parent, fold_header(key)), set()).add(key)
                _collect(member, f"{parent}.{fold_header(key)}", spellings)


def _respelled(prediction: Prediction, tree: Tree, spellings: Spellings) -> Prediction:
    respelled = _respell(tree, "", spellings)
    if isinstance(tree, BareRows):
        rows = (tree.row_numbers[key] for key in tree)
        respelled = BareRows(respelled, dict(zip(respelled, rows, strict=True)))
    if not prediction.confidences and not prediction.boxes:
        return replace(prediction, tree=respelled)
    pairs = zip(tree_values(tree), tree_values(respelled), strict=True)
    paths = {before.path: after.path for before, after in pairs}
    return replace(
        prediction,
        tree=respelled,
        confidences={
            paths.get(path, path): confidence for path, confidence in prediction.confidences.items()
        },
        boxes={paths.get(path, path): box for path, box in prediction.boxes.items()},
    )


def _respell(tree: Tree, parent: str, spellings: Spellings) -> Tree:
    respelled: Tree = {}
    for key, items in tree.items():
        known = spellings.get((parent, fold_header(key)), set())
        meant = next(iter(known)) if len(known) == 1 else key
        path = f"{parent}.{fold_header(key)}"
        respelled[key if meant in tree or meant in respelled else meant] = [
            item if isinstance(item, str) else _respell(item, path, spellings) for item in items
        ]
    return respelled
