"""fields/1: Donut's field F1, over the multiset of (dotted key, exact text)."""

from collections import Counter
from functools import partial

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.breakdown.causes import find_causes
from cord_pipeline.scoring.protocols.alignment import AlignedValue, match
from cord_pipeline.scoring.protocols.kinds import comparable
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.scoring.protocols.protocol import Judged, Protocol, pooled_figures, pooled_score
from cord_pipeline.scoring.protocols.top_level_rows import align

ID = "fields/1"


def count(document: Document, prediction: Prediction, config: ScoringConfig) -> DocumentScore:
    labels, predicted = (
        Counter((value.key, value.text) for value in tree_values(tree))
        for tree in (document.labels, prediction.tree or {})
    )
    hit = (labels & predicted).total()
    return pooled_score(document, ID, labels.total(), predicted.total(), hit)


def judge(document: Document, prediction: Prediction, config: ScoringConfig) -> Judged:
    # Rows change no count. They say which of several equal values is the one left over.
    alignment = align(document.labels, prediction.tree or {}, partial(comparable, config=config))
    for label_row, predicted_row in alignment.pairs:
        match(label_row, predicted_row, _exact)
    match(
        [entry for row, _ in alignment.pairs for entry in row],
        [entry for _, row in alignment.pairs for entry in row],
        _exact,
    )
    find_causes(alignment, prediction, ValueReader(config, document), sees_rows=False)
    hit = sum(entry.matched for entry in alignment.labels)
    score = pooled_score(document, ID, len(alignment.labels), len(alignment.predicted), hit)
    return score, alignment.judgements(document, ID)


def _exact(entry: AlignedValue) -> tuple[str, str]:
    return entry.value.key, entry.value.text


PROTOCOL = Protocol(
    ID,
    "Exact text under the right key, in any row (Donut's field F1).",
    needs="keys",
    main="f1_pooled",
    count=count,
    figures=pooled_figures,
    judge=judge,
    gives_causes=True,
)
