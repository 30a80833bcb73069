"""The queues of production and of labelling, and the way to the next document."""

from dataclasses import asdict, replace
from math import ceil
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.queue import (
    STATES,
    QueueFilter,
    count_states,
    list_queue,
    open_numbers,
    queued_slices,
    queued_systems,
)
from cord_pipeline.web.pages import HomeParameter, render
from cord_pipeline.web.presence import Presence

PAGE_SIZE = 50
MAX_NUMBER = 2**31 - 1

_SLICES_OFFERED = 500

router = APIRouter()


def _filter(
    system: str = "", slice: str = "", state: str = "open", labelling: bool = False
) -> QueueFilter:
    if state not in STATES:
        raise InputError(f"There is no state '{state}'. {suggest(state, STATES)}")
    return QueueFilter(system, slice, state, labelling)


def _presence(request: Request) -> Presence:
    presence: Presence = request.app.state.presence
    return presence


FilterParameter = Annotated[QueueFilter, Depends(_filter)]
PresenceParameter = Annotated[Presence, Depends(_presence)]


def address(path: str, chosen: QueueFilter, **more: object) -> str:
    """A link that keeps the filter."""
    unset = asdict(QueueFilter())
    given = {name: value for name, value in asdict(chosen).items() if value != unset[name]}
    if path == "/" and given.pop("labelling", False):
        path = "/labelling"
    return f"{path}?{urlencode(given | more)}".removesuffix("?")


@router.get("/")
def queue_page(
    request: Request,
    home: HomeParameter,
    chosen: FilterParameter,
    presence: PresenceParameter,
    page: int = 1,
) -> Response:
    """Show the production queue. The bare address shows labelling where there is nothing else."""
    with reading(home) as db:
        only_labels = not queued_systems(db, labelling=False) and bool(queued_systems(db))
    if only_labels and not request.query_params:
        return RedirectResponse("/labelling", 303)
    return _render_queue(home, chosen, presence, page)


@router.get("/labelling")
def labelling_page(
    home: HomeParameter, chosen: FilterParameter, presence: PresenceParameter, page: int = 1
) -> Response:
    return _render_queue(home, replace(chosen, labelling=True), presence, page)


def _render_queue(home: Home, chosen: QueueFilter, presence: Presence, page: int) -> Response:
    with reading(home) as db:
        counts = count_states(db, chosen)
        pages = max(1, ceil(counts[chosen.state] / PAGE_SIZE))
        page = min(max(page, 1), pages)
        documents = list_queue(db, chosen, PAGE_SIZE, (page - 1) * PAGE_SIZE)
        systems, slices = queued_systems(db, chosen.labelling), queued_slices(db, _SLICES_OFFERED)
    return render(
        "queue.html",
        chosen=chosen,
        counts=counts,
        documents=documents,
        systems=systems,
        slices=sorted({*slices, chosen.slice} - {""}),
        page=page,
        pages=pages,
        present=presence.reviewers(),
        link=lambda path, **more: address(path, chosen, **more),
        state_link=lambda state: address("/", replace(chosen, state=state)),
    )


@router.get("/next")
def next_document(
    home: HomeParameter,
    chosen: FilterParameter,
    presence: PresenceParameter,
    after: Annotated[int | None, Query(ge=0, le=MAX_NUMBER)] = None,
) -> Response:
    """The next unfinished document that nobody has open; with none, the queue."""
    with reading(home) as db:
        free = presence.reserve(lambda count: open_numbers(db, chosen, after, count))
    return RedirectResponse(address("/" if free is None else f"/documents/{free}", chosen), 303)
