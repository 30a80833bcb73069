"""The text layer of a PDF, as words with boxes."""

import math
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from cord_pipeline.formats.pages import PDF_DPI, open_pdf
from cord_pipeline.formats.text_page import TextPage, enclose, fit_to_page
from cord_pipeline.model.predictions import Box, Word

# PDFium marks most word breaks itself, but not a jump back along the line.
_WIDEST_GAP = 0.5  # of a letter's size


class _Letter(NamedTuple):
    text: str
    box: Box


def read_pdf_text(path: Path) -> list[TextPage]:
    with open_pdf(path) as pdf:
        return [_read_page(pdf, number) for number in range(len(pdf))]


def _read_page(pdf: Any, number: int) -> TextPage:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
        width, height = (math.ceil(side * (PDF_DPI / 72)) for side in page.get_size())
        to_pixels = _pixel_mapping(page, width, height)
        words = []
        for letters in filter(None, _split_words(layer)):
            box = to_pixels(enclose(letter.box for letter in letters))
            if box[0] < width and box[1] < height and box[2] > 0 and box[3] > 0:
                words.append(Word(_spell(letters), None, fit_to_page(box, width, height), number))
    return TextPage(width, height, tuple(words))


def _split_words(layer: Any) -> Iterator[list[_Letter]]:
    from pypdfium2 import raw

    word: list[_Letter] = []
    for index in range(layer.count_chars()):
        ends_line = raw.FPDFText_IsHyphen(layer.raw, index) == 1
        text = "-" if ends_line else chr(min(raw.FPDFText_GetUnicode(layer.raw, index), 0x10FFFF))
        if text.isspace():
            yield word
            word = []
        elif unicodedata.category(text) != "Cc":
            letter = _Letter(text, layer.get_charbox(index, loose=True))
            if word and _are_apart(word[-1].box, letter.box):
                yield word
                word = []
            word.append(letter)
            if ends_line:
                yield word
                word = []
    yield word


def _are_apart(first: Box, second: Box) -> bool:
    """On either axis, because text may run in any direction."""
    gap = max(max(first[low] - second[low + 2], second[low] - first[low + 2]) for low in (0, 1))
    size = max(box[low + 2] - box[low] for box in (first, second) for low in (0, 1))
    return gap > _WIDEST_GAP * size


def _spell(letters: list[_Letter]) -> str:
    # A letter beyond U+FFFF arrives as two surrogates.
    units = "".join(letter.text for letter in letters).encode("utf-16", "surrogatepass")
    return unicodedata.normalize("NFC", units.decode("utf-16", "replace"))


def _pixel_mapping(page: Any, width: int, height: int) -> Callable[[Box], Box]:
    """From the PDF's points to the page as it is shown: cropped, rotated, with y downwards."""
    left, bottom, right, top = page.get_bbox()
    quarter_turns = page.get_rotation() // 90

    def to_pixels(box: Box) -> Box:
        x0, x1 = ((x - left) / ((right - left) or 1) for x in (box[0], box[2]))
        y0, y1 = ((top - y) / ((top - bottom) or 1) for y in (box[3], box[1]))
        for _ in range(quarter_turns):
            x0, y0, x1, y1 = 1 - y1, x0, 1 - y0, x1
        return (x0 * width, y0 * height, x1 * width, y1 * height)

    return to_pixels
