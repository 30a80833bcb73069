"""Works out in the background what takes seconds, such as a comparison, and keeps it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response
from fastapi.responses import JSONResponse

from cord_pipeline.web.pages import render

MOST_KEPT = 6
PATIENCE_SECONDS = 2.0

Result = TypeVar("Result")


class StillWorking(Exception):
    """The request is to be made again."""


class Prepared:
    def __init__(self) -> None:
        self._results: dict[str, Future[Any]] = {}  # the last used comes last
        self._lock = threading.Lock()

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
        if not wait([future], PATIENCE_SECONDS).done:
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


def waiting_page(request: Request, _: Exception) -> Response:
    """A page that loads itself again; for a script, the status at which it tries again."""
    if "text/html" in request.headers.get("accept", ""):
        return render("waiting.html", 202)
    return JSONResponse({"error": "It is still working. Try again in a moment."}, 503)


def _prepared(request: Request) -> Prepared:
    prepared: Prepared = request.app.state.prepared
    return prepared


PreparedParameter = Annotated[Prepared, Depends(_prepared)]
