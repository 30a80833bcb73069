"""A model as judge. It reads the disputed documents itself, and never sees the two answers."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cord_pipeline.comparison.disputes.judging import Decision, Judging
from cord_pipeline.comparison.disputes.pool import DisputedDocument
from cord_pipeline.comparison.disputes.reference import choices_by_reference
from cord_pipeline.comparison.disputes.settling import settle
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.versions import EvaluationName
from cord_pipeline.store.evaluations import find_evaluation, list_evaluations
from cord_pipeline.systems.config import find_system
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline.systems.tasks import make_tasks

_ANSWERS_A_WRITE = 50


def judge_by_model(
    judging: Judging, name: str, documents: int | None = None, progress: Progress = no_progress
) -> tuple[int, list[Prediction]]:
    """Rule on the next documents by a system's answers. Return the rulings made, and its failures.

    Its evaluation on the version is used where it has one. Otherwise it is run on those documents.
    """
    rounds, pool = (judging.baseline, judging.candidate), judging.pool
    system = EvaluationName.parse(name).system
    if system in {stored.evaluation.system for stored in rounds}:
        raise InputError(
            f"{system} is one of the two rounds, and would side with itself. Name another."
        )
    ruled = settle(pool, (r for r in judging.rulings(by_model=True) if r.judge == system))
    waiting = [found for found in pool.disputed if any(d.id not in ruled for d in found.disputes)]
    waiting = waiting[:documents]
    old, new = (
        {answer.id: answer.tree or {} for answer in stored.predictions} for stored in rounds
    )
    arrived: list[Prediction] = []
    failures: list[Prediction] = []
    done = made = 0

    def store() -> None:
        nonlocal made
        decisions = [
            Decision(dispute.id, choice)
            for answer in arrived
            for dispute, choice in choices_by_reference(
                pool.by_document[answer.id],
                answer.tree or {},
                (old[answer.id], new[answer.id]),
                pool.config,
            )
        ]
        arrived.clear()
        made += judging.rule_all(system, decisions, by_model=True).new

    def on_answer(answer: Prediction) -> None:
        nonlocal done
        (arrived if answer.tree else failures).append(answer)
        progress(f"Judging by {system}", done := done + 1, len(waiting))
        if len(arrived) >= _ANSWERS_A_WRITE:
            store()

    try:
        _read_documents(judging, name, waiting, on_answer)
    finally:
        store()  # what an outage interrupts is kept, so that the same command goes on from there
    return made, failures


def _read_documents(
    judging: Judging,
    name: str,
    waiting: Sequence[DisputedDocument],
    on_answer: Callable[[Prediction], None],
) -> None:
    stored, wanted = judging.candidate, {found.document.id for found in waiting}
    home, version = stored.home, stored.version
    evaluations = list_evaluations(home, version.name)
    if any(e.usable_on(stored.input_path) for e in EvaluationName.parse(name).among(evaluations)):
        evaluation = find_evaluation(home, version.name, name, stored.input_path)
        for answer in replace(stored, evaluation=evaluation).predictions:
            if answer.id in wanted:
                on_answer(answer)
        return
    config = home.config()
    if not (system := find_system(config, name)):
        known = {*config.tables.get("systems", {}), *(e.system for e in evaluations)}
        raise InputError(
            f"There is no system '{name}'. Add [systems.\"{name}\"] to {config.path}. "
            f"{suggest(name, known)}"
        )
    # In the place of labels, the rounds' answers tell which keys to ask for. No task has a value.
    answered = [
        replace(document, labels=answer.tree or {})
        for side in (judging.baseline, stored)
        for document, answer in zip(side.documents, side.predictions, strict=True)
    ]
    tasks = {task.id: task for task in make_tasks(answered, version.run, version.scoring)}
    run_system(system, [tasks[found.document.id] for found in waiting], on_answer)
