"""Whether two overlaid pages have the same ink, down to their digits.

Copying leaves a little error on all the ink. A changed digit leaves a lot in one place. A stamp
only adds ink, and mostly where the other page has none.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from cord_pipeline.benchmarks.leaks.pictures.ink import (
    Ink,
    Mask,
    blurred,
    local_max,
    local_mean,
    strength,
    widened,
)
from cord_pipeline.benchmarks.leaks.pictures.overlay import Overlay

# Lengths are in pixels. Errors are shares of what another letter in that place would leave.
_WORD = 31
_LETTER = 7  # from its middle to its edge
_SLIP = 3  # how far a renderer, or a crease, can move a letter
_SMALLEST_STAMP = 35
_LEAST_INK = 200  # pixels; about two words
_VISIBLE = 0.22
_STANDS_OUT = 2.5  # times the error that one letter in ten has
_NOISELESS = 0.05
_NOISY = 0.2  # with this much error on those letters, a changed digit could hide
_ALWAYS_VISIBLE = 0.9
_CHANGED_DIGIT = 0.45  # the least error that one leaves
_MISFIT = 3
_MOST_SPOTS = 25


class InkDifference(NamedTuple):
    worst: float  # the largest error in one spot
    noise: float  # the error of the letters that copying harmed most
    allowed: float

    @property
    def is_same(self) -> bool:
        return self.worst < self.allowed

    @property
    def is_certain(self) -> bool:
        return self.is_same and self.noise < _NOISY

    @property
    def is_noiseless(self) -> bool:
        """As between two pages that one program drew."""
        return self.noise < _NOISELESS

    def is_a_misfit(self, least_noise: float) -> bool:
        """Tells whether the noise is no damage, as the page fits another far more cleanly."""
        return self.worst > _CHANGED_DIGIT and self.noise > _MISFIT * least_noise

    @property
    def rules_out(self) -> bool:
        """So far off that no closer look would help."""
        return self.worst > min(1.2, max(self.allowed + 0.25, 6 * self.noise))


def ink_difference(pages: Overlay) -> InkDifference | None:
    """Returns None where the pages share too little ink to tell."""
    common = np.minimum(pages.first, pages.second)
    contrast = np.maximum(local_max(common, _WORD), 0.8 * strength(common)) + 0.02
    first, second = pages.first / contrast, pages.second / contrast
    inked = common > 0.5 * contrast
    if inked.sum() < _LEAST_INK:
        return None
    lettered = _lettered(np.maximum(first, second)) & ~widened(~pages.visible, 13)
    lettered &= ~_stickers(first, second) & ~_stickers(second, first)
    on_first, on_second = _stamps(first, second), _stamps(second, first)
    added = min(
        (_added(first, second, 0.6) & on_first & lettered).sum(),
        (_added(second, first, 0.6) & on_second & lettered).sum(),
    )
    clear = inked & lettered & ~on_first & ~on_second
    if added > 20 + 0.002 * clear.sum():  # each page has words that the other lacks
        return InkDifference(math.inf, 1, _ALWAYS_VISIBLE)
    if clear.sum() < _LEAST_INK:
        return None
    first, second = _equally_dark(first, second, ~on_first & ~on_second)
    # Under a stamp, only ink that is gone counts.
    slack = [(on_first & ~on_second).view(np.uint8), (on_second & ~on_first).view(np.uint8)]
    layers: list[Ink] = [first, second, *slack]
    judged = lettered & widened(inked, 9)
    unit = _letter_error(np.minimum(first, second), clear)
    errors = _errors(*layers) * judged / unit
    noise = float(np.quantile(local_max(errors, 5)[clear], 0.9))
    allowed = min(_ALWAYS_VISIBLE, max(_VISIBLE + min(0.4, 18 * pages.grain), _STANDS_OUT * noise))
    return InkDifference(_worst_spot(errors, unit, layers, allowed), noise, allowed)


def _errors(first: Ink, second: Ink, on_first: Ink, on_second: Ink) -> Ink:
    errors: Ink = np.maximum(
        _excess(first, second, on_second) * (1 - on_first),
        _excess(second, first, on_first) * (1 - on_second),
    )
    return errors


def _excess(ink: Ink, other: Ink, slack: Ink | np.float32) -> Ink:
    around = local_max(other, 3)  # an edge may be a tenth of a pixel out
    return blurred(np.maximum(0, ink - 0.9 * other - around * (np.float32(0.1) + slack)), 0.7)


def _letter_error(ink: Ink, clear: Mask) -> float:
    """Measures what another letter would leave: little, where the type is small and blurred."""
    moved = _excess(ink, np.roll(ink, 4, axis=1), np.float32(0))
    return max(0.3, float(np.median(local_max(moved, 2 * _LETTER + 1)[clear])))


def _worst_spot(errors: Ink, unit: float, layers: list[Ink], allowed: float) -> float:
    """Gives each of the worst spots a second look, with its letter moved to where it fits best."""
    worst = 0.0
    for _ in range(_MOST_SPOTS):
        row, column = divmod(int(errors.argmax()), errors.shape[1])
        error = float(errors[row, column])
        if error < allowed:
            break
        left = _error_once_moved(layers, row, column) / unit
        # Moving takes a little off a changed digit's error too.
        worst = max(worst, left if left < 0.65 * error else error)
        if worst >= allowed:
            return float(worst)
        errors[max(0, row - 4) : row + 5, max(0, column - 4) : column + 5] = 0
    return float(max(worst, errors.max()))


def _error_once_moved(layers: list[Ink], row: int, column: int) -> float:
    def patch(layer: Ink, radius: int, down: float = 0, across: float = 0) -> Ink:
        side = 2 * radius + 1
        cut: Ink = cv2.getRectSubPix(layer, (side, side), (column + across, row + down))
        return cut

    first, second, on_first, on_second = layers
    wanted, around = (
        cv2.resize(cut, None, fx=3, fy=3)
        for cut in (patch(first, _LETTER), patch(second, _LETTER + _SLIP))
    )
    across, down = np.divide(cv2.minMaxLoc(cv2.matchTemplate(around, wanted, cv2.TM_SQDIFF))[2], 3)
    fitted = patch(second, _LETTER, down - _SLIP, across - _SLIP)
    stamps = (patch(on_first, _LETTER), patch(on_second, _LETTER))
    return float(_errors(patch(first, _LETTER), fitted, *stamps)[3:-3, 3:-3].max())


def _equally_dark(first: Ink, second: Ink, trusted: Mask) -> tuple[Ink, Ink]:
    """Evens out print that has faded, or was lit otherwise, word by word."""
    shared = first * second * trusted
    here, there = (local_mean(shared * ink, _WORD) + 1e-3 for ink in (first, second))
    gain = np.sqrt((there / here).clip(0.5, 2))
    return first * gain, second / gain


def _lettered(ink: Ink) -> Mask:
    """Finds strokes that run in several directions: not a rule, a fold or the paper's edge."""
    small = cv2.pyrDown(ink)
    across, down = (cv2.Sobel(small, -1, *order, ksize=1) for order in ((1, 0), (0, 1)))
    xx, yy, xy = (local_mean(product, 9) for product in (across**2, down**2, across * down))
    varied = (xx * yy - xy * xy > 0.1 * (xx + yy) ** 2).view(np.uint8)
    return np.asarray(cv2.resize(varied, ink.shape[::-1], interpolation=cv2.INTER_NEAREST), bool)


