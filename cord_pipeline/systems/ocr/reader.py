"""The built-in `ocr` reader: a whole page as table cells and text blocks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from PIL import Image

from cord_pipeline.formats.pages.images import load_pages
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Block, Prediction
from cord_pipeline.systems.interface import Kind, SystemUnavailable, Task
from cord_pipeline.systems.ocr.engine import load_engine
from cord_pipeline.systems.ocr.layout import group
from cord_pipeline.systems.ocr.page import recognise
from cord_pipeline.systems.ocr.tesseract import describe_installation


@dataclass(frozen=True)
class OcrSettings:
    language: str | None = None  # of the documents that the benchmark gives none


class OcrReader:
    def __init__(self, settings: OcrSettings) -> None:
        self._language = settings.language
        try:
            load_engine()
        except InputError as error:
            raise SystemUnavailable(str(error)) from error

    def read(self, task: Task) -> Prediction:
        if task.file is None:
            raise InputError(f"Document {task.id} has no image or PDF to read.")
        answer = read_pages(task.id, load_pages(task.file), task.language or self._language)
        return replace(answer, input_path=task.input_path)


def read_pages(
    document_id: str, pages: Iterable[Image.Image], language: str | None = None
) -> Prediction:
    """The answer for these pages. Rows are numbered through the whole document."""
    cells: list[Block] = []
    text_blocks: list[Block] = []
    for page, image in enumerate(pages):
        lines = recognise(image, page, language)
        page_cells, page_blocks = group(lines, len({cell.row for cell in cells}))
        cells += page_cells
        text_blocks += page_blocks
    return Prediction(document_id, cells=tuple(cells), text_blocks=tuple(text_blocks))


def _engine_release(_settings: OcrSettings, _folder: Path) -> str:
    """RapidOCR's models come inside its package, so its release stands for them."""
    try:
        return f"rapidocr {version('rapidocr')} {describe_installation()}".strip()
    except PackageNotFoundError:
        return "rapidocr"


KIND = Kind(OcrSettings, lambda settings, _folder: OcrReader(settings), _engine_release)
