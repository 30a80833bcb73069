"""A field's score: its least sure word, or the system's past accuracy, less penalties."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal
from typing import Literal, NamedTuple

from cord_pipeline.model.predictions import Block, Prediction
from cord_pipeline.review.fields import Field, predicted_fields
from cord_pipeline.review.rules.checking import Violation
from cord_pipeline.review.rules.settings import Rules

Badge = Literal["ok", "warning", "error"]
BADGES: tuple[Badge, ...] = ("error", "warning", "ok")

PastAccuracy = Mapping[str, tuple[int, int]]
"""For each key: how many of a system's values were right, and how many there were."""

FITTED = ("fitted", "passes", "doubtful")
"""The bases of a fitted score: without a threshold, and on either side of one."""


class Base(NamedTuple):
    """A score before penalties."""

    basis: str  # `words`, past accuracy on the `key` or of the `system`, `none`, or `FITTED`
    score: float
    reason: str | None = None


@dataclass(frozen=True)
class FieldScore:
    score: float
    badge: Badge
    base: Base
    violations: tuple[Violation, ...]


def base_scores(prediction: Prediction, past: PastAccuracy) -> list[Base]:
    """One for each predicted field."""
    blocks = prediction.blocks_by_path()
    return [
        _from_words(_confident_words(field, prediction, blocks)) or _from_past(field.key, past)
        for field in predicted_fields(prediction)
    ]


def score_fields(
    fields: Iterable[Field], bases: Sequence[Base], violations: Iterable[Violation], rules: Rules
) -> dict[int, FieldScore]:
    """By field number. A text that a person typed starts from 100, and the rules still apply."""
    broken = defaultdict(list)
    for violation in violations:
        for field in violation.fields:
            broken[field.number].append(violation)
    scores = {}
    for field in fields:
        if field.text is not None:
            base = bases[field.number] if field.outcome == "kept" else Base("none", 100)
            field_violations = tuple(broken[field.number])
            if base.basis in FITTED:  # the fit has weighed the rules already
                field_violations = tuple(replace(v, penalty=0) for v in field_violations)
            score = _clamp(base.score - sum(violation.penalty for violation in field_violations))
            scores[field.number] = FieldScore(
                score, _badge(score, base, rules), base, field_violations
            )
    return scores


def badge_of(score: float, rules: Rules) -> Badge:
    return "ok" if score >= rules.ok else "warning" if score >= rules.warning else "error"


def _badge(score: float, base: Base, rules: Rules) -> Badge:
    """Under a threshold, `ok` means that the value passes it."""
    badge = "ok" if base.basis == "passes" else badge_of(score, rules)
    return "warning" if base.basis == "doubtful" and badge == "ok" else badge


def shown_score(score: float) -> str:
    """Rounded down, so that 84.9 does not read 85 beside a warning."""
    return str(Decimal(str(score)).to_integral_value(ROUND_FLOOR))


def _clamp(score: float) -> float:
    # Rounding undoes binary noise, even a model's float32: its 0.7 is 0.699999988.
    return min(100.0, max(0.0, round(score, 4)))


def _confident_words(
    field: Field, prediction: Prediction, blocks: Mapping[str, Block]
) -> list[tuple[str, float]]:
    """Each word that has a confidence, as the screen calls it."""
    path = field.path or ""
    if confidences := prediction.confidences.get(path):
        words = (field.predicted or "").split()
        if len(words) == len(confidences):
            return [
                (f"“{word}”", confidence)
                for word, confidence in zip(words, confidences, strict=True)
            ]
        if len(confidences) == 1:
            return [("The value", confidences[0])]
        return [
            (f"Word {n} of {len(confidences)}", confidence)
            for n, confidence in enumerate(confidences, 1)
        ]
    read = blocks[path].words if path in blocks else ()
    return [(f"“{word.text}”", word.confidence) for word in read if word.confidence is not None]


def _from_words(words: Sequence[tuple[str, float]]) -> Base | None:
    if not words:
        return None
    word, confidence = min(words, key=lambda pair: pair[1])
    score = _clamp(100 * confidence)
    return Base("words", score, f"{word} was read at {confidence:.4g}" if score < 100 else None)


def _from_past(key: str, past: PastAccuracy) -> Base:
    if key in past:
        right, seen = past[key]
        reason = f"Past accuracy on this key: {right:,} of {seen:,} right"
        return Base("key", _clamp(100 * right / seen), reason)
    if past:
        right, seen = map(sum, zip(*past.values(), strict=True))
        reason = f"A new key; past accuracy on all keys: {right:,} of {seen:,} right"
        return Base("system", _clamp(100 * right / seen), reason)
    return Base("none", 100)
