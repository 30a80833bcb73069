"""Runs the protocols that apply over joined documents and predictions of one input path."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.model.tree import count_values
from cord_pipeline.scoring.defaults import with_key_rules
from cord_pipeline.scoring.parallel import in_parts
from cord_pipeline.scoring.protocols.protocol import Judged, Need, Protocol
from cord_pipeline.scoring.protocols.registry import PROTOCOLS, choose_protocols, find_protocol

MOST_VALUE_PAIRS = 10_000**2  # label values times predicted ones: about a minute of `tree`


def too_slow(
    documents: Sequence[Document], predictions: Sequence[Prediction], config: ScoringConfig
) -> set[str]:
    """Find the protocols that would take minutes on one of these documents. Never the headline."""
    sizes = (
        (count_values(document.labels), count_values(prediction.tree or {}))
        for document, prediction in zip(documents, predictions, strict=True)
    )
    # A short answer counts as a whole one, so that a cut-off round is no slower than a good one.
    if all(labels * max(labels, predicted) <= MOST_VALUE_PAIRS for labels, predicted in sizes):
        return set()
    return {p.id for p in PROTOCOLS if p.is_quadratic and p.id != config.headline}


def applicable_protocols(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    config: ScoringConfig,
    protocols: Iterable[str] | None = None,
) -> list[Protocol]:
    """Decided for the system as a whole, so that its failures score as empty under each."""
    labelled: set[Need] = set()
    if any(document.tags for document in documents):
        labelled.add("tags")
    if not labelled or any(document.labels for document in documents):
        labelled |= {"values", "keys"}
    answered: set[Need] = set()
    has_blocks = any(prediction.cells or prediction.text_blocks for prediction in predictions)
    if has_blocks:
        answered.add("values")
    # Beside cells or text blocks, an empty tree is only a placeholder.
    if any(
        prediction.tree or (prediction.tree == {} and not has_blocks) for prediction in predictions
    ):
        answered |= {"values", "keys"}
    if any(prediction.tags for prediction in predictions):
        answered.add("tags")
    # A system that gave nothing of use scores 0 under whatever the labels allow.
    shared = labelled & answered or labelled
    slow = set() if protocols else too_slow(documents, predictions, config)
    return [p for p in choose_protocols(protocols) if p.needs in shared and p.id not in slow]


@dataclass(frozen=True)
class Scorer:
    """What was decided from all of a system's documents, with which any part of them is scored."""

    protocols: tuple[str, ...]
    config: ScoringConfig

    def judge(
        self, documents: Sequence[Document], predictions: Sequence[Prediction]
    ) -> Iterator[Judged]:
        """Yield counts and judgements: for each document, for each protocol."""
        chosen = list(map(find_protocol, self.protocols))
        for document, prediction in zip(documents, predictions, strict=True):
            for protocol in chosen:
                if protocol.judge:
                    yield protocol.judge(document, prediction, self.config)
                else:
                    yield protocol.count(document, prediction, self.config), []

    def count(
        self, documents: Sequence[Document], predictions: Sequence[Prediction]
    ) -> list[DocumentScore]:
        chosen = list(map(find_protocol, self.protocols))
        pairs = zip(documents, predictions, strict=True)
        return [protocol.count(*pair, self.config) for pair in pairs for protocol in chosen]


def scorer_for(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    config: ScoringConfig,
    protocols: Iterable[str] | None = None,
) -> Scorer:
    chosen = applicable_protocols(documents, predictions, config, protocols)
    return Scorer(tuple(protocol.id for protocol in chosen), with_key_rules(documents, config))


def score_documents(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    config: ScoringConfig,
    protocols: Iterable[str] | None = None,
) -> Iterator[Judged]:
    """Counts and judgements: for each document, for each protocol that applies."""
    return scorer_for(documents, predictions, config, protocols).judge(documents, predictions)


def count_documents(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    config: ScoringConfig,
    protocols: Iterable[str] | None = None,
) -> Iterator[DocumentScore]:
    """The counts of `score_documents`, without the cost of judgements."""
    scorer = scorer_for(documents, predictions, config, protocols)
    return chain.from_iterable(in_parts(scorer.count, documents, predictions))
