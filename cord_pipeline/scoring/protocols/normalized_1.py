"""normalized/1: rows/1 with amounts, dates and text each compared as what they are.

Superseded. It stays so that stored scores open and published folders verify.
"""

from functools import partial

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.scoring.breakdown.causes import find_causes
from cord_pipeline.scoring.protocols.kinds import comparable
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.scoring.protocols.protocol import Judged, Protocol
from cord_pipeline.scoring.protocols.rows import figures, match_rows

ID = "normalized/1"


def count(document: Document, prediction: Prediction, config: ScoringConfig) -> DocumentScore:
    return match_rows(document, prediction, ID, partial(comparable, config=config))[0]


def judge(document: Document, prediction: Prediction, config: ScoringConfig) -> Judged:
    score, alignment = match_rows(document, prediction, ID, partial(comparable, config=config))
    find_causes(alignment, prediction, ValueReader(config, document), sees_rows=True)
    return score, alignment.judgements(document, ID)


PROTOCOL = Protocol(
    ID,
    "What a reviewer would have to correct: right row, right key, same meaning.",
    needs="keys",
    main="f1_pooled",
    count=count,
    figures=figures,
    judge=judge,
    gives_causes=True,
)
