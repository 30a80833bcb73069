"""The counts, judgements and figures of normalized/2."""

import math
from collections.abc import Sequence

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import NORMALIZED, DocumentScore, ratio
from cord_pipeline.scoring.breakdown.causes import find_causes
from cord_pipeline.scoring.protocols import rows
from cord_pipeline.scoring.protocols.alignment import Alignment
from cord_pipeline.scoring.protocols.normalized.pairing import align_trees
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.scoring.protocols.protocol import Figures, Judged, Protocol


def count(document: Document, prediction: Prediction, config: ScoringConfig) -> DocumentScore:
    return _score(document, prediction, ValueReader(config, document))[0]


def judge(document: Document, prediction: Prediction, config: ScoringConfig) -> Judged:
    reader = ValueReader(config, document)
    score, alignment = _score(document, prediction, reader)
    find_causes(alignment, prediction, reader, sees_rows=True)
    return score, alignment.judgements(document, NORMALIZED)


def _score(
    document: Document, prediction: Prediction, reader: ValueReader
) -> tuple[DocumentScore, Alignment]:
    alignment = align_trees(reader.labels, prediction.tree or {}, reader)
    score = rows.count_matches(document, NORMALIZED, alignment)
    if prediction.status in ("failed", "missing") and not score.edits:
        score = score._replace(edits=1)  # it needs a person, even if it turns out to hold nothing
    return score, alignment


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
