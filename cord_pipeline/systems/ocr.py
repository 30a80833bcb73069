"""The built-in `ocr` reader: a whole page as table cells and text blocks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from PIL import Image

from cord_pipeline.formats.pages import load_pages
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Block, Prediction
from cord_pipeline.systems.interface import Kind, SystemUnavailable, Task
from cord_pipeline.systems.ocr_engine import load_engine, recognise
from cord_pipeline.systems.ocr_layout import group


@dataclass(frozen=True)
class OcrSettings:
    """The reader has no settings."""


class OcrReader:
    def __init__(self) -> None:
        try:
            load_engine()
        except InputError as error:
            raise SystemUnavailable(str(error)) from error

    def read(self, task: Task) -> Prediction:
        if task.file is None:
            raise InputError(f"Document {task.id} has no image or PDF to read.")
        return replace(read_pages(task.id, load_pages(task.file)), input_path=task.input_path)


def read_pages(document_id: str, pages: Iterable[Image.Image]) -> Prediction:
    """The answer for these pages. Rows are numbered through the whole document."""
    cells: list[Block] = []
    text_blocks: list[Block] = []
    for page, image in enumerate(pages):
        page_cells, page_blocks = group(recognise(image, page), len({cell.row for cell in cells}))
        cells += page_cells
        text_blocks += page_blocks
    return Prediction(document_id, cells=tuple(cells), text_blocks=tuple(text_blocks))


def _engine_release(_settings: OcrSettings, _folder: Path) -> str:
    """The models come inside the package, so its release decides the answers."""
    try:
        return f"rapidocr {version('rapidocr')}"
    except PackageNotFoundError:
        return "rapidocr"


KIND = Kind(OcrSettings, lambda _settings, _folder: OcrReader(), _engine_release)
