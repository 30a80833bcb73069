"""The words of a document, which the input path decides. `read_words` is public."""

import unicodedata
from pathlib import Path

from cord_pipeline.formats.pages import load_pages
from cord_pipeline.formats.pdftohtml import is_xml
from cord_pipeline.formats.text_layer import NoTextLayer, read_text_pages
from cord_pipeline.formats.text_page import TextPage
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Word
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.ocr_engine import load_engine, recognise


def read_words(file: str | Path, input_path: str) -> list[Word]:
    """The words that a token classifier tags, each with `text`, `confidence`, `box` and `page`."""
    return [word for page in read_input(Path(file), input_path) for word in page.words]


def read_input(file: Path, input_path: str) -> list[TextPage]:
    """On a path of any other name than `ocr` or `xml`, the file's own text comes first."""
    if not file.is_file():
        raise InputError(f"There is no file {file}. Check the path.")
    if input_path != "ocr":
        try:
            return read_text_pages(file)
        except NoTextLayer:
            if input_path == "xml" or is_xml(file):
                raise
    return _recognise_pages(file)


def _recognise_pages(file: Path) -> list[TextPage]:
    try:
        load_engine()
    except InputError as error:
        raise SystemUnavailable(str(error)) from error
    pages = []
    for number, image in enumerate(load_pages(file)):
        words = (
            word._replace(text=unicodedata.normalize("NFC", word.text))
            for line in recognise(image, number)
            for word in line.words
        )
        pages.append(TextPage(image.width, image.height, tuple(words)))
    return pages
