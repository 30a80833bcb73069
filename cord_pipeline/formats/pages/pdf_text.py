"""The text layer of a PDF, as words with boxes."""

import math
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from cord_pipeline.formats.pages.images import PDF_DPI, open_pdf
from cord_pipeline.formats.pages.text_page import TextPage, enclose, fit_to_page
from cord_pipeline.model.predictions import Box, Word

# PDFium marks most word breaks itself, but not a jump back along the line.
_WIDEST_GAP = 0.5  # of a letter's size
_LONGEST_STAMP = 20  # words
_LEAST_SCAN = 0.25  # of the page's area


class _Letter(NamedTuple):
    text: str
    box: Box


def read_pdf_text(path: Path) -> list[TextPage]:
    with open_pdf(path) as pdf:
        return [_read_page(pdf, number) for number in range(len(pdf))]


def _read_page(pdf: Any, number: int) -> TextPage:
    with _page_as_filled_in(pdf, number) as page, closing(page.get_textpage()) as layer:
        width, height = (math.ceil(side * (PDF_DPI / 72)) for side in page.get_size())
        to_pixels = _pixel_mapping(page, width, height)
        words = []
        for letters in filter(None, _split_words(layer)):
            box = to_pixels(enclose(letter.box for letter in letters))
            if box[0] < width and box[1] < height and box[2] > 0 and box[3] > 0:
                words.append(Word(_spell(letters), None, fit_to_page(box, width, height), number))
        return TextPage(width, height, tuple(words), _is_scanned(page, len(words)))


@contextmanager
def _page_as_filled_in(pdf: Any, number: int) -> Iterator[Any]:
    """The page, with its form values and typed annotations in its text layer."""
    from pypdfium2 import PdfDocument, raw

    # Loading the page also typesets the values that the file leaves to the viewer.
    with closing(pdf[number]) as page:
        if not raw.FPDFPage_GetAnnotCount(page.raw):
            yield page
            return
        # Flattening loses the size and the fonts that a page inherits; a copy inherits nothing.
        with PdfDocument.new() as copy:
            copy.import_pages(pdf, [number])
            with closing(copy[0]) as unflattened:
                raw.FPDFPage_Flatten(unflattened.raw, raw.FLAT_NORMALDISPLAY)
            with closing(copy[0]) as flattened:
                yield flattened


def _is_scanned(page: Any, word_count: int) -> bool:
    """Drawn without any text, or mostly a picture with no more text than a stamp or a footer."""
    from pypdfium2 import raw

    if word_count > _LONGEST_STAMP:
        return False
    if not word_count:
        return any(part.type != raw.FPDF_PAGEOBJ_TEXT for part in page.get_objects())
    texts = page.get_objects([raw.FPDF_PAGEOBJ_TEXT])
    if raw.FPDF_TEXTRENDERMODE_INVISIBLE in map(raw.FPDFTextObj_GetTextRenderMode, texts):
        return False  # a scanner's OCR has given it a text layer
    pictures = 0.0
    for part in page.get_objects(max_depth=1):
        inside = [part] if part.type != raw.FPDF_PAGEOBJ_FORM else page.get_objects(form=part)
        if any(found.type == raw.FPDF_PAGEOBJ_IMAGE for found in inside):
            left, bottom, right, top = part.get_bounds()
            pictures += (right - left) * (top - bottom)
    return bool(pictures > _LEAST_SCAN * math.prod(page.get_size()))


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
