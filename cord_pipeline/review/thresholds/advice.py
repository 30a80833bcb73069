"""What may skip review within an allowed error. The command and the screen both show this."""

from collections.abc import Sequence
from dataclasses import dataclass

from cord_pipeline.model.errors import InputError
from cord_pipeline.review.thresholds.curve import (
    Point,
    Scored,
    choose_point,
    draw_curve,
    more_documents,
)
from cord_pipeline.review.thresholds.quality import Band, calibration, errors_in_lowest_fifth
from cord_pipeline.review.thresholds.study import Study, study_evaluation
from cord_pipeline.store.database import writing
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.review.thresholds import Threshold, add_threshold
from cord_pipeline.store.stored_evaluation import StoredEvaluation

SAMPLE_EVERY = 10

_READERS_TRIED = 3


@dataclass(frozen=True)
class Promise:
    """What the user asks for."""

    max_error: float
    keys: tuple[str, ...] = ()  # none for all
    sample_every: int = SAMPLE_EVERY

    def __post_init__(self) -> None:
        if not 0 < self.max_error < 1:
            raise InputError("The allowed error is a share above 0 and below 1: 0.02 means 2%.")
        if not 2 <= self.sample_every <= 10_000:
            raise InputError("The sample is one document in 2 to 10,000, such as one in 10.")


@dataclass(frozen=True)
class Passes:
    """What passes, of the values or of the whole documents."""

    total: int
    wrong: int
    chosen: Point | None  # None where no threshold can be shown safe
    more_documents: int | None  # that would show one; None also where more would not help
    curve: list[Point]


@dataclass(frozen=True)
class Advice:
    version: str
    evaluation: str
    input_path: str
    seconds: tuple[str, ...]
    promise: Promise
    values: Passes
    documents: Passes
    documents_saved: float  # the share that no person opens, once the sample is taken
    errors_in_lowest_fifth: float | None
    calibration: list[Band]


def advise(stored: StoredEvaluation, study: Study, promise: Promise) -> Advice:
    study.check_keys(promise.keys)
    values, count = study.values(promise.keys), len(study.answers)
    documents = _passes(study.documents(promise.keys), count, promise.max_error)
    passing = documents.chosen.share if documents.chosen else 0
    return Advice(
        version=stored.version.name,
        evaluation=stored.evaluation.name,
        input_path=stored.input_path,
        seconds=study.scorer.seconds,
        promise=promise,
        values=_passes(study.values(promise.keys, to_pass=True), count, promise.max_error),
        documents=documents,
        documents_saved=passing * (1 - 1 / promise.sample_every),
        errors_in_lowest_fifth=errors_in_lowest_fifth(values),
        calibration=calibration(values),
    )


def _passes(scored: Scored, documents: int, max_error: float) -> Passes:
    curve = draw_curve(scored)
    chosen = choose_point(curve, max_error)
    more = None if chosen else more_documents(scored, documents, max_error)
    return Passes(len(scored.scores), int(scored.wrong.sum()), chosen, more, curve)


def possible_seconds(stored: StoredEvaluation) -> list[StoredEvaluation]:
    """List the version's other evaluations on the same input path, the latest first."""
    return [
        StoredEvaluation(stored.home, stored.version, evaluation, stored.input_path)
        for evaluation in reversed(list_evaluations(stored.home, stored.version.name))
        if evaluation != stored.evaluation and evaluation.usable_on(stored.input_path)
    ]


def best_second(stored: StoredEvaluation, keys: Sequence[str]) -> tuple[str, float] | None:
    """Try the latest other evaluations as second reader. Return the best, and its lowest fifth."""
    tried = {
        second.evaluation.name: found
        for second in possible_seconds(stored)[:_READERS_TRIED]
        if (found := errors_in_lowest_fifth(study_evaluation(stored, [second]).values(keys)))
    }
    return max(tried.items(), key=lambda item: item[1], default=None)


def save_threshold(stored: StoredEvaluation, study: Study, advice: Advice) -> int:
    """Store the chosen threshold for the review queue, and return its number."""
    document, value = advice.documents.chosen, advice.values.chosen
    if not (document or value):
        raise InputError(
            "Nothing can be shown safe, so there is no threshold to save. Without --save, the "
            "command says which error can be promised, and what would lower it."
        )
    threshold = Threshold(
        number=0,
        version=advice.version,
        system=stored.evaluation.system,
        evaluation=stored.evaluation.number,
        input_path=advice.input_path,
        keys=sorted(set(advice.promise.keys)),
        max_error=advice.promise.max_error,
        sample_every=advice.promise.sample_every,
        document_score=document.threshold if document else None,
        value_score=value.threshold if value else None,
        scorer=study.scorer.record(),
    )
    with writing(stored.home) as db:
        return add_threshold(db, threshold)
