"""Work on many documents, cut into parts that several processes can share."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction

PART_DOCUMENTS = 250
DOCUMENTS_FOR_A_PROCESS = 2_500  # fewer would not repay its start

Done = TypeVar("Done")
Work = Callable[[list[Document], list[Prediction]], Done]

_cores = 1
_work: Work[Any]  # in a worker


def use_all_cores() -> None:
    """Call this only from a program. A worker imports its parent's script, and so would run it."""
    global _cores
    allowed = getattr(os, "sched_getaffinity", None)
    _cores = len(allowed(0)) if allowed else os.cpu_count() or 1


def collect_garbage_seldom() -> None:
    """Search only new objects for cycles. The lasting ones took a sixth of a large job's time."""
    gc.set_threshold(10_000, 1_000)


@contextmanager
def collecting_garbage_seldom() -> Iterator[None]:
    """The same within another's program, which gets its own setting back."""
    usual = gc.get_threshold()
    if usual[0]:  # 0 means never
        collect_garbage_seldom()
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def in_parts(
    work: Work[Done],
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    *,
    is_light: bool = False,
) -> Iterator[Done]:
    """Yield the result for each part in order. The parts are the same on any number of cores."""
    if len(documents) != len(predictions):
        raise ValueError("Each document needs just one answer.")
    labels, answers = iter(documents), iter(predictions)
    parts = (
        (list(islice(labels, PART_DOCUMENTS)), list(islice(answers, PART_DOCUMENTS)))
        for _ in range(0, len(documents), PART_DOCUMENTS)
    )
    processes = min(_cores, len(documents) // (DOCUMENTS_FOR_A_PROCESS * (8 if is_light else 1)))
    if processes < 2:
        yield from (work(*part) for part in parts)
        return
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(processes, get_context("spawn"), _start_worker, (work,))
    try:
        under_way: deque[Future[Done]] = deque()
        for part in parts:
            under_way.append(pool.submit(_do_part, *part))
            if len(under_way) > 2 * processes:
                yield under_way.popleft().result()
        yield from (future.result() for future in under_way)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Work[Any]) -> None:
    global _work
    _work = work
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _do_part(documents: list[Document], predictions: list[Prediction]) -> Any:
    return _work(documents, predictions)


def _end_with_parent() -> None:
    """A parent that is killed cannot shut its pool down."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
