"""The lines of one page, whatever its length and language."""

from collections.abc import Sequence

from PIL import Image

from cord_pipeline.model.predictions import Block, Word
from cord_pipeline.systems.ocr.engine import Line, find_lines, part_of_line
from cord_pipeline.systems.ocr.languages import SURE, check_readable, detect_model, model_for
from cord_pipeline.systems.ocr.layout import rows_of
from cord_pipeline.systems.ocr.tesseract import Reading, read_lines, require_model
from cord_pipeline.systems.ocr.tiles import read_in_tiles

_LEAST_SCORE = 0.5  # RapidOCR's own, under which a line is taken for noise


def recognise(image: Image.Image, page: int = 0, language: str | None = None) -> list[Block]:
    """The lines of one page, row by row and from left to right."""
    if model := model_for(language):
        require_model(model, f"A document's language is '{language}'")

    def read(tile: Image.Image) -> list[Block]:
        nonlocal model
        lines = find_lines(tile, page)
        if model := model or detect_model(lines):
            readings = read_lines([line.strip for line in lines], model)
            return list(filter(None, map(_better_reading, lines, readings)))
        if not language:
            check_readable(lines)
        return [line.block for line in lines if line.score >= _LEAST_SCORE]

    return [line for row in rows_of(read_in_tiles(image, read)) for line in row]


def _better_reading(line: Line, readings: Sequence[Reading]) -> Block | None:
    """Tesseract's where it finds letters beyond ASCII. RapidOCR reads the others better."""
    has_other_letters = any(
        word.confidence >= _LEAST_SCORE and any(c.isalpha() and not c.isascii() for c in word.text)
        for word in readings
    )
    if line.score >= SURE and line.block.text.isascii() and not has_other_letters:
        return line.block
    if not readings:
        return line.block if line.score >= _LEAST_SCORE else None
    page = line.block.page
    words = tuple(
        Word(word.text, word.confidence, part_of_line(line.corners, word.start, word.end), page)
        for word in readings
    )
    return line.block._replace(text=" ".join(word.text for word in words), words=words)
