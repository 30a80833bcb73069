"""What the audit pages share: their templates, addresses and the document that they show."""

import shlex
from difflib import SequenceMatcher
from pathlib import Path
from typing import Annotated

import fastapi
from fastapi.responses import HTMLResponse

from cord_pipeline.formats.pages.images import page_count
from cord_pipeline.model.errors import InputError
from cord_pipeline.review.audit.marking import Audit
from cord_pipeline.scoring.score_text import figure_name, points
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.audit_views import PlacedDocument, document_at
from cord_pipeline.web import pages

Position = Annotated[int, fastapi.Path(ge=0, lt=2**31)]


def address(*parts: object) -> str:
    return pages.link("audit", *parts)


def audit_address(audit: Audit) -> str:
    evaluation = audit.evaluation
    return address(evaluation.version, "evaluations", evaluation.name, audit.input_path)


def differing(text: str, other: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether the other lacks it."""
    steps = SequenceMatcher(None, text, other).get_opcodes()
    return [(text[start:end], kind != "equal") for kind, start, end, *_ in steps if start < end]


_FUNCTIONS = {
    "link": address,
    "audit_link": audit_address,
    "quoted": shlex.quote,
    "figure_name": figure_name,
    "points": points,
    "differing": differing,
}


def render(template: str, /, **context: object) -> HTMLResponse:
    return pages.render(f"audit/{template}", 200, section="audit", **_FUNCTIONS, **context)


def find_placed(home: Home, version: str, position: int) -> PlacedDocument:
    document = document_at(home, version, position)
    if document is None:
        raise fastapi.HTTPException(404, f"{version} has no document at place {position}.")
    return document


def pages_of(file: Path | None) -> int:
    """0 where the file is absent, damaged or only text."""
    try:
        return page_count(file) if file else 0
    except (InputError, OSError):
        return 0
