"""The audit section of the app: its first page, and the documents' images."""

from fastapi import APIRouter, HTTPException, Response

from cord_pipeline.review.audit.marking import Audit
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.versions import list_versions
from cord_pipeline.web.audit import evaluation_routes, label_routes
from cord_pipeline.web.audit.pages import Position, find_placed, render
from cord_pipeline.web.pages import HomeParameter, page_image

router = APIRouter(prefix="/audit")


@router.get("")
def choice_page(home: HomeParameter) -> Response:
    with reading(home) as db:
        versions = sorted(
            list_versions(db), key=lambda version: (version.benchmark, -version.number)
        )
        audits = {
            version.name: [
                Audit(home, version, evaluation, input_path)
                for evaluation in list_evaluations(db, version.name)
                if evaluation.usable
                for input_path in evaluation.input_paths
            ]
            for version in versions
        }
        return render("choice.html", versions=versions, audits=audits)


@router.get("/{version}/images/{position}/{page}")
def document_image(home: HomeParameter, version: str, position: Position, page: int) -> Response:
    file = find_placed(home, version, position).file
    if file is None:
        raise HTTPException(404, "This document was frozen without a file.")
    return page_image(home.documents, file, page)


router.include_router(evaluation_routes.router)
router.include_router(label_routes.router)
