"""Turns the second readers and the threshold that a user names into a `Screening`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.progress import Progress
from cord_pipeline.model.reading import AS_FOUND
from cord_pipeline.model.versions import EvaluationName
from cord_pipeline.review.queue.intake import expected_keys, run_second_reader
from cord_pipeline.review.queue.sources import saved_answers
from cord_pipeline.review.thresholds.monitoring import check_promise
from cord_pipeline.review.thresholds.scorer import Scorer
from cord_pipeline.review.thresholds.screening import (
    Screening,
    check_rounds,
    check_system,
    fit_scorer,
    match_readers,
)
from cord_pipeline.review.thresholds.wording import check_text
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.thresholds import find_threshold
from cord_pipeline.systems.config import System, find_system


@dataclass(frozen=True)
class ScreeningRequest:
    seconds: Mapping[str, Path | None]  # each reader's saved answers; None runs it
    threshold: int | None
    any_round: bool
    ignore_unknown: bool


def prepare_screening(
    home: Home,
    request: ScreeningRequest,
    system: str,
    running: System | None,
    documents: Sequence[Document],
    progress: Progress,
) -> tuple[Screening | None, list[str]]:
    """Return the screening that is asked for, and warnings. `running` is `system`, if it runs."""
    if request.threshold is None and not request.seconds:
        return None, []
    input_path, warnings = documents[0].input_path, []
    threshold = None if request.threshold is None else find_threshold(home, request.threshold)
    if threshold:
        check_system(threshold, system, input_path)
        scorer = Scorer.restore(threshold.scorer)
    else:
        scorer = fit_scorer(home, system, list(request.seconds), input_path)
    given = match_readers(scorer, list(request.seconds))
    saved = {reader: request.seconds[name] for reader, name in given.items()}
    runs = {reader: _runnable(home, reader) for reader, path in saved.items() if path is None}
    if threshold and not request.any_round:
        check_rounds(
            home, threshold, runs | ({threshold.evaluation_name: running} if running else {})
        )
    if threshold and (check := check_promise(home, threshold)).is_broken:
        warnings.append(check_text(check))
        threshold = replace(threshold, document_score=None, value_score=None)
    seconds = {}
    for reader, path in saved.items():
        if path is None:
            answers = run_second_reader(home, runs[reader], documents, progress)
        else:
            answers = _read_saved(home, reader, path, documents, request, warnings)
        seconds[reader] = {answer.id: answer for answer in answers}
        if silent := sum(answer.status in ("failed", "missing") for answer in answers):
            warnings.append(f"{reader} has no answer for {silent:,} of the documents; none passes.")
    return Screening(scorer, seconds, threshold), warnings


def _runnable(home: Home, reader: str) -> System:
    name = EvaluationName.parse(reader).system
    if system := find_system(home.config(), name):
        return system
    raise InputError(
        f'{home.config().path} has no [systems."{name}"] to run. Give its saved answers, as '
        f"--second {name}=ANSWERS."
    )


def _read_saved(
    home: Home,
    reader: str,
    path: Path,
    documents: Sequence[Document],
    request: ScreeningRequest,
    warnings: list[str],
) -> list[Prediction]:
    name = EvaluationName.parse(reader).system
    configured = find_system(home.config(), name)
    options = replace(AS_FOUND, ignore_unknown=request.ignore_unknown)
    options = options.over(configured.reading_options) if configured else options
    keys = expected_keys(home, name)
    saved = saved_answers(documents, path, documents[0].input_path, None, options, keys)
    warnings += saved.notes
    return list(saved.predictions)
