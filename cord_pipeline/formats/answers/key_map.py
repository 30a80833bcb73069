"""`--map FROM=TO`: an answer's values under the labels' keys, with their rows kept."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from cord_pipeline.formats.answers.label_keys import LabelKeys, Steps
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import BareRows, Tree, tree_values

Row = tuple[tuple[str, int], ...]
"""Which object of a list: the answer's own keys and positions, but for those of first items."""

Place = tuple[tuple[str, Row], ...]
"""The objects that a value lies in."""


class KeyMap:
    def __init__(self, pairs: Mapping[str, str], labels: LabelKeys) -> None:
        self._labels, self._pairs = labels, pairs
        self._targets: dict[str, Steps] = {}
        implied: dict[str, Steps] = {}
        for written_source, written_target in pairs.items():
            source, target = (key.replace("[]", "") for key in (written_source, written_target))
            steps = labels.leaves.get(fold_key(target), ())
            steps = steps if ".".join(steps) == target else tuple(target.split("."))
            self._targets[fold_key(source)] = steps
            # `Items.Description=items.name` takes the rest of each row along.
            parent = source.rpartition(".")[0]
            if parent and len(steps) > 1 and fold_key(parent) not in labels.branches:
                implied.setdefault(fold_key(parent), steps[:-1])
        self._targets = implied | self._targets
        self._heads = {key.partition(".")[0] for key in self._targets} | self._targets.keys()

    def reads(self, name: str) -> bool:
        """Tell whether a key at the top of an answer is mapped, or holds one that is."""
        return fold_key(name) in self._heads

    def apply(self, prediction: Prediction) -> Prediction:
        """Move the values, and their confidences and boxes with them. Rename tag classes."""
        if prediction.tags and self._pairs:
            tags = (tag[:2] + self._pairs.get(tag[2:], tag[2:]) for tag in prediction.tags)
            prediction = replace(prediction, tags=tuple(tags))
        tree = prediction.tree
        if not tree or not any(map(self.reads, tree)):
            return prediction
        leaves = list(_leaves(tree, ()))
        moves = [self._move(place, name) for place, name, _ in leaves]
        # AMOUNT_DUE=total says that the answer's own TOTAL is not the total.
        taken = {_key(*move) for move in moves if move}
        displaced = {fold_key(key) for key in taken}
        root: dict[str, dict[Any, Any]] = {}
        for number, ((place, name, _), move) in enumerate(zip(leaves, moves, strict=True)):
            if move or (key := _key(place, name)) in taken or fold_key(key) not in displaced:
                parents, leaf = move or (place, name)
                node: dict[str, Any] = root
                for parent, position in parents:
                    node = node.setdefault(parent, {}).setdefault(position, {})
                node.setdefault(leaf, {})[number] = number
        order: list[int] = []
        moved = _as_tree(root, [text for _, _, text in leaves], order)
        before = tree_values(tree)
        paths = {before[n].path: v.path for n, v in zip(order, tree_values(moved), strict=True)}
        dropped = {value.path for value in before} - paths.keys()

        def rekeyed(by_path: Mapping[str, Any]) -> dict[str, Any]:
            return {paths.get(at, at): part for at, part in by_path.items() if at not in dropped}

        if isinstance(tree, BareRows):
            moved = _with_rows(moved, tree, self._targets)
        return replace(
            prediction,
            tree=moved,
            confidences=rekeyed(prediction.confidences),
            boxes=rekeyed(prediction.boxes),
        )

    def _move(self, place: Place, name: str) -> tuple[Place, str] | None:
        """Where the longest mapped start of its key sends a value."""
        steps = (*place, (name, ()))
        for end in range(len(steps), 0, -1):
            if target := self._targets.get(fold_key(".".join(key for key, _ in steps[:end]))):
                break
        else:
            return None
        is_leaf = end == len(steps)
        source, parents = place[:end], target[:-1] if is_leaf else target
        placed = (*zip(parents, self._rows(source, parents), strict=True), *place[end:])
        return placed, target[-1] if is_leaf else name

    def _rows(self, source: Place, parents: Steps) -> list[Row]:
        """A row of the answer becomes one of the target's objects that the labels repeat."""
        keys = (fold_key(".".join(parents[: end + 1])) for end in range(len(parents)))
        repeated = [level for level, key in enumerate(keys) if key in self._labels.rows]
        rows = [row for _, row in source]
        in_place = not repeated or all(at in repeated for at, row in enumerate(rows) if row)
        if len(rows) == len(parents) and in_place:
            return rows
        level = repeated[0] if repeated else len(parents) - 1
        return [sum(rows, ()) if at == level else () for at in range(len(parents))]


def _leaves(tree: Tree, place: Place) -> Iterator[tuple[Place, str, str]]:
    for name, items in tree.items():
        for position, item in enumerate(items):
            if isinstance(item, str):
                yield place, name, item
            else:
                yield from _leaves(item, (*place, (name, ((name, position),) if position else ())))


def _key(place: Place, name: str) -> str:
    return ".".join([*(parent for parent, _ in place), name])


def _as_tree(node: Mapping[str, Mapping[Any, Any]], texts: list[str], order: list[int]) -> Tree:
    """A leaf is its number in `texts`. `order` gets those numbers as the tree has them."""
    tree: Tree = {}
    for name, items in node.items():
        for item in items.values():
            if isinstance(item, int):
                order.append(item)
            listed = tree.setdefault(name, [])
            listed.append(texts[item] if isinstance(item, int) else _as_tree(item, texts, order))
    return tree


def _with_rows(moved: Tree, before: BareRows, targets: Mapping[str, Steps]) -> Tree:
    """A bare array stays one where its keys were only renamed."""
    rows = {targets.get(fold_key(key), (key,))[0]: before.row_numbers[key] for key in before}
    is_renamed = all(len(rows.get(key, ())) == len(items) for key, items in moved.items())
    return BareRows(moved, {key: rows[key] for key in moved}) if is_renamed else moved
