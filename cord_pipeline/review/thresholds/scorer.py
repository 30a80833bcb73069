"""Scores an answer and its document by stored fits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from pydantic import TypeAdapter

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.review.rules.settings import Rules
from cord_pipeline.review.thresholds.fitting import Fit, fit_for
from cord_pipeline.review.thresholds.signals import AnswerSignals, Omission, read_signals


@dataclass(frozen=True)
class AnswerScores:
    signals: AnswerSignals
    scores: Sequence[float]  # one for each of `signals.values`

    @property
    def passing_scores(self) -> list[float]:
        """The scores that a threshold sees: 0 for a value that a person has to look at anyway."""
        pairs = zip(self.signals.values, self.scores, strict=True)
        return [0 if value.is_suspect else score for value, score in pairs]

    def omissions(self, keys: Sequence[str]) -> list[Omission]:
        return [doubt for doubt in self.signals.omissions if is_chosen(doubt.key, keys)]

    def document_score(self, keys: Sequence[str]) -> float:
        """Multiply the chosen values' chances. It is 0 where a person has to look anyway."""
        pairs = zip(self.signals.values, self.passing_scores, strict=True)
        chances = [score / 100 for value, score in pairs if is_chosen(value.key, keys)]
        if not chances or self.omissions(keys) or self.signals.silent_readers:
            return 0
        return 100 * math.prod(chances)


@dataclass(frozen=True)
class Scorer:
    """All that a score depends on, so that a later change of the config cannot move it."""

    config: ScoringConfig
    rules: Rules
    seconds: tuple[str, ...]  # the second readers' names
    fits: tuple[Fit, ...]

    def score(self, answer: Prediction, seconds: Mapping[str, Prediction]) -> AnswerScores:
        signals = read_signals(answer, seconds, self.config, self.rules)
        return AnswerScores(signals, fit_for(self.fits, answer.id).scores(signals))

    def record(self) -> dict[str, Any]:
        """Return the scorer as JSON data, which `restore` takes."""
        return dict(TypeAdapter(Scorer).dump_python(self, mode="json", exclude_defaults=True))

    @classmethod
    def restore(cls, record: Mapping[str, Any]) -> Self:
        return TypeAdapter(cls).validate_python(record)


def is_chosen(key: str, keys: Sequence[str]) -> bool:
    """Tell whether a key is one of `keys` or lies below one. No keys means all."""
    return not keys or any(f"{fold_key(key)}.".startswith(f"{fold_key(k)}.") for k in keys)
