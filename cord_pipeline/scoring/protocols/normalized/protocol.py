"""The counts, judgements and figures of normalized/2."""

import math
from collections.abc import Sequence

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import NORMALIZED, DocumentScore, ratio
from cord_pipeline.scoring.breakdown.causes import find_causes
from cord_pipeline.scoring.protocols import rows
from cord_pipeline.scoring.protocols.normalized.matching import align_trees, count_equal_values
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.scoring.protocols.protocol import Figures, Judged, Protocol, pooled_score


def count(document: Document, prediction: Prediction, config: ScoringConfig) -> DocumentScore:
    reader = ValueReader(config, document)
    counts = count_equal_values(reader.labels, prediction.tree or {}, reader)
    return _unanswered_as_edit(pooled_score(document, NORMALIZED, *counts), prediction)


def judge(document: Document, prediction: Prediction, config: ScoringConfig) -> Judged:
    reader = ValueReader(config, document)
    alignment = align_trees(reader.labels, prediction.tree or {}, reader)
    score = rows.count_matches(document, NORMALIZED, alignment)
    find_causes(alignment, prediction, reader, sees_rows=True)
    return _unanswered_as_edit(score, prediction), alignment.judgements(document, NORMALIZED)


def _unanswered_as_edit(score: DocumentScore, prediction: Prediction) -> DocumentScore:
    """It needs a person, even if it turns out to hold nothing."""
    is_unanswered = not score.edits and prediction.status in ("failed", "missing")
    return score._replace(edits=1) if is_unanswered else score


def figures(scores: Sequence[DocumentScore]) -> Figures:
    defined = [f1 for score in scores if (f1 := score.score) is not None]
    return rows.figures(scores) | {
        "f1_macro": ratio(math.fsum(defined), len(defined)),
        "exact_documents": ratio(sum(score.edits == 0 for score in scores), len(scores)),
    }


PROTOCOL = Protocol(
    NORMALIZED,
    "What a reviewer would have to correct: right row, right key, same meaning.",
    needs="keys",
    main="f1_pooled",
    count=count,
    figures=figures,
    judge=judge,
    gives_causes=True,
)