def _added(ink: Ink, other: Ink, faintest: float) -> Mask:
    added: Mask = (ink > faintest) & (local_max(other, 7) < 0.4 * np.minimum(ink, 1))
    return added


def _stamps(ink: Ink, other: Ink) -> Mask:
    """Finds the areas of large marks that lie clear of the other page's ink."""
    areas = np.zeros(ink.shape, np.uint8)
    for outline in _outlines(widened(_added(ink, other, 0.25), 21)):
        if max(cv2.boundingRect(outline)[2:]) > _SMALLEST_STAMP + 20:
            cv2.fillConvexPoly(areas, cv2.convexHull(outline), (1,))
    return widened(areas.view(bool), 21)


def _stickers(ink: Ink, other: Ink) -> Mask:
    """Finds frames that only this page has, and that hide what the other has there."""
    areas = np.zeros(ink.shape, np.uint8)
    for outline in _outlines(widened(ink - other > 0.25, 7)):
        _, sides, _ = cv2.minAreaRect(outline)
        is_frame = min(sides) > _SMALLEST_STAMP and cv2.contourArea(outline) > 0.75 * np.prod(sides)
        if is_frame and np.prod(sides) < ink.size / 4:
            inside = cv2.fillPoly(np.zeros_like(areas), [outline], (1,))
            beneath = inside.view(bool) & (other > 0.5)
            if (ink[beneath] < 0.25).sum() > beneath.sum() / 2:
                areas |= inside
    return widened(areas.view(bool), 9)


def _outlines(mask: Mask) -> list[Ink]:
    return list(
        cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    )
