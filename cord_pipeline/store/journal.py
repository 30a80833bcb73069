"""Answers on their way into the database.

Opening DuckDB for each answer would be slower than a fast system, and a batch in memory would be
lost to a kill. So each answer goes to a file at once, and the file is absorbed in batches.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.predictions import Prediction, answer_record, restore_answer
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.store.database import writing
from cord_pipeline.store.evaluations import (
    append_attempts,
    key_of,
    last_attempt,
    reload_evaluation,
    reopen,
    update_evaluation,
)
from cord_pipeline.store.home import Home

ABSORB_EVERY_SECONDS = 15.0


@contextmanager
def journal(home: Home, evaluation: Evaluation) -> Iterator[Callable[[Prediction], None]]:
    """Yield the function that saves one answer. The caller holds the partition's lock."""
    absorb(home, evaluation)
    attempt = last_attempt(home, evaluation)
    path = _path(home, evaluation)
    path.parent.mkdir(exist_ok=True)
    answered = absorbed = time.monotonic()

    def save(prediction: Prediction) -> None:
        nonlocal attempt, answered, absorbed
        attempt += 1
        before, answered = answered, time.monotonic()
        entry = {"attempt": attempt, "gap": answered - before, "answer": answer_record(prediction)}
        with path.open("a", encoding="ascii") as file:
            file.write(json.dumps(entry) + "\n")
        if answered - absorbed > ABSORB_EVERY_SECONDS:
            absorb(home, evaluation)
            absorbed = time.monotonic()

    try:
        yield save
    finally:
        absorb(home, evaluation)


def absorb(home: Home, evaluation: Evaluation) -> None:
    """Move what the journal holds into `attempts`. A kill at any point here repeats nothing."""
    path = _path(home, evaluation)
    if not path.exists():
        return
    # A line without its end was cut short by a kill or a full disk; that document runs again.
    entries = [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]
    with writing(home) as db:
        stored = last_attempt(db, evaluation)
        if new := [entry for entry in entries if entry["attempt"] > stored]:
            append_attempts(db, evaluation, (restore_answer(entry["answer"]) for entry in new))
            reopen(db, evaluation)
            so_far = reload_evaluation(db, evaluation)
            update_evaluation(
                db,
                evaluation,
                run_seconds=(so_far.run_seconds or 0.0) + sum(entry["gap"] for entry in new),
                # A document without a file has no time, and would make the system look faster.
                run_documents=so_far.run_documents + sum("sec" in e["answer"] for e in new),
            )
    path.unlink()


def _path(home: Home, evaluation: Evaluation) -> Path:
    return home.journals / f"{digest(key_of(evaluation))[:32]}.jsonl"
