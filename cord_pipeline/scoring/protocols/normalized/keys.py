"""Which keys are scored, and which values count as present."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import Tree


class Keys:
    """The dotted keys that are asked for."""

    def __init__(self, keys: Collection[str]) -> None:
        self._leaves = set(keys)
        self._known = {prefix for key in keys for prefix in _prefixes(key)}
        self._spellings = defaultdict(list)
        for key in self._known:
            self._spellings[fold_key(key)].append(key)

    def spell(self, parent: str, name: str) -> str | None:
        """Returns the dotted key that `name` means below `parent`; None where it is not asked for.

        `parent` is empty, or a key that this method gave and a dot.
        """
        if (key := parent + name) in self._known:
            return key
        meant = [k for k in self._spellings.get(fold_key(key), ()) if k.startswith(parent)]
        if len(meant) == 1:
            return meant[0]
        # An object where one value was asked for is a wrong answer, and not another question.
        return key if parent and self._leaves.intersection(_prefixes(parent[:-1])) else None


def _prefixes(key: str) -> Iterator[str]:
    return (key[: end.start()] for end in re.finditer(r"\.|\Z", key))


def keys_of(config: ScoringConfig, document_id: str) -> Keys:
    """Returns the keys that are scored in one document."""
    return _keys(tuple(config.document_keys.get(document_id) or config.keys or config.kinds))


@lru_cache(maxsize=256)
def _keys(keys: tuple[str, ...]) -> Keys:
    return Keys(keys)


def absent_texts(config: ScoringConfig) -> frozenset[str]:
    """Returns the texts that stand for no value, to be compared with a value's `casefold()`."""
    return frozenset(text.strip().casefold() for text in config.absent)


def ignored_keys(predictions: Iterable[Prediction], config: ScoringConfig) -> dict[str, int]:
    """Counts the predicted values under each key that is not scored, the commonest first."""
    counts: Counter[str] = Counter()
    absent = absent_texts(config)

    def count(items: Sequence[str | Tree], key: str, keys: Keys | None) -> None:
        parent = f"{key}." if key else ""
        columns: dict[str, list[str | Tree]] = defaultdict(list)
        for item in items:
            if not isinstance(item, str):
                for name, inner in item.items():
                    columns[name] += inner
            elif keys is None:
                counts[key] += item.casefold() not in absent
        for name, inner in columns.items():
            meant = keys.spell(parent, name) if keys else None
            count(inner, meant or parent + name, None if meant is None else keys)

    for prediction in predictions:
        count([prediction.tree or {}], "", keys_of(config, prediction.id))
    return dict(sorted((+counts).items(), key=lambda item: (-item[1], item[0])))
