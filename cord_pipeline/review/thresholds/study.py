"""A labelled evaluation with every value scored out of fold: what thresholds are chosen on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import Judgement
from cord_pipeline.review.rules.settings import (
    Rules,
    configured_rules,
    suggest_rule_set,
    with_rule_set,
)
from cord_pipeline.review.thresholds.curve import Scored
from cord_pipeline.review.thresholds.fitting import fit_folds
from cord_pipeline.review.thresholds.scorer import AnswerScores, Scorer, is_chosen
from cord_pipeline.review.thresholds.signals import read_signals
from cord_pipeline.scoring.defaults import with_key_rules
from cord_pipeline.scoring.protocols.normalized.protocol import judge
from cord_pipeline.store.stored_evaluation import StoredEvaluation


@dataclass(frozen=True)
class Study:
    scorer: Scorer
    answers: Sequence[AnswerScores]  # one for each document
    errors: Sequence[Sequence[Judgement]]  # each document's wrong values, and its omitted labels

    def check_keys(self, keys: Sequence[str]) -> None:
        known = list(self.scorer.config.keys)
        for key in keys:
            if not any(is_chosen(name, [key]) for name in known):
                raise InputError(f"The version has no key '{key}'. {suggest(key, known)}")

    def values(self, keys: Sequence[str] = (), *, to_pass: bool = False) -> Scored:
        scores, wrong, documents = [], [], []
        for number, answer in enumerate(self.answers):
            wrong_paths = _wrong_paths(self.errors[number])
            given = answer.passing_scores if to_pass else answer.scores
            for value, score in zip(answer.signals.values, given, strict=True):
                if is_chosen(value.key, keys):
                    scores.append(score)
                    wrong.append(value.path in wrong_paths)
                    documents.append(number)
        return Scored(np.array(scores, float), np.array(wrong, bool), np.array(documents, int))

    def documents(self, keys: Sequence[str] = ()) -> Scored:
        """A document is wrong if any of the keys is wrong or omitted."""
        return Scored(
            np.array([answer.document_score(keys) for answer in self.answers], float),
            np.array([any(is_chosen(e.key, keys) for e in errors) for errors in self.errors]),
            np.arange(len(self.answers)),
        )


def study_answers(
    documents: Sequence[Document],
    answers: Sequence[Prediction],
    seconds: Mapping[str, Sequence[Prediction]],
    config: ScoringConfig,
    rules: Rules,
) -> Study:
    """Judge and score the answers. Each second reader has one for each document, too."""
    config = with_key_rules(documents, config)
    rules = with_rule_set(rules, suggest_rule_set(config.keys))
    # A shipped rule set may require a key that this version never asks for.
    required = zip(rules.required or (), rules.required_keys, strict=True)
    rules = replace(rules, required=tuple(r for r, keys in required if config.keys.keys() & keys))
    errors = [
        [judged for judged in judge(document, answer, config)[1] if not judged.matched]
        for document, answer in zip(documents, answers, strict=True)
    ]
    signals = [
        read_signals(answer, {name: read[n] for name, read in seconds.items()}, config, rules)
        for n, answer in enumerate(answers)
    ]
    if not any(answer.values for answer in signals):
        raise InputError(
            "The system gave no value under any of the version's keys, so there is nothing to "
            "score. A system that names no fields can serve as --second."
        )
    fits, scores = fit_folds(signals, list(map(_wrong_paths, errors)))
    # A new document that shares its id with one of these does not share its schema.
    general = replace(config, document_keys={}, document_schemas={})
    scorer = Scorer(general, rules, tuple(seconds), tuple(fits))
    return Study(scorer, list(map(AnswerScores, signals, scores)), errors)


def study_evaluation(stored: StoredEvaluation, seconds: Sequence[StoredEvaluation]) -> Study:
    if any(second.evaluation == stored.evaluation for second in seconds):
        raise InputError(
            f"{stored.evaluation.name} cannot be its own second reader. Name another system, or "
            "an earlier round as SYSTEM@N."
        )
    return study_answers(
        stored.documents,
        stored.predictions,
        {second.evaluation.name: second.predictions for second in seconds},
        stored.version.scoring,
        configured_rules(stored.home.config()),
    )


def _wrong_paths(errors: Sequence[Judgement]) -> set[str]:
    return {error.path for error in errors if error.side == "prediction"}
