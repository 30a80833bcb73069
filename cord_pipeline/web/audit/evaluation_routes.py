"""An evaluation: its list of documents, each one's judged values, and marking them."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from cord_pipeline.model.breakdown import MISREAD
from cord_pipeline.model.tree import tree_values
from cord_pipeline.review.audit.marking import Audit, MarkRequest, mark_value
from cord_pipeline.store.database import Database, reading
from cord_pipeline.store.review.audit_views import PlacedDocument, scored_documents
from cord_pipeline.web.audit.pages import Position, audit_address, find_placed, pages_of, render
from cord_pipeline.web.changes import ChangeParameter
from cord_pipeline.web.document_view import regions_by_path
from cord_pipeline.web.pages import HomeParameter, reviewer_name

PAGE_ROWS = 100

router = APIRouter(prefix="/{version}/evaluations/{system}/{input_path}")


@router.get("")
def evaluation_page(
    home: HomeParameter,
    version: str,
    system: str,
    input_path: str,
    order: Literal["frozen", "lowest"] = "frozen",
    start: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    audit = Audit.find(home, version, system, input_path)
    total = audit.summary.lead
    documents = scored_documents(home, audit.evaluation, input_path, total.protocol)
    if order == "lowest":
        documents.sort(key=lambda row: (row.score is None, row.score))
    return render(
        "evaluation.html",
        audit=audit,
        total=total,
        documents=documents[start : start + PAGE_ROWS],
        order=order,
        start=start,
        step=PAGE_ROWS,
    )


@router.get("/next")
def next_unmarked(
    home: HomeParameter, version: str, system: str, input_path: str, after: int = -1
) -> Response:
    """The next document with an unmarked value, from the top again if need be."""
    audit = Audit.find(home, version, system, input_path)
    documents = scored_documents(home, audit.evaluation, input_path, audit.summary.lead.protocol)
    waiting = [document.position for document in documents if audit.unmarked[document.id]]
    waiting.sort(key=lambda position: position <= after)
    address = audit_address(audit)
    return RedirectResponse(f"{address}/documents/{waiting[0]}" if waiting else address)


@router.get("/documents/{position}")
def document_page(
    home: HomeParameter,
    version: str,
    system: str,
    input_path: str,
    position: Position,
    protocol: str | None = None,
) -> Response:
    with reading(home) as db:
        audit = Audit.find(db.home, version, system, input_path)
        evaluation, total = audit.evaluation, audit.shown_total(protocol)
        document = _audited_document(audit, position)
        scored = scored_documents(db, evaluation, input_path, total.protocol)
        judged = list(audit.judgements(total.protocol, document.id))
        breakdown = list(audit.breakdown(document.id))
        answer, marking = audit.prediction(document.id), _marking(audit, document)
    return render(
        "judged.html",
        audit=audit,
        total=total,
        protocol=protocol,
        document=document,
        pages=pages_of(document.file),
        scored=scored,
        place=[row.position for row in scored].index(position),
        answer=answer,
        labels=tree_values(document.labels),
        judgements={(judgement.side, judgement.path): judgement for judgement in judged},
        categories={categorised.path: categorised for categorised in breakdown},
        misread=[categorised for categorised in breakdown if categorised.category == MISREAD],
        regions=regions_by_path(answer),
        marking=marking,
    )


@router.post("/documents/{position}/marks")
def mark(
    change: ChangeParameter,
    version: str,
    system: str,
    input_path: str,
    position: Position,
    request: MarkRequest,
) -> Response:
    signed = replace(request, reviewer=reviewer_name(request.reviewer))

    def opened(db: Database) -> tuple[Audit, PlacedDocument]:
        audit = Audit.find(db.home, version, system, input_path)
        return audit, _audited_document(audit, position)

    return change.answer(
        lambda db: mark_value(db, *opened(db), signed), lambda db: _marking(*opened(db))
    )


def _audited_document(audit: Audit, position: int) -> PlacedDocument:
    document = find_placed(audit.home, audit.evaluation.version, position)
    if document.input_path != audit.input_path:
        raise HTTPException(404, f"That document is on the input path '{document.input_path}'.")
    return document


def _marking(audit: Audit, document: PlacedDocument) -> dict[str, Any]:
    marks = {
        stored_mark.path: {
            "mark": stored_mark.mark,
            "by": f"{stored_mark.reviewer}, {stored_mark.marked_at:%Y-%m-%d}",
        }
        for stored_mark in audit.marks
        if stored_mark.id == document.id
    }
    return {"marks": marks, "marked": len(audit.marks), "total": audit.total}
