"""Scores the answers that enter the queue, and decides which of them a person sees."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.versions import SAVED, EvaluationName
from cord_pipeline.review.field_scores import Base
from cord_pipeline.review.thresholds.scorer import Scorer, is_chosen
from cord_pipeline.review.thresholds.study import study_evaluation
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import find_evaluation, list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.rates import benchmarked
from cord_pipeline.store.review.thresholds import Threshold
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import find_version
from cord_pipeline.systems.config import System
from cord_pipeline.systems.identity import settings_hash


@dataclass(frozen=True)
class ScreenedAnswer:
    bases: Mapping[str, Base]  # by path
    omissions: list[str]
    passes: bool


@dataclass(frozen=True)
class Screening:
    scorer: Scorer
    seconds: Mapping[str, Mapping[str, Prediction]]  # by the scorer's name for a reader, and by id
    threshold: Threshold | None = None

    def screen(self, answer: Prediction) -> ScreenedAnswer:
        absent = Prediction(answer.id, missing=True)
        seconds = {name: self.seconds[name].get(answer.id, absent) for name in self.scorer.seconds}
        scored, threshold = self.scorer.score(answer, seconds), self.threshold
        bases, silent_readers = {}, scored.signals.silent_readers
        values = zip(scored.signals.values, scored.scores, scored.passing_scores, strict=True)
        for value, score, passing_score in values:
            basis = "fitted"
            if threshold and threshold.value_score and is_chosen(value.key, threshold.keys):
                is_safe = passing_score >= threshold.value_score and not silent_readers
                basis = "passes" if is_safe else "doubtful"
            bases[value.path] = Base(basis, score, "; ".join(value.doubts) or None)
        return ScreenedAnswer(
            bases,
            [f"{doubt.key}: {doubt.reason}" for doubt in scored.signals.omissions],
            threshold is not None
            and threshold.document_score is not None
            and scored.document_score(threshold.keys) >= threshold.document_score,
        )


def is_sampled(threshold: Threshold, place: int) -> bool:
    """Draw one from each run of passing documents. `place` counts those that passed before."""
    run, position = divmod(place, threshold.sample_every)
    drawn = random.Random(f"{threshold.number}/{run}").random()
    return position == int(drawn * threshold.sample_every)


def fit_scorer(home: Home, system: str, seconds: Sequence[str], input_path: str) -> Scorer:
    """Fit scores on the benchmark that the system was last evaluated on."""
    found = [stored for stored in benchmarked(home, system) if stored.input_path == input_path]
    if not found:
        raise InputError(
            f"A second reader is weighed on labelled documents, and {system} has no evaluation on "
            f"the input path '{input_path}'. Evaluate both on one version, or leave out --second."
        )
    stored = max(found, key=lambda stored: stored.evaluation.started_at)
    readers = [StoredEvaluation.find(home, stored.version.name, s, input_path) for s in seconds]
    return study_evaluation(stored, readers).scorer


def match_readers(scorer: Scorer, given: Sequence[str]) -> dict[str, str]:
    """Return the user's name for each of the scorer's second readers: `donut` for `donut@1`."""
    names = {
        reader: name
        for reader in scorer.seconds
        for name in given
        if name in (reader, EvaluationName.parse(reader).system)
    }
    if len(names) < len(scorer.seconds) or sorted(names.values()) != sorted(given):
        wanted = some_of(scorer.seconds) if scorer.seconds else "no second reader"
        raise InputError(
            f"The threshold was chosen with {wanted}, and holds only so. Give "
            "--second NAME=ANSWERS once for each of its readers, and for no other."
        )
    return names


def check_system(threshold: Threshold, system: str, input_path: str) -> None:
    if (system, input_path) != (threshold.system, threshold.input_path):
        raise InputError(
            f"Threshold {threshold.number} belongs to {threshold.system} on the input path "
            f"'{threshold.input_path}', not to {system} on '{input_path}'. Choose one for these "
            "with `cord-pipeline threshold … --save`."
        )


def check_rounds(home: Home, threshold: Threshold, running: Mapping[str, System]) -> None:
    """Refuse a threshold where a system has changed since it was chosen.

    `running` has the systems that are about to run, by the evaluation that they stand for.
    """
    for name in (threshold.evaluation_name, *Scorer.restore(threshold.scorer).seconds):
        with reading(home) as db:
            chosen = find_evaluation(db, threshold.version, name)
            benchmark = find_version(db, threshold.version).benchmark
            latest = [
                evaluation
                for evaluation in list_evaluations(db, system=chosen.system)
                if evaluation.usable_on(threshold.input_path)
                and find_version(db, evaluation.version, with_unlabelled=True).benchmark
                == benchmark
            ][-1]
        is_earlier_round = chosen.system == threshold.system and name != threshold.evaluation_name
        if name in running and chosen.kind != SAVED:
            if settings_hash(running[name]) == chosen.settings_hash:
                continue
            change = f"the settings of {chosen.system} have changed"
        elif is_earlier_round or latest.settings_hash == chosen.settings_hash:
            continue
        else:
            change = f"{latest.name} on {latest.version} is a later round"
        raise InputError(
            f"Threshold {threshold.number} was chosen with {name} on {threshold.version}, and "
            f"{change}. Choose a new threshold, or add --any-round to use this one all the same."
        )
