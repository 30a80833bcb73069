"""Tells an outage from a hard document, by whether other documents still work.

A poor outcome is held back until there is evidence. It counts once the system is seen to work
around it. If a control, a document that worked before, fails too, the run stops.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import count, cycle, islice

from cord_pipeline.model.documents import DocumentKey
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.systems.config import System
from cord_pipeline.systems.interface import SystemUnavailable, Task
from cord_pipeline.systems.registry import find_kind
from cord_pipeline.systems.runner.answers import has_known_key
from cord_pipeline.systems.runner.attempts import Outcome

Ask = Callable[[Iterable[Task]], Iterator[Outcome]]
"""Answers tasks as they finish, and draws the next only when there is room for it."""

_CONTROLS = 3  # one control may fail by chance
_MORE_ATTEMPTS = 3
_COUNT_THEM = "If the system is well, set stop_after = 0 to count such documents as failed."


class Grade(IntEnum):
    """How much an outcome shows of a system at work. One below the best so far is suspect."""

    FAILED = 0
    EMPTY = 1
    OTHER_KEYS = 2
    ANSWERED = 3


@dataclass
class _Suspect:
    outcome: Outcome
    arrived: int
    alone: bool  # the outcomes before and after it were good
    more_attempts: int = 0


class OutageWatch:
    """One run's evidence of whether its system is well."""

    def __init__(
        self,
        system: System,
        ask: Ask,
        answered: Iterable[tuple[Task, Prediction]],
        *,
        needs_known_keys: bool,
    ) -> None:
        self._system, self._ask, self._needs_known_keys = system, ask, needs_known_keys
        self._clock = count()
        self._sent: dict[DocumentKey, tuple[Task, int]] = {}
        self._best = Grade.OTHER_KEYS if needs_known_keys else Grade.EMPTY
        self._controls: deque[Task] = deque(maxlen=_CONTROLS)
        self._suspects: list[_Suspect] = []
        self._to_ask_again: deque[_Suspect] = deque()
        self._in_a_row = 0
        for task, prediction in answered:
            self._weigh(task, Outcome(prediction))
        self._steady = False  # the last outcome was good, and needed no retry

    def final_answers(self, tasks: Sequence[Task]) -> Iterator[Prediction]:
        """Yield each task's answer or its own failure. An outage raises `SystemUnavailable`."""
        waiting = deque(tasks)
        yield from self._first_attempts(waiting)
        if not self._controls:  # the first documents may all be of one hard sort
            waiting = _with_a_sample_first(waiting, self._system.stop_after)
            yield from self._first_attempts(waiting)
        if not self._controls:
            raise self._stop(
                self._suspects[-1], f"No document worked, of {self._in_a_row:,} tried."
            )
        while self._suspects:
            steady = self._try_controls(self._suspects[-1])
            yield from self._settle(next(self._clock), steady=steady)
            self._in_a_row = 0
            yield from self._first_attempts(waiting)
        yield from self._second_attempts()

    def _first_attempts(self, waiting: deque[Task]) -> Iterator[Prediction]:
        """Run until nothing waits, or `stop_after` more outcomes in a row are poor."""
        limit = self._in_a_row + self._system.stop_after

        def feed() -> Iterator[Task]:
            while waiting and self._in_a_row < limit:
                task = waiting.popleft()
                self._sent[task.input_path, task.id] = (task, next(self._clock))
                yield task

        while waiting and self._in_a_row < limit:
            for outcome in self._ask(feed()):
                task, started = self._sent[outcome.prediction.key]
                was_steady = self._steady
                if self._weigh(task, outcome):
                    self._in_a_row, limit = 0, self._system.stop_after
                    yield outcome.prediction
                    # An answer that was under way when another failed shows nothing about it.
                    yield from self._settle(started, steady=True)
                    continue
                if self._in_a_row:
                    self._suspects[-1].alone = False
                self._suspects.append(_Suspect(outcome, next(self._clock), alone=was_steady))
                self._in_a_row += 1

    def _settle(self, worked_at: int, *, steady: bool) -> Iterator[Prediction]:
        """Count, or put off for a second attempt, what failed before the system worked again."""
        while self._suspects and self._suspects[0].arrived < worked_at:
            suspect = self._suspects.pop(0)
            if steady and not self._may_be_an_outage(suspect):
                yield suspect.outcome.prediction
            else:
                self._to_ask_again.append(suspect)

    def _may_be_an_outage(self, suspect: _Suspect) -> bool:
        """The rest get no second attempt, since a system would then gain by crashing."""
        outcome, answer = suspect.outcome, suspect.outcome.prediction
        if outcome.passing or outcome.turned_away:
            return True
        if answer.output_tokens is not None or answer.err_kind in ("cut off", "refused"):
            return False  # a model was at work
        is_output = answer.status == "empty" or answer.err_kind == "unreadable answer"
        return not suspect.alone or (find_kind(self._system.kind).remote and not is_output)

    def _second_attempts(self) -> Iterator[Prediction]:
        """A failure counts if it comes again between two documents that work."""
        turned_away: list[_Suspect] = []
        while queue := self._to_ask_again:
            steady = self._steady or self._try_controls(queue[0])
            wave = [queue.popleft() for _ in range(min(len(queue), self._system.concurrency))]
            poor = {suspect.outcome.prediction.key: suspect for suspect in wave}
            for outcome in self._ask([self._sent[key][0] for key in poor]):
                key = outcome.prediction.key
                poor[key].outcome = outcome
                if self._weigh(self._sent[key][0], outcome):
                    del poor[key]
                    yield outcome.prediction
            if poor and not self._try_controls(next(iter(poor.values()))):
                steady = False
            for suspect in poor.values():
                suspect.more_attempts += 1
                if suspect.outcome.turned_away:
                    turned_away.append(suspect)
                elif steady:
                    yield suspect.outcome.prediction
                elif suspect.more_attempts < _MORE_ATTEMPTS:
                    queue.append(suspect)
                else:
                    raise self._stop(suspect, "Documents that worked before fail now and then.")
        if turned_away:
            ids = some_of(suspect.outcome.prediction.id for suspect in turned_away)
            raise self._stop(turned_away[-1], f"The service did not read {ids}.")

    def _try_controls(self, suspect: _Suspect) -> bool:
        """Tell whether the first control works at once. If none works, stop the run."""
        for number, task in enumerate(islice(cycle([*reversed(self._controls)]), _CONTROLS)):
            (outcome,) = self._ask([task])
            if self._weigh(task, outcome):
                return number == 0 and self._steady
            if outcome.passing:  # it has had its retries
                break
        raise self._stop(
            suspect,
            f"Document {suspect.outcome.prediction.id} failed like this. Then {task.id}, which "
            "had worked, failed too, so this is an outage.",
        )

    def _weigh(self, task: Task, outcome: Outcome) -> bool:
        """Tell whether the outcome is good, and keep its document as a control if so."""
        grade = self._grade(task, outcome.prediction)
        if grade > self._best:
            self._best = grade
            self._controls.clear()
        is_good = grade == self._best
        if is_good and task not in self._controls:
            self._controls.append(task)
        self._steady = is_good and not outcome.retried
        return is_good

    def _grade(self, task: Task, answer: Prediction) -> Grade:
        if answer.status != "answered":
            return Grade.FAILED if answer.status == "failed" else Grade.EMPTY
        if not (task.keys and answer.tree) or has_known_key(answer.tree, task.keys):
            return Grade.ANSWERED
        names_no_fields = answer.cells or answer.text_blocks or answer.tags
        return Grade.FAILED if self._needs_known_keys and not names_no_fields else Grade.OTHER_KEYS

    def _stop(self, suspect: _Suspect, evidence: str) -> SystemUnavailable:
        answer = suspect.outcome.prediction
        seen = answer.err or "The answer is empty."
        if answer.status == "answered":
            values = some_of((f"{v.key}={v.text[:80]!r}" for v in answer.values()), 3)
            keys = some_of(self._sent[answer.key][0].keys)
            seen = f"The answer ({values}) has none of the benchmark's keys ({keys})."
            seen += " Give the system an answer_key or a map in the config."
        return SystemUnavailable(f"{seen}\n{evidence} {_COUNT_THEM}")


def _with_a_sample_first(tasks: deque[Task], size: int) -> deque[Task]:
    """Bring forward `size` tasks that are spread evenly up to the last."""
    sample = {len(tasks) * step // size - 1 for step in range(1, size + 1)}
    return deque(task for _, task in sorted(enumerate(tasks), key=lambda at: at[0] not in sample))
