"""Feeds documents to a system and hands back each answer as it arrives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing

from cord_pipeline.model.predictions import Prediction
from cord_pipeline.systems.answers import failure
from cord_pipeline.systems.attempts import Outcome
from cord_pipeline.systems.config import System
from cord_pipeline.systems.interface import SystemUnavailable, Task
from cord_pipeline.systems.local import answer_locally
from cord_pipeline.systems.registry import find_kind

_NO_FILE = "The benchmark has no file for this document. Freeze it with its files."


def run_system(
    system: System,
    tasks: Sequence[Task],
    on_answer: Callable[[Prediction], None],
    *,
    scheduler: str | None = None,
) -> None:
    """Call `on_answer`, in this thread, once for each task's final answer or failure.

    `SystemUnavailable` ends the run. Documents that were not at fault are then never passed on,
    so that resuming does them again.
    """
    runnable = []
    for task in tasks:
        if task.file is not None and task.file.is_file():
            runnable.append(task)
        else:
            on_answer(failure(task, "no source file", _NO_FILE))
    if not runnable:
        return
    if scheduler is None:
        outcomes = answer_locally(system, runnable)
    else:
        from cord_pipeline.systems.cluster import answer_on_cluster

        outcomes = answer_on_cluster(system, runnable, scheduler)
    try:
        with closing(outcomes):
            for prediction in _final_answers(system, outcomes, len(runnable)):
                on_answer(prediction)
    except SystemUnavailable as error:
        raise SystemUnavailable(f"The system {system.name} cannot run. {error}") from None


def _final_answers(system: System, outcomes: Iterable[Outcome], count: int) -> Iterator[Prediction]:
    """A failure that looks like an outage counts only once the run has got through without one."""
    held: list[Prediction] = []
    in_a_row = 0
    stop_after = min(system.stop_after, count)
    # A service that takes connections and has yet to reply to one may be hung.
    silent = find_kind(system.kind).remote and 0 < system.stop_after <= count
    for outcome in outcomes:
        silent = silent and outcome.timed_out
        prediction, outage = outcome.prediction, outcome.outage or silent
        in_a_row = in_a_row + 1 if outage else 0
        if not outage:
            yield prediction
        elif in_a_row == stop_after:
            which = f"{in_a_row} documents in a row" if in_a_row > 1 else "The document"
            raise SystemUnavailable(
                f"{prediction.err}\n{which} failed like this. If the service is not at fault, "
                "set stop_after = 0 to count such documents as failed."
            )
        else:
            held.append(prediction)
    yield from held
