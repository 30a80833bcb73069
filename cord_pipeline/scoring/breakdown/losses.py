"""One protocol's judgements summed by key and by cause, one document at a time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from cord_pipeline.model.scores import Judgement, ratio
from cord_pipeline.scoring.breakdown.causes import CAUSES, KEY_CONFUSIONS

EXAMPLES = 10  # kept for each cause


class KeyScore(NamedTuple):
    """One protocol's counts for one dotted key, over all documents."""

    protocol: str
    key: str
    gt_n: int  # label values
    our_n: int  # predicted values
    hit: int  # label values recovered
    supported: int  # predicted values found in the labels

    @property
    def recall(self) -> float | None:
        return ratio(self.hit, self.gt_n)

    @property
    def precision(self) -> float | None:
        return ratio(self.supported, self.our_n)

    @property
    def f1(self) -> float | None:
        recall, precision = self.recall, self.precision
        if recall and precision:
            return 2 * recall * precision / (recall + precision)
        # Containment can recover a key's values from a system that never names the key.
        return None if self.hit + self.supported and None in (recall, precision) else 0.0


class Cause(NamedTuple):
    """The unmatched values of one cause. A protocol's causes sum to 100 − F1."""

    protocol: str
    cause: str
    unmatched: int  # values of both sides
    points: float
    examples: tuple[Judgement, ...]  # the first in each of the first few documents


class Confusion(NamedTuple):
    label_key: str
    predicted_key: str
    times: int
    example: Judgement


@dataclass(frozen=True)
class Losses:
    keys: tuple[KeyScore, ...]  # by name
    causes: tuple[Cause, ...]  # the costliest first
    confusions: tuple[Confusion, ...]  # the commonest first


def sum_losses(protocol: str, judgements: Iterable[Judgement]) -> Losses:
    """`judgements` come document by document, labels first. Only sums and examples are kept."""
    counts: Counter[tuple[str, str, bool]] = Counter()
    causes: Counter[str] = Counter()
    confusions: Counter[tuple[str, str]] = Counter()
    examples: dict[str, list[Judgement]] = {cause: [] for cause in CAUSES}
    confused: dict[tuple[str, str], Judgement] = {}
    for _, group in groupby(judgements, attrgetter("id")):
        document_judgements = list(group)
        counts.update(map(attrgetter("key", "side", "matched"), document_judgements))
        for judgement in document_judgements:
            if not (cause := judgement.cause):
                continue
            causes[cause] += 1
            kept = examples[cause]
            if len(kept) < EXAMPLES and not (kept and kept[-1].id == judgement.id):
                kept.append(judgement)
        swapped = [
            j for j in document_judgements if j.side == "label" and j.cause in KEY_CONFUSIONS
        ]
        key_at = (
            {j.path: j.key for j in document_judgements if j.side == "prediction"}
            if swapped
            else {}
        )
        for judgement in swapped:
            keys = (judgement.key, key_at[str(judgement.other_path)])
            confusions[keys] += 1
            confused.setdefault(keys, judgement)
    values = counts.total()
    return Losses(
        keys=tuple(
            _key_score(protocol, key, counts)
            for key in sorted({key for key, _, _ in counts if key})
        ),
        causes=tuple(
            Cause(protocol, cause, n, 100 * n / values, tuple(examples[cause]))
            for cause, n in sorted(causes.items(), key=lambda item: (-item[1], item[0]))
        ),
        confusions=tuple(
            Confusion(*keys, n, confused[keys])
            for keys, n in sorted(confusions.items(), key=lambda item: (-item[1], item[0]))
        ),
    )


def _key_score(protocol: str, key: str, counts: Counter[tuple[str, str, bool]]) -> KeyScore:
    hit, supported = counts[key, "label", True], counts[key, "prediction", True]
    missed, extra = counts[key, "label", False], counts[key, "prediction", False]
    return KeyScore(protocol, key, hit + missed, supported + extra, hit, supported)
