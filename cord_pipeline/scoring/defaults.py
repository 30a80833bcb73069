"""What the labels decide where the config is silent: each key's kind, and the headline."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from cord_pipeline.model.config import ScoringConfig, ValueKind
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.kinds import possible_days, read_amount
from cord_pipeline.scoring.registry import find_protocol

_CORD_GROUPS = {"menu", "void_menu", "sub_total", "total"}


def complete_config(documents: Sequence[Document], config: ScoringConfig) -> ScoringConfig:
    """Fill in `kinds` and `headline`. Completing a complete config changes nothing."""
    texts: dict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        for value in tree_values(document.labels):
            texts[value.key][value.text] += 1
    for option, keys in (("kinds", config.kinds), ("critical", config.critical)):
        for key in keys:
            if key not in texts:
                raise InputError(
                    f"The config's scoring.{option} names '{key}', but no label value has that "
                    f"key. {suggest(key, texts)}"
                )
    kinds = {key: config.kinds.get(key) or _kind_of(texts[key], config) for key in sorted(texts)}
    headline = find_protocol(config.headline or _headline(documents, kinds))
    return replace(config, kinds=kinds, headline=headline.id)


def _kind_of(texts: Counter[str], config: ScoringConfig) -> ValueKind:
    half = texts.total() / 2
    # `03/04/2018` is a date even while its day is unknown.
    if sum(times for text, times in texts.items() if possible_days(text)) > half:
        return "date"
    separator = config.decimal_separator
    amounts = sum(
        times for text, times in texts.items() if read_amount(text, separator) is not None
    )
    return "amount" if amounts > half else "text"


def _headline(documents: Sequence[Document], keys: Collection[str]) -> str:
    if not keys and any(document.tags for document in documents):
        return "entities"
    cord_shaped = "menu.nm" in keys and {key.partition(".")[0] for key in keys} <= _CORD_GROUPS
    return "containment" if cord_shaped else "normalized"
