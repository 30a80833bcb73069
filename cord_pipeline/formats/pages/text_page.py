"""A page's words, and the size that their boxes are measured against."""

from collections.abc import Iterable
from typing import NamedTuple

from cord_pipeline.model.predictions import Box, Word


class TextPage(NamedTuple):
    width: float
    height: float
    words: tuple[Word, ...]
    scanned: bool = False  # what is printed on it is a picture, so `words` has little or none of it


def enclose(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return (min(lefts), min(tops), max(rights), max(bottoms))


def fit_to_page(box: Box, width: float, height: float) -> Box:
    """The part of the box that is on the page, to a tenth of a pixel."""
    left, right = sorted(round(min(max(x, 0.0), width), 1) for x in box[0::2])
    top, bottom = sorted(round(min(max(y, 0.0), height), 1) for y in box[1::2])
    return (left, top, right, bottom)
