"""The words of a document, which the input path decides. `read_words` is public."""

import unicodedata
from pathlib import Path

from cord_pipeline.formats.pages.images import load_page, page_count
from cord_pipeline.formats.pages.pdftohtml import is_xml
from cord_pipeline.formats.pages.text_layer import NoTextLayer, read_text_pages
from cord_pipeline.formats.pages.text_page import TextPage
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Word
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.ocr.engine import load_engine
from cord_pipeline.systems.ocr.page import recognise


def read_words(file: str | Path, input_path: str, language: str | None = None) -> list[Word]:
    """The words that a token classifier tags, each with `text`, `confidence`, `box` and `page`."""
    return [word for page in read_input(Path(file), input_path, language) for word in page.words]


def read_input(file: Path, input_path: str, language: str | None = None) -> list[TextPage]:
    """On any path but `ocr`, the file's own text comes first, and OCR reads its scanned pages."""
    if not file.is_file():
        raise InputError(f"There is no file {file}. Check the path.")
    if input_path != "ocr":
        try:
            return [
                _recognise_page(file, number, language) if page.scanned else page
                for number, page in enumerate(read_text_pages(file))
            ]
        except NoTextLayer:
            if input_path == "xml" or is_xml(file):
                raise
    return [_recognise_page(file, number, language) for number in range(page_count(file))]


def _recognise_page(file: Path, number: int, language: str | None) -> TextPage:
    try:
        load_engine()
    except InputError as error:
        raise SystemUnavailable(str(error)) from error
    image = load_page(file, number)
    words = (
        word._replace(text=unicodedata.normalize("NFC", word.text))
        for line in recognise(image, number, language)
        for word in line.words
    )
    return TextPage(image.width, image.height, tuple(words))
