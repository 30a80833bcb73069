"""Warnings about scores that are wrong for a reason other than misreading."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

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

_POINT_AND_THREE_DIGITS = re.compile(r"\D*+[1-9]\d{0,2}\.\d(?!00)\d\d\D*")


def find_pitfalls(
    documents: Sequence[Document], predictions: Sequence[Prediction], config: ScoringConfig
) -> tuple[str, ...]:
    config = with_key_rules(documents, config)
    date_keys = {key for key, rule in config.keys.items() if rule.kind == "date"}
    labelled: Counter[str] = Counter()
    amounts: dict[str, list[str]] = defaultdict(list)
    dates: list[str] = []
    miscounted = []
    for document, prediction in zip(documents, predictions, strict=True):
        labels = texts_by_key([document.labels])
        for key, texts in labels.items():
            labelled[key] += len(texts)
        for key, text in _guessed_amounts(document, labels, config):
            amounts[key].append(text)
        if date_keys and prediction.tree:
            for side in (labels, texts_by_key([prediction.tree])):
                dates += _undecided_dates({k: side[k] for k in side if k in date_keys}, config)
        if miscounts_words(document, prediction):
            miscounted.append(document.id)
    return (
        *unasked_labels(documents, config),
        *_ambiguous_amounts(amounts, labelled),
        *_ambiguous_dates(dates),
        *_miscounted_words(miscounted),
    )


def _guessed_amounts(
    document: Document, labels: Mapping[str, list[str]], config: ScoringConfig
) -> Iterator[tuple[str, str]]:
    """Find the labels, such as `39.125`, that are read as thousands for want of any sign.

    Round labels such as `60.000` are taken for such a sign.
    """
    reader = None
    for key, texts in labels.items():
        for text in filter(_POINT_AND_THREE_DIGITS.fullmatch, texts):
            reader = reader or ValueReader(config, document)
            is_text_amount = not isinstance(text, Number) and reader.rule(key).kind == "amount"
            if is_text_amount and reader.separator(key)[1] == "default":
                yield key, text


def _undecided_dates(columns: Mapping[str, list[str]], config: ScoringConfig) -> Iterator[str]:
    for key, texts in columns.items():
        order = config.keys[key].day_order or config.day_order
        moments = {text: read_date(text, order) for text in set(texts)}
        if undecided := {text for text, moment in moments.items() if moment and not moment.day}:
            yield from filter(undecided.__contains__, texts)


def _ambiguous_amounts(guessed: Mapping[str, list[str]], labelled: Counter[str]) -> Iterator[str]:
    if keys := [key for key, texts in guessed.items() if len(texts) * 2 > labelled[key]]:
        example = guessed[keys[0]][0]
        yield (
            f"Labels such as '{example}' under {some_of(keys)} could be decimals, but normalized "
            'reads them as thousands. Under [scoring] in the config, set decimal_separator = "." '
            'if they are decimals, or "," if not.'
        )


def _ambiguous_dates(ambiguous: Sequence[str]) -> Iterator[str]:
    if ambiguous:
        yield (
            f"Dates such as '{ambiguous[0]}' ({len(ambiguous):,} in all) could be more than one "
            'day, so normalized compares them as text. Set day_order = "dmy", "mdy" or "ymd" '
            "under [scoring] in the config."
        )


def _miscounted_words(ids: Sequence[str]) -> Iterator[str]:
    if ids:
        yield (
            "Answers with more or fewer tags than their labels score as empty under entities/1: "
            f"{some_of(ids)}. Give one tag for each labelled word."
        )
