"""Warnings about scores that are low for a reason other than misreading."""

from collections.abc import Iterator, Sequence

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.defaults import with_key_rules
from cord_pipeline.scoring.protocols.entities import miscounts_words
from cord_pipeline.scoring.protocols.normalized.dates import read_date


def find_pitfalls(
    documents: Sequence[Document], predictions: Sequence[Prediction], config: ScoringConfig
) -> tuple[str, ...]:
    return (
        *_ambiguous_dates(documents, predictions, config),
        *_miscounted_words(documents, predictions),
    )


def _ambiguous_dates(
    documents: Sequence[Document], predictions: Sequence[Prediction], config: ScoringConfig
) -> Iterator[str]:
    rules = with_key_rules(documents, config).keys
    keys = {key for key, rule in rules.items() if rule.kind == "date"}
    if not keys:
        return
    ambiguous = [
        value.text
        for document, prediction in zip(documents, predictions, strict=True)
        if prediction.tree
        for value in tree_values(document.labels) + tree_values(prediction.tree)
        if value.key in keys
        and (moment := read_date(value.text, rules[value.key].day_order or config.day_order))
        and moment.day is None
    ]
    if ambiguous:
        yield (
            f"Dates such as '{ambiguous[0]}' ({len(ambiguous):,} in all) could be more than one "
            'day, so normalized compares them as text. Set day_order = "dmy", "mdy" or "ymd" '
            "under [scoring] in the config."
        )


def _miscounted_words(
    documents: Sequence[Document], predictions: Sequence[Prediction]
) -> Iterator[str]:
    ids = [d.id for d, p in zip(documents, predictions, strict=True) if miscounts_words(d, p)]
    if ids:
        yield (
            "Answers with more or fewer tags than their labels score as empty under entities/1: "
            f"{some_of(ids)}. Give one tag for each labelled word."
        )
