"""Pools from answers as people write them, and a judge who knows the truth."""

from datetime import UTC, datetime

from cord_pipeline.comparison.disputes.pool import build_pool
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.disputes import Ruling
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction


def pool_of(baseline, candidate, slices=None, seed="seed", trained_on=()):
    """Each round is a list of trees; None is a failure."""
    documents = [
        Document(str(n), {}, slices=slices(n) if slices else {}) for n in range(len(baseline))
    ]
    rounds = [
        [
            Prediction(str(n), err="crash")
            if tree is None
            else Prediction(str(n), tree=read_tree(tree))
            for n, tree in enumerate(trees)
        ]
        for trees in (baseline, candidate)
    ]
    return build_pool(documents, *rounds, ScoringConfig(), seed, trained_on)


def asked(baseline, candidate):
    """List one document's disputes as the key, the baseline's text and the candidate's."""
    found = []
    for dispute in pool_of([baseline], [candidate]).disputes():
        sides = "ba" if dispute.candidate_side == "a" else "ab"
        found.append((dispute.question.key, *map(dispute.question.text, sides)))
    return found


def side_of(dispute, winner):
    if winner not in ("candidate", "baseline"):
        return winner
    return "a" if (dispute.candidate_side == "a") == (winner == "candidate") else "b"


def ruled(dispute, winner, right_value=None):
    choice, when = side_of(dispute, winner), datetime.now(UTC)
    return Ruling(dispute.id, dispute.document, dispute.question, choice, "kim", when, right_value)
