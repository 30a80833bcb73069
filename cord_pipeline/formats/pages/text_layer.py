"""The words that a document holds as text: a PDF's text layer, or its export as XML."""

from pathlib import Path

from cord_pipeline.formats.pages.images import is_pdf
from cord_pipeline.formats.pages.pdf_text import read_pdf_text
from cord_pipeline.formats.pages.pdftohtml import is_xml, read_pdftohtml
from cord_pipeline.formats.pages.text_page import TextPage
from cord_pipeline.formats.text import unreadable
from cord_pipeline.model.errors import FileError, InputError


class NoTextLayer(InputError):
    """The file holds no text, like a scan or a photo. OCR may still read it."""


def read_text_pages(path: Path) -> list[TextPage]:
    """The words in the file's own order. Attachments are never opened.

    The format is told by content, because a frozen file has lost its suffix.
    """
    try:
        if not path.stat().st_size:
            raise FileError(path.name, "is empty.", "Export it again.")
        if not (is_xml(path) or is_pdf(path)):
            raise NoTextLayer(
                f"{path.name} is neither a PDF nor the XML of `pdftohtml -xml`, so it has no "
                "text layer. Read an image on the 'ocr' input path."
            )
        pages = read_pdftohtml(path) if is_xml(path) else read_pdf_text(path)
    except OSError as error:
        raise unreadable(path, error) from error
    if not any(page.words for page in pages):
        raise NoTextLayer(
            f"{path.name} has no text layer; it may be a scan. Read it on the 'ocr' input path."
        )
    return pages
