"""Works out in the background what takes seconds, such as a comparison, and keeps it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response

from cord_pipeline.web.pages import asks_for_page, render

MOST_KEPT = 6
PATIENCE_SECONDS = 2.0

Result = TypeVar("Result")


class StillWorking(Exception):
    """The browser gets a page that loads itself again."""


@dataclass(frozen=True)
class Prepared:
    patience: float | None = None  # in seconds
    _results: dict[str, Future[Any]] = field(default_factory=dict)  # the last used comes last
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def get(self, key: str, work: Callable[[], Result]) -> Result:
        """Return the result of `work`, which runs once. `key` names all that it depends on."""
        with self._lock:
            future: Future[Result] | None = self._results.pop(key, None)
            if future is None:
                future = Future()
                # Not an executor's thread, for which Ctrl+C would wait.
                threading.Thread(target=_run, args=(work, future), daemon=True).start()
            self._results[key] = future
            for old in list(self._results)[:-MOST_KEPT]:
                del self._results[old]
        if not wait([future], self.patience).done:
            raise StillWorking
        if future.exception():
            with self._lock:
                self._results.pop(key, None)
        return future.result()


def _run(work: Callable[[], Result], future: Future[Result]) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)


def waiting_page(_: Request, __: Exception) -> Response:
    return render("waiting.html", 202)


def _prepared(request: Request) -> Prepared:
    """A person gets a waiting page in time; a script waits for its answer."""
    kept: Prepared = request.app.state.prepared
    return replace(kept, patience=PATIENCE_SECONDS if asks_for_page(request) else None)


PreparedParameter = Annotated[Prepared, Depends(_prepared)]
