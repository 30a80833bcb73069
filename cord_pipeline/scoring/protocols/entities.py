"""entities/1: entity F1 over BIO or BIOES word tags, as seqeval's default mode computes it."""

from collections.abc import Sequence

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.scoring.protocols.protocol import Protocol, pooled_figures, pooled_score

ID = "entities/1"


def entity_spans(tags: Sequence[str]) -> list[tuple[str, int, int]]:
    """Each entity's type, first word and the word after its last. A stray `I-` opens one."""
    spans: list[tuple[str, int, int]] = []
    open_type = None
    for index, tag in enumerate(tags):
        position, name = tag[:1], tag[1:].split("-", 1)[-1] or "_"
        if position in ("I", "E") and name == open_type:
            spans[-1] = (name, spans[-1][1], index + 1)
        elif tag != "O":
            spans.append((name, index, index + 1))
        open_type = name if position in ("B", "I") else None
    return spans


def miscounts_words(document: Document, prediction: Prediction) -> bool:
    """Tags are compared word by word, so an answer of another length cannot be read."""
    return bool(document.tags and prediction.tags and len(document.tags) != len(prediction.tags))


def count(document: Document, prediction: Prediction, config: ScoringConfig) -> DocumentScore:
    readable = document.tags is not None and not miscounts_words(document, prediction)
    labels = set(entity_spans(document.tags or ()))
    predicted = set(entity_spans(prediction.tags or ())) if readable else set()
    return pooled_score(document, ID, len(labels), len(predicted), len(labels & predicted))


PROTOCOL = Protocol(
    ID,
    "Whole entities over BIO or BIOES word tags (seqeval).",
    needs="tags",
    main="f1_pooled",
    count=count,
    figures=pooled_figures,
)
