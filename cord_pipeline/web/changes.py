"""The server's side of `static/outbox.js`: a route answers a change with its receipt."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, HTTPException, Response
from fastapi.responses import JSONResponse

from cord_pipeline.model.errors import InputError
from cord_pipeline.store.database import Database, writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.changes import Receipt, apply_once, receipt_json
from cord_pipeline.web.pages import HomeParameter, id_of_home

_STATUS = {"saved": 200, "conflict": 409, "refused": 400}


@dataclass(frozen=True)
class Change:
    home: Home
    id: str

    def answer(
        self, apply: Callable[[Database], object], view: Callable[[Database], object]
    ) -> Response:
        """Apply the change once, and send its receipt with what the screen should now show.

        `apply` raises `ConflictError` to ask the sender, or `InputError` to refuse.
        """
        shown = None
        with _retried(), writing(self.home) as db:
            receipt = apply_once(db, self.id, apply)
            with suppress(InputError):  # what is not there has no view; the receipt says why
                shown = view(db)
        return _reply(receipt, shown)

    def acknowledge(self, store: Callable[[], Receipt]) -> Response:
        """Send the receipt of a change that `store` applies once, in its own transaction."""
        with _retried():
            return _reply(store(), None)


@contextmanager
def _retried() -> Iterator[None]:
    """A full disk or a locked file is no fault of the change, so the outbox tries again."""
    try:
        yield
    except InputError as error:
        raise HTTPException(503, str(error)) from error


def _reply(receipt: Receipt, view: object) -> Response:
    return JSONResponse({**receipt_json(receipt), "view": view}, _STATUS[receipt.outcome])


def _change(
    home: HomeParameter,
    change_id: Annotated[str, Header(min_length=1, max_length=100)],
    home_id: Annotated[str | None, Header()] = None,
) -> Change:
    if home_id not in (None, id_of_home(home)):
        raise HTTPException(503, "The server at this address now serves another home.")
    return Change(home, change_id)


ChangeParameter = Annotated[Change, Depends(_change)]
