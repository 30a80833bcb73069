"""Separating a page's ink from its paper and its lighting."""

from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Grey: TypeAlias = NDArray[Any]  # uint8, 255 is white
Ink: TypeAlias = NDArray[Any]  # float32, from 0 on paper to about 1
Mask: TypeAlias = NDArray[Any]  # bool

_WIDEST_STROKE = 15  # pixels; anything wider is a shadow, a border or the table
_DARK_NOISE = 25  # grey levels, so that grain in the dark is no ink


def paper_of(grey: Grey) -> Grey:
    """Returns the page as it would look with nothing printed on it."""
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)  # or the halo of a sharpened letter sets the level
    paper: Grey = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, square(_WIDEST_STROKE))
    return paper


def ink_of(grey: Grey) -> Ink:
    paper = paper_of(grey).astype(np.float32)
    ink: Ink = np.maximum(0, paper - grey) / (paper + _DARK_NOISE)
    return ink


def strength(ink: Ink) -> float:
    """Returns how dark the print typically is. Grain is faint, so it weighs little."""
    sample = ink[::2, ::2]
    weights = sample * sample * sample
    return float((weights * sample).sum() / (weights.sum() + 1e-9))


def shrunk(grey: Grey, scale: float) -> Grey:
    if scale >= 1:
        return grey
    size = [max(1, round(side * scale)) for side in grey.shape[::-1]]
    smaller: Grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    return smaller


def resizing(before: tuple[int, ...], after: tuple[int, ...]) -> NDArray[np.float64]:
    """Returns the matrix that takes a picture's points from one shape to another."""
    down, across = np.divide(after, before)
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def blurred(ink: Ink, sigma: float) -> Ink:
    smooth: Ink = cv2.GaussianBlur(ink, (0, 0), sigma)
    return smooth


def local_mean(ink: Ink, side: int) -> Ink:
    mean: Ink = cv2.blur(ink, (side, side))
    return mean


def local_max(ink: Ink, side: int) -> Ink:
    highest: Ink = cv2.dilate(ink, square(side))
    return highest


def widened(mask: Mask, side: int) -> Mask:
    return local_max(mask.view(np.uint8), side).view(bool)


def square(side: int) -> NDArray[np.uint8]:
    return np.ones((side, side), np.uint8)
