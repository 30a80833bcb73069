"""anls/1: ANLS*, the mean similarity of texts, with lists paired as well as they can be."""

import math
from array import array
from typing import TypeAlias

from rapidfuzz.distance import Levenshtein

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.model.tree import Tree
from cord_pipeline.scoring.protocols.assignment import best_pairs
from cord_pipeline.scoring.protocols.protocol import Protocol

ID = "anls/1"
THRESHOLD = 0.5  # a less similar text earns nothing

# Pairing takes whole numbers. On this scale common fractions are exact, so that ties stay ties.
_SCALE = math.lcm(*range(1, 23)) * 1000

Node: TypeAlias = "str | list[Node] | dict[str, Node]"


def count(document: Document, prediction: Prediction, config: ScoringConfig) -> DocumentScore:
    if prediction.status in ("failed", "missing"):  # no credit even where the labels are empty
        return DocumentScore(document.id, ID, 0.0, 1)
    earned, possible = _compare(_prepare(document.labels), _prepare(prediction.tree or {}))
    return DocumentScore(document.id, ID, earned / possible if possible else 1.0, 1)


def _prepare(item: "str | Tree") -> Node:
    """Every object sits in a list and a lone text does not. Sorted keys fix the order of sums."""
    if isinstance(item, str):
        return " ".join(item.lower().split())
    prepared: dict[str, Node] = {}
    for name in sorted(item):
        items = item[name]
        lone = len(items) == 1 and isinstance(items[0], str)
        prepared[name] = _prepare(items[0]) if lone else list(map(_prepare, items))
    return prepared


def _size(node: Node) -> int:
    if isinstance(node, str):
        return 1
    return sum(map(_size, node.values() if isinstance(node, dict) else node))


def _compare(label: Node, predicted: Node) -> tuple[float, int]:
    """The similarity earned, and the number of texts that it is spread over."""
    if isinstance(label, str) and isinstance(predicted, str):
        similarity = Levenshtein.normalized_similarity(label, predicted)
        return (similarity if similarity >= THRESHOLD else 0.0), 1
    if isinstance(label, dict) and isinstance(predicted, dict):
        return _compare_objects(label, predicted)
    if isinstance(label, list) and isinstance(predicted, list):
        return _compare_lists(label, predicted)
    return 0.0, max(_size(label), _size(predicted))


def _compare_objects(label: dict[str, Node], predicted: dict[str, Node]) -> tuple[float, int]:
    earned, possible = 0.0, 0
    for name, node in label.items():
        gain, size = _compare(node, predicted[name]) if name in predicted else (0, _size(node))
        earned += gain
        possible += size
    for name in predicted.keys() - label.keys():
        possible += _size(predicted[name])
    return earned, possible


def _compare_lists(labels: list[Node], predicted: list[Node]) -> tuple[float, int]:
    if len(labels) == len(predicted) == 1:
        return _compare(labels[0], predicted[0])
    if labels == predicted:
        return _size(labels), _size(labels)
    gains, sizes, weights = [], [], []
    for label in labels:
        compared = [_compare(label, other) for other in predicted]
        # Arrays, as a long list has very many pairs. A full match wins a tie.
        gains.append(array("d", [gain for gain, _ in compared]))
        sizes.append(array("q", [size for _, size in compared]))
        weights.append(array("q", [round(_SCALE * g / size) + (g == size) for g, size in compared]))
    earned, possible = 0.0, _size(labels) + _size(predicted)
    for row, column in best_pairs(weights):
        earned += gains[row][column]
        possible += sizes[row][column] - _size(labels[row]) - _size(predicted[column])
    return earned, possible


PROTOCOL = Protocol(
    ID,
    "Mean similarity of texts under the right key, in any row order (ANLS*).",
    needs="keys",
    main="score_macro",
    count=count,
    is_quadratic=True,
)
