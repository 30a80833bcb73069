"""rows/1: KIEval's entity F1, in which a value must be in the right row."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore, ratio
from cord_pipeline.scoring.protocols.alignment import Alignment, match
from cord_pipeline.scoring.protocols.protocol import (
    Figures,
    Judged,
    Protocol,
    pooled_figures,
    pooled_score,
)
from cord_pipeline.scoring.protocols.top_level_rows import Compare, align

ID = "rows/1"


def match_rows(
    document: Document, prediction: Prediction, protocol: str, compare: Compare
) -> tuple[DocumentScore, Alignment]:
    alignment = align(document.labels, prediction.tree or {}, compare)
    for labels, predicted in alignment.pairs:
        match(labels, predicted, attrgetter("form"))
    return count_matches(document, protocol, alignment), alignment


def count_matches(document: Document, protocol: str, alignment: Alignment) -> DocumentScore:
    """Counts the matched values of paired rows, and the edits that the others need."""
    hit = edits = 0
    for labels, predicted in alignment.pairs:
        missed = [entry.value.key for entry in labels if not entry.matched]
        extra = [entry.value.key for entry in predicted if not entry.matched]
        # A wrong value under the right key is one edit, not a removal and an addition.
        replaced = (Counter(missed) & Counter(extra)).total() if missed and extra else 0
        hit += len(labels) - len(missed)
        edits += len(missed) + len(extra) - replaced
    gt_n, our_n = len(alignment.labels), len(alignment.predicted)
    return pooled_score(document, protocol, gt_n, our_n, hit, edits)


def count(document: Document, prediction: Prediction, config: ScoringConfig) -> DocumentScore:
    return match_rows(document, prediction, ID, as_written)[0]


def judge(document: Document, prediction: Prediction, config: ScoringConfig) -> Judged:
    score, alignment = match_rows(document, prediction, ID, as_written)
    return score, alignment.judgements(document, ID)


def as_written(text: str, key: str) -> str:
    return text


def figures(scores: Sequence[DocumentScore]) -> Figures:
    hit, edits = sum(s.hit or 0 for s in scores), sum(s.edits or 0 for s in scores)
    return pooled_figures(scores) | {"aligned_pooled": ratio(hit, hit + edits)}


PROTOCOL = Protocol(
    ID,
    "Exact text under the right key, in the right row (KIEval).",
    needs="keys",
    main="f1_pooled",
    count=count,
    figures=figures,
    judge=judge,
)
