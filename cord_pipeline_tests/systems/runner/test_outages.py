"""The evidence for an outage, on a scripted system that needs no process."""

import random
from collections import Counter, deque
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis.strategies import integers

from cord_pipeline.model.predictions import Prediction
from cord_pipeline.systems.config import System
from cord_pipeline.systems.interface import SystemUnavailable, Task
from cord_pipeline.systems.runner.attempts import Outcome
from cord_pipeline.systems.runner.outages import OutageWatch

GOOD = {"tree": {"total": ["1"]}}
CRASH = {"err": "crashed"}


class Pass:
    """`behave(document, request number)` gives the parts of each outcome."""

    def __init__(self, behave, size=20, concurrency=1, kind="command", strict=True):
        self.behave, self.strict = behave, strict
        self.system = System(kind, concurrency, name="s", settings=None, folder=Path())
        self.tasks = [Task(str(number), None, keys=("total",)) for number in range(size)]
        self.asked, self.answers = [], {}

    def ask(self, tasks):
        waiting, under_way = iter(tasks), deque()
        while True:
            under_way += map(self.start, islice(waiting, self.system.concurrency - len(under_way)))
            if not under_way:
                return
            yield under_way.popleft()

    def start(self, task):
        parts = dict(self.behave(int(task.id), len(self.asked)))
        self.asked.append(int(task.id))
        flags = {name: parts.pop(name, False) for name in ("passing", "turned_away", "retried")}
        return Outcome(Prediction(task.id, **parts), **flags)

    def run(self):
        """Go on from the answers so far, and return the documents that count as failed."""
        answered = [(self.tasks[number], answer) for number, answer in self.answers.items()]
        watch = OutageWatch(self.system, self.ask, answered, needs_known_keys=self.strict)
        for answer in watch.final_answers([t for t in self.tasks if int(t.id) not in self.answers]):
            assert int(answer.id) not in self.answers
            self.answers[int(answer.id)] = answer
        assert len(self.answers) == len(self.tasks)
        return {number for number, answer in self.answers.items() if answer.status == "failed"}


def test_a_healthy_system_is_asked_once_for_each_document():
    healthy = Pass(lambda *_: GOOD, concurrency=4)
    assert (healthy.run(), healthy.asked) == (set(), list(range(20)))


@pytest.mark.parametrize("concurrency", [1, 4])
@pytest.mark.parametrize("hard", [{0}, {7}, {19}, range(7), range(8, 20), range(0, 20, 2)])
def test_documents_that_always_fail_count_wherever_they_lie(hard, concurrency):
    run = Pass(lambda document, _: CRASH if document in hard else GOOD, concurrency=concurrency)
    assert run.run() == set(hard)


@pytest.mark.parametrize("start", [1, 10, 17, 19])
@pytest.mark.parametrize("down", [CRASH, {}, {"tree": {"detail": ["quota"]}}])
def test_an_outage_that_lasts_keeps_only_what_came_before_it(start, down):
    run = Pass(lambda _, request: GOOD if request < start else down)
    with pytest.raises(SystemUnavailable, match="which had worked, failed too"):
        run.run()
    assert list(run.answers) == list(range(start))
    run.behave = lambda *_: GOOD
    assert run.run() == set()


def test_a_system_for_which_nothing_works_is_given_up_after_a_spread_sample():
    run = Pass(lambda *_: CRASH, size=105)
    with pytest.raises(SystemUnavailable, match="No document worked, of 10 tried"):
        run.run()
    assert (run.answers, run.asked) == ({}, [0, 1, 2, 3, 4, 24, 44, 64, 84, 104])


def test_empty_answers_from_the_start_are_no_score_and_are_asked_again_once_one_has_values():
    with pytest.raises(SystemUnavailable, match=r"The answer is empty\.\nNo document worked"):
        Pass(lambda *_: {}).run()
    warming_up = Pass(lambda _, request: GOOD if request >= 4 else {})
    warming_up.run()
    assert {answer.status for answer in warming_up.answers.values()} == {"answered"}


@given(integers())
def test_an_outage_that_comes_and_goes_fails_only_the_hard_documents(seed):
    chance = random.Random(seed)
    hard = set(chance.sample(range(30), chance.choice([0, 1, 3])))
    start = chance.randrange(35)
    down = range(start, start + chance.randint(2, 12))
    run = Pass(lambda d, request: CRASH if d in hard or request in down else GOOD, 30)
    for _ in range(4):  # the same command again
        try:
            assert run.run() == hard
            return
        except SystemUnavailable:
            continue
    pytest.fail("the pass never finished")


@pytest.mark.parametrize("concurrency", [1, 4])
def test_one_request_that_a_service_drops_is_made_again(concurrency):
    run = Pass(lambda _, request: CRASH if request == 5 else GOOD, 20, concurrency, "http")
    assert run.run() == set()


@pytest.mark.parametrize(
    ("kind", "first", "documents"),
    [
        ("command", CRASH, {3, 9, 19}),
        ("http", {"err": "junk", "err_kind": "unreadable answer"}, {3, 9}),
        ("openai", {"err": "junk", "output_tokens": 9}, {3, 4, 5}),
        ("openai", {"err": "long", "err_kind": "cut off"}, set(range(3, 12))),
    ],
)
def test_a_system_gets_no_second_chance_by_failing(kind, first, documents):
    run = Pass(lambda d, _: first if d in documents and d not in run.asked else GOOD, kind=kind)
    assert run.run() == documents


def test_a_random_crash_counts_unless_its_neighbour_crashes_too():
    crashes = set(random.Random(0).sample(range(1, 2000), 100))
    run = Pass(lambda d, _: CRASH if d in crashes and d not in run.asked else GOOD, size=2000)
    assert run.run() == {d for d in crashes if not {d - 1, d + 1} & crashes}


def test_a_resumed_run_has_the_earlier_answers_for_controls():
    run = Pass(lambda _, request: GOOD if request < 19 else CRASH)
    with pytest.raises(SystemUnavailable):
        run.run()
    run.behave = lambda document, _: CRASH if document == 19 else GOOD
    assert run.run() == {19}


def test_an_answer_that_was_under_way_does_not_clear_a_failure():
    def behave(_, request):  # the credit runs out while earlier requests are still at work
        return GOOD if request < 3 else CRASH

    run = Pass(behave, size=4, concurrency=4)
    run.ask = lambda tasks: reversed([run.start(task) for task in tasks])
    with pytest.raises(SystemUnavailable, match="outage"):
        run.run()


def test_a_document_that_is_turned_away_is_never_scored_and_holds_up_no_other():
    run = Pass(lambda d, _: {"err": "413", "turned_away": True} if d in (2, 9) else GOOD)
    with pytest.raises(SystemUnavailable, match="did not read 2, 9"):
        run.run()
    assert set(run.answers) == set(range(20)) - {2, 9}


def test_controls_that_need_retries_prove_nothing_against_a_document():
    busy = {"err": "503", "passing": True}
    run = Pass(lambda d, request: busy if d == 5 else GOOD | {"retried": request > 5})
    with pytest.raises(SystemUnavailable, match="fail now and then"):
        run.run()
    assert Counter(run.asked)[5] == 4


def test_other_keys_are_answers_only_where_the_benchmark_takes_any_key():
    other = {"tree": {"message": ["Sign in"]}}
    with pytest.raises(SystemUnavailable, match=r"message='Sign in'.* keys \(total\)"):
        Pass(lambda *_: other).run()
    assert Pass(lambda *_: other, strict=False).run() == set()
    assert Pass(lambda *_: {"tree": {"data": [{"Total": ["1"]}]}}).run() == set()
