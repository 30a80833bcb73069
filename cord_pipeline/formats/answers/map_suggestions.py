"""The `--map` options that the values suggest, where the keys of two sides do not meet."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from cord_pipeline.formats.answers.label_keys import LabelKeys
from cord_pipeline.model.documents import Document
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import Tree, tree_values

_SAMPLE = 200  # documents
_AMOUNT = re.compile(r"\D{0,4}?(\d[\d.,' ]*+)\D{0,4}")
_DATE = re.compile(r"(\d{1,4})[./-](\d{1,2})[./-](\d{1,4})")


def suggest_maps(
    documents: Sequence[Document], predictions: Sequence[Prediction], labels: LabelKeys
) -> dict[str, str]:
    """Pair the answers' unknown keys with the unanswered label keys that have their values."""
    answered = [(d, p.tree) for d, p in zip(documents, predictions, strict=True) if p.tree]
    sides = [(_by_key(document.labels), _by_key(tree)) for document, tree in answered[:_SAMPLE]]
    met = {fold_key(key) for _, given in sides for key in given}
    equal: Counter[tuple[str, str]] = Counter()
    wanted: Counter[str] = Counter()
    offered: Counter[str] = Counter()
    for expected, given in sides:
        sources = defaultdict(list)
        for source, texts in given.items():
            if fold_key(source) not in labels.leaves:
                offered[source] += len(texts)
                for text in texts:
                    sources[text].append(source)
        for target, texts in expected.items():
            if fold_key(target) not in met:
                wanted[target] += len(texts)
                equal.update((source, target) for text in texts for source in sources.get(text, ()))

    def rank(pair: tuple[str, str]) -> tuple[float, int, int, tuple[str, str]]:
        source, target = pair
        agreement = equal[pair] / (offered[source] + wanted[target])
        is_alike = fold_key(target.rpartition(".")[2]) in fold_key(source)
        return -agreement, -is_alike, abs(source.count(".") - target.count(".")), pair

    found: Counter[str] = Counter()
    for (source, _), count in equal.items():
        found[source] += count
    maps: dict[str, str] = {}
    for source, target in sorted(equal, key=rank):
        agree = equal[source, target] * 2 >= min(wanted[target], offered[source])
        is_common = equal[source, target] * 4 >= wanted[target]
        # The `value` of a list of names and values holds those of many keys, and is none of them.
        if offered[source] >= 2 * wanted[target] and found[source] >= 2 * equal[source, target]:
            continue
        if agree and is_common and source not in maps and target not in maps.values():
            maps[source] = target
    return dict(sorted(maps.items()))


def as_options(maps: Mapping[str, str]) -> str:
    """Write maps as they are typed in a shell."""
    return " ".join(f"--map {shlex.quote(f'{source}={to}')}" for source, to in maps.items())


def _by_key(tree: Tree) -> dict[str, set[str]]:
    texts = defaultdict(set)
    for value in tree_values(tree):
        texts[value.key].add(_gist(value.text))
    return texts


def _gist(text: str) -> str:
    """Looser than any protocol, since it only has to tell one key's values from another's."""
    if date := _DATE.fullmatch(text):
        return str(sorted(int(part) % 100 for part in date.groups()))
    if amount := _AMOUNT.fullmatch(text):
        return re.sub(r"\D", "", amount[1]).strip("0")
    return "".join(filter(str.isalnum, text.casefold()))
