"""The demo's worse round: the `ocr` reader behind a camera that has slipped out of focus.

[systems.round-2]
kind = "python"
function = "cord_pipeline.demo.degraded:read"
"""

from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter

from cord_pipeline.formats.pages.images import load_pages
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.systems.ocr.reader import read_pages

_SHRINK = 4
_BLUR = 1.6  # pixels
_CONTRAST = 0.7


def read(path: Path) -> Prediction:
    return read_pages(path.stem, map(degrade, load_pages(path)))


def degrade(page: Image.Image) -> Image.Image:
    """Coarse, blurred and faded, at the same size, so that boxes still fit the original."""
    coarse = page.reduce(_SHRINK).resize(page.size, Image.Resampling.BILINEAR)
    return ImageEnhance.Contrast(coarse.filter(ImageFilter.GaussianBlur(_BLUR))).enhance(_CONTRAST)
