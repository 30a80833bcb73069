"""Warnings about scores that are wrong for a reason other than misreading."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import Number, texts_by_key
from cord_pipeline.scoring.defaults import with_key_rules
from cord_pipeline.scoring.protocols.entities import miscounts_words
from cord_pipeline.scoring.protocols.normalized.dates import read_date
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.scoring.schema_rules import unasked_labels

_POINT_AND_THREE_DIGITS = re.compile(r"\D*[1-9]\d{0,2}\.\d(?!00)\d\d\D*")


def find_pitfalls(
    documents: Sequence[Document], predictions: Sequence[Prediction], config: ScoringConfig
) -> tuple[str, ...]:
    config = with_key_rules(documents, config)
    return (
        *unasked_labels(documents, config),
        *_ambiguous_amounts(documents, config),
        *_ambiguous_dates(documents, predictions, config),
        *_miscounted_words(documents, predictions),
    )


def _ambiguous_amounts(documents: Sequence[Document], config: ScoringConfig) -> Iterator[str]:
    """Warn of keys whose labels, such as `39.125`, are read as thousands for want of any sign.

    Round labels such as `60.000` are taken for such a sign.
    """
    labelled: Counter[str] = Counter()
    guessed: dict[str, list[str]] = {}
    for document in documents:
        reader = ValueReader(config, document)
        for key, texts in texts_by_key([document.labels]).items():
            labelled[key] += len(texts)
            if reader.rule(key).kind != "amount":
                continue
            for text in filter(_POINT_AND_THREE_DIGITS.fullmatch, texts):
                if not isinstance(text, Number) and reader.separator(key)[1] == "default":
                    guessed.setdefault(key, []).append(text)
    if keys := [key for key, texts in guessed.items() if len(texts) * 2 > labelled[key]]:
        example = guessed[keys[0]][0]
        yield (
            f"Labels such as '{example}' under {some_of(keys)} could be decimals, but normalized "
            'reads them as thousands. Under [scoring] in the config, set decimal_separator = "." '
            'if they are decimals, or "," if not.'
        )


def _ambiguous_dates(
    documents: Sequence[Document], predictions: Sequence[Prediction], config: ScoringConfig
) -> Iterator[str]:
    rules = config.keys
    keys = {key for key, rule in rules.items() if rule.kind == "date"}
    if not keys:
        return
    ambiguous = [
        text
        for document, prediction in zip(documents, predictions, strict=True)
        if prediction.tree
        for key, texts in texts_by_key([document.labels, prediction.tree]).items()
        if key in keys
        for text in texts
        if (moment := read_date(text, rules[key].day_order or config.day_order))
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
