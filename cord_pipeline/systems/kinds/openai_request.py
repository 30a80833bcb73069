"""A document's pages, as a vision model is sent them."""

import base64
import io
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image

from cord_pipeline.formats.pages.images import is_pdf, load_pages, page_count
from cord_pipeline.formats.pages.pdftohtml import is_xml
from cord_pipeline.formats.text import read_text
from cord_pipeline.systems.faults import DocumentFailed

_JPEG_QUALITY = 95


def document_parts(file: Path, max_pages: int, longest_side: int | None) -> list[dict[str, Any]]:
    """One image a page, or the text of an XML export."""
    if is_xml(file):
        return [{"type": "text", "text": read_text(file)}]
    if (pages := page_count(file)) > max_pages:
        raise DocumentFailed(f"It has {pages} pages, and max_pages is {max_pages}. Raise that.")
    parts = []
    stored_as, upright = _stored_form(file)
    for page in load_pages(file):
        fits = longest_side is None or max(page.size) <= longest_side
        if stored_as in ("JPEG", "PNG") and upright and fits:
            parts.append(_image_part(stored_as, file.read_bytes()))
            continue
        if longest_side:
            page.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
        encoded = io.BytesIO()
        sent_as = "JPEG" if stored_as in ("JPEG", "MPO") else "PNG"
        page.save(encoded, sent_as, quality=_JPEG_QUALITY)
        parts.append(_image_part(sent_as, encoded.getvalue()))
    return parts


def _stored_form(file: Path) -> tuple[str | None, bool]:
    """The format, and whether a server that ignores rotation and transparency sees it right."""
    if is_pdf(file):
        return "PDF", False
    with Image.open(file) as image:
        unrotated = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        plain = image.mode in ("RGB", "L") and not image.has_transparency_data
        return image.format, unrotated and plain


def _image_part(image_format: str, content: bytes) -> dict[str, Any]:
    url = f"data:image/{image_format.lower()};base64,{base64.b64encode(content).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
