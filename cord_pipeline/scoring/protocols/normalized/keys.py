"""Which keys are scored, and which values count as present."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from typing import Any

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import Tree, columns_of, leaves_and_objects

_MOST_REMEMBERED = 1_000  # answers can make up any number of names


class _Filled(dict[str, Any]):
    def __init__(self, find: Callable[[str], Any]) -> None:
        self._find = find

    def __missing__(self, key: str) -> Any:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        found = self[key] = self._find(key)
        return found


class Keys:
    """The dotted keys that are asked for."""

    def __init__(self, keys: Collection[str]) -> None:
        self._leaves = set(keys)
        self._known = {prefix for key in keys for prefix in _prefixes(key)}
        # What `spell` gives, by parent and name. The rows of a table ask the same each time.
        self.below: Mapping[str, Mapping[str, str | None]] = _Filled(
            lambda parent: _Filled(partial(self.spell, parent))
        )

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for key in self._known:
            spellings[fold_key(key)].append(key)
        return spellings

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
    return accumulate(key.split("."), "{}.{}".format)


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

    def count(objects: Sequence[Tree], parent: str, keys: Keys | None) -> None:
        for name, items in columns_of(objects).items():
            meant = keys.below[parent][name] if keys else None
            key = meant or parent + name
            leaves, inner = leaves_and_objects(items)
            if meant is None:
                counts[key] += sum(text.casefold() not in absent for text in leaves)
            if inner:
                count(inner, f"{key}." if key else "", None if meant is None else keys)

    for prediction in predictions:
        count([prediction.tree or {}], "", keys_of(config, prediction.id))
    return dict(sorted((+counts).items(), key=lambda item: (-item[1], item[0])))
