"""Confirming by their pixels that two nominated pages are one."""

import io
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from PIL import Image

from cord_pipeline.benchmarks.leaks.pixels import residue, shape_distance
from cord_pipeline.formats.pages import PDF_DPI, is_pdf, load_page, open_pdf

_SAME_SHAPES = 0.45  # between two images
_SAME_SHAPES_RENDERED = 0.78  # between two renderers
_USUAL_DPI = (150, 200, 300)
_MOST_PIXELS = 40_000_000
_POPPLER_SECONDS = 30


class Page(NamedTuple):
    path: Path
    number: int  # from 0
    turns: int = 0  # quarter turns, anticlockwise

    def load(self) -> Image.Image:
        return self.turned(load_page(self.path, self.number))

    def turned(self, image: Image.Image) -> Image.Image:
        return image.convert("L").rotate(90 * self.turns, expand=True)


def confirm(first: Page, second: Page) -> Literal["pixels", "likeness"] | None:
    """`likeness` is a match under so much noise that a changed digit could hide in it."""
    pictures = {page: page.load() for page in (first, second)}
    left = residue(pictures[first], pictures[second])
    pdfs = [page for page in pictures if is_pdf(page.path)]
    if left.confirms:
        return "pixels"
    if len(pdfs) != 1:
        alike = left.is_even and shape_distance(pictures[first], pictures[second]) < _SAME_SHAPES
        return "likeness" if alike else None

    pdf_page = pdfs[0]
    rendered, image = pictures[pdf_page], pictures[first if pdf_page == second else second]
    if left.rules_out or shape_distance(rendered, image) > _SAME_SHAPES_RENDERED:
        return None
    # Each renderer and resolution shades letters in its own way. Find the one that was used.
    for again in _renderings(pdf_page, PDF_DPI * image.width / rendered.width, rendered):
        left = residue(again, image)
        if left.confirms:
            return "pixels"
        if left.rules_out:
            return None
    return "likeness"


def _renderings(page: Page, dpi: float, standard: Image.Image) -> Iterator[Image.Image]:
    for each in dict.fromkeys(map(round, (dpi, 2 * dpi, *_USUAL_DPI))):
        pixels = standard.width * standard.height * (each / PDF_DPI) ** 2
        if each >= max(1, dpi - 1) and pixels <= _MOST_PIXELS:
            if each != PDF_DPI:
                with open_pdf(page.path) as pdf:
                    rendered = page.turned(pdf[page.number].render(scale=each / 72).to_pil())
                yield rendered
            if by_poppler := _render_with_poppler(page, each):
                yield page.turned(by_poppler)


def _render_with_poppler(page: Page, dpi: int) -> Image.Image | None:
    """pdf2image renders with Poppler, so many training sets were made with it."""
    if program := shutil.which("pdftoppm"):
        number = str(page.number + 1)
        command = [program, "-r", str(dpi), "-f", number, "-l", number, str(page.path.absolute())]
        with suppress(OSError, subprocess.SubprocessError):
            done = subprocess.run(
                command, capture_output=True, timeout=_POPPLER_SECONDS, check=True
            )
            return Image.open(io.BytesIO(done.stdout))
    return None
