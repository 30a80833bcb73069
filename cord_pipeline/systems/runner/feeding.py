"""Feeds documents to a system and hands back each answer as it arrives."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager

from cord_pipeline.model.predictions import Prediction
from cord_pipeline.systems.config import System
from cord_pipeline.systems.interface import SystemUnavailable, Task
from cord_pipeline.systems.runner.answers import failure
from cord_pipeline.systems.runner.local import start_locally
from cord_pipeline.systems.runner.outages import Ask, OutageWatch

_NO_FILE = "The benchmark has no file for this document. Freeze it with its files."


def run_system(
    system: System,
    tasks: Sequence[Task],
    on_answer: Callable[[Prediction], None],
    *,
    scheduler: str | None = None,
    answered: Iterable[tuple[Task, Prediction]] = (),
    needs_known_keys: bool = False,
) -> None:
    """Call `on_answer`, in this thread, once for each task's final answer or failure.

    `SystemUnavailable` ends the run. Documents that were not at fault are then never passed on,
    so that resuming does them again. Those `answered` before can show that the system is well.
    With `needs_known_keys`, an answer without any of its task's keys shows no more than a failure.
    """
    runnable = []
    for task in tasks:
        if _has_file(task):
            runnable.append(task)
        else:
            on_answer(failure(task, "no source file", _NO_FILE))
    if not runnable:
        return
    controls = [(task, answer) for task, answer in answered if _has_file(task)]
    try:
        with _start(system, scheduler) as ask:
            if system.stop_after:
                watch = OutageWatch(system, ask, controls, needs_known_keys=needs_known_keys)
                answers = watch.final_answers(runnable)
            else:
                answers = (outcome.prediction for outcome in ask(runnable))
            for answer in answers:
                on_answer(answer)
    except SystemUnavailable as error:
        raise SystemUnavailable(f"The system {system.name} cannot run. {error}") from None


def _has_file(task: Task) -> bool:
    return task.file is not None and task.file.is_file()


def _start(system: System, scheduler: str | None) -> AbstractContextManager[Ask]:
    if scheduler is None:
        return start_locally(system)
    from cord_pipeline.systems.runner.cluster import start_on_cluster

    return start_on_cluster(system, scheduler)
