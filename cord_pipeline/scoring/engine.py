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

_TREE: tuple[Need, ...] = ("values", "keys")


def too_slow(
    documents: Sequence[Document], predictions: Sequence[Prediction], config: ScoringConfig
) -> set[str]:
    """Find the protocols that would take minutes on one of these documents. Never the headline."""
    return _quadratic(config) if any(map(_is_long, documents, predictions)) else set()


def _is_long(document: Document, prediction: Prediction) -> bool:
    """A short answer counts as a whole one, so that a cut-off round is no slower than others."""
    labels = count_values(document.labels)
    return labels * max(labels, count_values(prediction.tree or {})) > MOST_VALUE_PAIRS


def _quadratic(config: ScoringConfig) -> set[str]:
    return {p.id for p in PROTOCOLS if p.is_quadratic and p.id != config.headline}


def applicable_protocols(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    config: ScoringConfig,
    protocols: Iterable[str] | None = None,
) -> list[Protocol]:
    """Decided for the system as a whole, so that its failures score as empty under each."""
    labelled: set[Need] = set()
    answered: set[Need] = set()
    has_blocks = has_empty_tree = has_long = False
    for document, prediction in zip(documents, predictions, strict=True):
        labelled.update(("tags",) if document.tags else (), _TREE if document.labels else ())
        answered.update(("tags",) if prediction.tags else (), _TREE if prediction.tree else ())
        has_blocks |= bool(prediction.cells or prediction.text_blocks)
        has_empty_tree |= prediction.tree == {}
        has_long = has_long or (not protocols and _is_long(document, prediction))
    labelled = labelled or set(_TREE)
    # Beside cells or text blocks, an empty tree is only a placeholder.
    answered.update(("values",) if has_blocks else _TREE if has_empty_tree else ())
    # A system that gave nothing of use scores 0 under whatever the labels allow.
    shared = labelled & answered or labelled
    slow = _quadratic(config) if has_long else set()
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
