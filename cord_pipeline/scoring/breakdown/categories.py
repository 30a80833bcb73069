"""Gives each predicted value its category under containment. See docs/reference/breakdown.md."""

from collections.abc import Iterable

from cord_pipeline.model.breakdown import BREAKDOWN_RULES, MATCH, CategorisedValue
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.breakdown.rule_1 import FirstSorter
from cord_pipeline.scoring.breakdown.rule_2 import SecondSorter
from cord_pipeline.scoring.protocols.containment import Side, judge_side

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
    labels, predicted = Side(tree_values(document.labels)), Side(prediction.values())
    holders = predicted.holders_in(labels)
    found: list[tuple[str, str | None]] = [(MATCH, holder and holder.text) for holder in holders]
    if unsupported := [index for index, holder in enumerate(holders) if holder is None]:
        judged = judge_side(document, "label", labels, predicted)
        sorter = SORTERS[rules](judged, prediction, config, schema)
        for index in unsupported:
            found[index] = sorter.categorise(index)
    return [
        CategorisedValue(document.id, value.path, value.text, value.source, *category)
        for value, category in zip(predicted.values, found, strict=True)
    ]
