"""What every page of the app uses: the home, templates, page images and the reviewer's name."""

import hashlib
import io
import os
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from cord_pipeline.formats.pages.images import load_page, page_count
from cord_pipeline.model.errors import InputError
from cord_pipeline.review.corrections import typed_text
from cord_pipeline.review.field_scores import shown_score
from cord_pipeline.store.home import Home
from cord_pipeline.web.templating import templates

MAX_NAME_LENGTH = 80

SECTIONS = {
    "queue": ("/?state=open", "Queue"),
    "labelling": ("/labelling", "Labelling"),
    "rate": ("/correction-rate", "Correction rate"),
    "thresholds": ("/thresholds", "Thresholds"),
    "audit": ("/audit", "Audit"),
    "rounds": ("/rounds", "Rounds"),
}
"""The navigation, in order. A page names its own as `section`."""

_MAX_JPEG_SIDE = 65_000

templates.globals["sections"] = SECTIONS
templates.filters["score"] = shown_score


def _home_of(request: Request) -> Home:
    home: Home = request.app.state.home
    return home


HomeParameter = Annotated[Home, Depends(_home_of)]


def id_of_home(home: Home) -> str:
    """Name the home to the browser, which keeps its waiting changes apart from another home's."""
    return hashlib.sha256(os.fsencode(home.root.resolve())).hexdigest()[:16]


def asks_for_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def link(*parts: object) -> str:
    return "".join(f"/{quote(str(part), safe='@')}" for part in parts)


def render(template: str, status: int = 200, /, **context: object) -> HTMLResponse:
    return HTMLResponse(templates.get_template(template).render(context), status)


def page_image(folder: Path, file: Path, page: int) -> Response:
    """One page of a file in one of the home's folders, drawn anew: its bytes are never sent."""
    if not file.resolve().is_relative_to(folder.resolve()) or not file.is_file():
        raise HTTPException(404, "The home does not hold this document's file.")
    if not 0 <= page < page_count(file):
        raise HTTPException(404, "The document has no such page.")
    image, drawn = load_page(file, page), io.BytesIO()
    kind = "jpeg" if max(image.size) <= _MAX_JPEG_SIDE else "png"
    image.save(drawn, kind, quality=92, subsampling=0)
    return Response(drawn.getvalue(), media_type=f"image/{kind}")


def reviewer_name(typed: str) -> str:
    name = " ".join(typed_text(typed).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"Give your name, in up to {MAX_NAME_LENGTH} characters.")
    return name
