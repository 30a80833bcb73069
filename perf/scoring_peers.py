"""`tree` and `anls` as their usual libraries compute them. The differential tests use these too."""

from typing import Any

import zss
from anls_star import anls_score
from nltk import edit_distance

from cord_pipeline.model.tree import Tree


def zss_accuracy(labels: Tree, predicted: Tree) -> float:
    """Two distances a document, as Donut takes them: from the answer and from the empty tree."""
    return max(0, 1 - zss_distance(predicted, labels) / zss_distance({}, labels))


def zss_distance(one: Tree, other: Tree) -> float:
    return float(
        zss.distance(_node(one), _node(other), zss.Node.get_children, _size, _size, _relabel)
    )


def _node(item: "str | Tree") -> zss.Node:
    if isinstance(item, str):
        return zss.Node(("text", item))
    names = sorted(item, key=lambda name: (len(name), name))
    keys = [zss.Node(("key", name), [_node(each) for each in item[name]]) for name in names]
    return zss.Node(("object", ""), keys)


def _size(node: zss.Node) -> int:
    return len(node.label[1]) if node.label[0] == "text" else 1


def _relabel(one: zss.Node, other: zss.Node) -> int:
    texts = [node.label[1] for node in (one, other) if node.label[0] == "text"]
    if len(texts) == 2:
        return int(edit_distance(*texts))
    return len(texts[0]) + 1 if texts else int(one.label != other.label)


def anls_star(labels: Tree, predicted: Tree) -> float:
    return float(anls_score(_for_anls(labels), _for_anls(predicted)))


def _for_anls(tree: Tree) -> dict[str, Any]:
    shaped: dict[str, Any] = {}
    for name, items in tree.items():
        listed = [item if isinstance(item, str) else _for_anls(item) for item in items]
        shaped[name] = listed[0] if len(listed) == 1 and isinstance(listed[0], str) else listed
    return shaped
