"""tree/1: Donut's accuracy, from the edit distance between two ordered trees."""

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.model.tree import Tree
from cord_pipeline.scoring.protocols.protocol import Protocol

ID = "tree/1"


def count(document: Document, prediction: Prediction, config: ScoringConfig) -> DocumentScore:
    # Here, so that importing the registry does not import NumPy.
    from cord_pipeline.scoring.protocols.tree_distance import tree_distance

    if not document.labels:
        return DocumentScore(document.id, ID, 0.0, 0)
    distance = tree_distance(document.labels, prediction.tree or {})
    return DocumentScore(document.id, ID, max(0.0, 1 - distance / _cost(document.labels)), 1)


def _cost(tree: Tree) -> int:
    """The distance from the empty tree: 1 for each key and object, and each text's length."""
    cost = len(tree)
    for items in tree.values():
        for item in items:
            cost += len(item) if isinstance(item, str) else 1 + _cost(item)
    return cost


PROTOCOL = Protocol(
    ID,
    "1 less the tree edit distance, relative to the labels' size (Donut's accuracy).",
    needs="keys",
    main="accuracy_macro",
    count=count,
    is_quadratic=True,
)
