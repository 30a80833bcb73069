"""The slices of a benchmark, and a system's score on each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cord_pipeline.model.documents import Document
from cord_pipeline.model.scores import DocumentScore, main_figure


class SliceScore(NamedTuple):
    name: str  # `issuer=…`
    documents: int
    value: float | None


def slice_members(documents: Sequence[Document]) -> dict[str, list[int]]:
    """The positions of each slice's documents, by name."""
    members = defaultdict(list)
    for position, document in enumerate(documents):
        for attribute, value in document.slices.items():
            members[f"{attribute}={value}"].append(position)
    return dict(sorted(members.items()))


def slice_scores(
    documents: Sequence[Document], scores: Iterable[DocumentScore]
) -> list[SliceScore]:
    """The main figure of each slice, from one protocol's scores on one input path."""
    by_id: dict[str, DocumentScore] = {}
    for score in scores:
        if score.id in by_id:
            raise ValueError("Slices are scored under one protocol, on one input path.")
        by_id[score.id] = score
    found = []
    for name, positions in slice_members(documents).items():
        ids = [documents[position].id for position in positions]
        found.append(SliceScore(name, len(ids), main_figure(by_id[i] for i in ids if i in by_id)))
    return found
