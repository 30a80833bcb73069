"""Gives each predicted value its category under containment. See docs/reference/breakdown.md."""

from collections.abc import Iterable

from cord_pipeline.model.breakdown import BREAKDOWN_RULES, MATCH, CategorisedValue
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.breakdown.rule_1 import FirstSorter
from cord_pipeline.scoring.breakdown.rule_2 import SecondSorter
from cord_pipeline.scoring.protocols.containment import judge

SORTERS = {1: FirstSorter, 2: SecondSorter}
"""By the number of their rule."""


def schema_of(documents: Iterable[Document]) -> frozenset[str]:
    """The dotted keys of all these labels."""
    return frozenset(value.key for document in documents for value in tree_values(document.labels))


def break_down(
    document: Document,
    prediction: Prediction,
    config: ScoringConfig,
    schema: frozenset[str],
    rules: int = BREAKDOWN_RULES,
) -> list[CategorisedValue]:
    """One row for each of `prediction.values()`, in that order."""
    _, judgements = judge(document, prediction, config)
    judged = [judgement for judgement in judgements if judgement.side == "prediction"]
    labels = [judgement for judgement in judgements if judgement.side == "label"]
    sorter = SORTERS[rules](labels, prediction, config, schema)
    rows = []
    for index, (value, judgement) in enumerate(zip(sorter.values, judged, strict=True)):
        found = (MATCH, judgement.other_text) if judgement.matched else sorter.categorise(index)
        rows.append(CategorisedValue(document.id, value.path, value.text, value.source, *found))
    return rows
