"""One document: its page, its images, and the requests that change it."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response
from fastapi.responses import JSONResponse

from cord_pipeline.review.queue.editing import EditRequest, apply_edit, load_review
from cord_pipeline.review.rules.settings import configured_rules
from cord_pipeline.store.database import reading
from cord_pipeline.store.review.queue import count_states, find_document, recent_keys
from cord_pipeline.web.changes import ChangeParameter
from cord_pipeline.web.document_view import document_view, form_view, score_note
from cord_pipeline.web.pages import HomeParameter, page_image, render, reviewer_name
from cord_pipeline.web.queue_routes import (
    MAX_NUMBER,
    FilterParameter,
    PresenceParameter,
    address,
)

router = APIRouter(prefix="/documents/{number}")

Number = Annotated[int, Path(ge=0, le=MAX_NUMBER)]


@dataclass(frozen=True)
class Visit:
    tab: str
    reviewer: str
    leaving: bool = False


@router.get("")
def document_page(home: HomeParameter, number: Number, chosen: FilterParameter) -> Response:
    rules = configured_rules(home.config())
    with reading(home) as db:
        if find_document(db, number) is None:
            raise _not_queued(number)
        review = load_review(db, number)
        chosen = replace(chosen, labelling=review.document.schema is not None)
        keys, counts = recent_keys(db, review.document.system), count_states(db, chosen)
    return render(
        "document.html",
        document=review.document,
        note=score_note(review),
        view=document_view(review, rules),
        form=form_view(review, rules, keys),
        counts=counts,
        queue_link=address("/", chosen),
        next_link=address("/next", chosen, after=number),
    )


@router.get("/pages/{page}")
def document_image(home: HomeParameter, number: Number, page: int) -> Response:
    with reading(home) as db:
        document = find_document(db, number)
    if document is None:
        raise _not_queued(number)
    return page_image(home.review_documents, document.file, page)


@router.post("/corrections")
def correct(change: ChangeParameter, number: Number, request: EditRequest) -> Response:
    rules = configured_rules(change.home.config())
    signed = replace(request, reviewer=reviewer_name(request.reviewer))
    return change.answer(
        lambda db: apply_edit(db, number, change.id, signed, rules),
        lambda db: document_view(load_review(db, number), rules),
    )


@router.post("/visits")
def visit(presence: PresenceParameter, number: Number, visit: Visit) -> Response:
    if visit.leaving:
        presence.leave(visit.tab, number)
        return JSONResponse([])
    return JSONResponse(presence.arrive(visit.tab, number, reviewer_name(visit.reviewer)))


def _not_queued(number: int) -> HTTPException:
    return HTTPException(404, f"The queue has no document {number}.")
