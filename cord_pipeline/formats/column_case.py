"""A table's header `Total` is the other side's key `total`. Between JSON keys, case counts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cord_pipeline.formats.records import Columns, fold_header
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import Tree, tree_values

Spellings = dict[tuple[str, str], set[str]]
"""The ways that the labels spell a key, by its parent's path and its own name, both folded."""


def match_column_case(
    documents: Sequence[Document], predictions: list[Prediction]
) -> list[Prediction]:
    """Spell the answers' keys as the labels do, where either came from a table's headers."""
    labels_are_columns = any(isinstance(document.labels, Columns) for document in documents)
    if not labels_are_columns and not any(isinstance(each.tree, Columns) for each in predictions):
        return predictions
    spellings: Spellings = {}
    _collect((document.labels for document in documents), "", spellings)
    return [
        _respelled(each, each.tree, spellings)
        if each.tree and (labels_are_columns or isinstance(each.tree, Columns))
        else each
        for each in predictions
    ]


def _collect(items: "Iterable[str | Tree]", parent: str, spellings: Spellings) -> None:
    for item in items:
        if not isinstance(item, str):
            for key, held in item.items():
                spellings.setdefault((parent, fold_header(key)), set()).add(key)
                _collect(held, f"{parent}.{fold_header(key)}", spellings)


def _respelled(prediction: Prediction, tree: Tree, spellings: Spellings) -> Prediction:
    respelled = _respell(tree, "", spellings)
    if not prediction.confidences and not prediction.boxes:
        return replace(prediction, tree=respelled)
    pairs = zip(tree_values(tree), tree_values(respelled), strict=True)
    paths = {before.path: after.path for before, after in pairs}
    return replace(
        prediction,
        tree=respelled,
        confidences={paths.get(path, path): each for path, each in prediction.confidences.items()},
        boxes={paths.get(path, path): each for path, each in prediction.boxes.items()},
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
