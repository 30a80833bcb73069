"""Laying two pictures of a page on each other, with all that copying does to ink taken out."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cord_pipeline.benchmarks.leaks.pictures.alignment import aligned, magnification
from cord_pipeline.benchmarks.leaks.pictures.ink import (
    Grey,
    Ink,
    Mask,
    blurred,
    ink_of,
    local_max,
    local_mean,
    paper_of,
    square,
    strength,
    widened,
)

_BLUR = 0.7  # pixels; takes the edge off JPEG's noise


class Overlay(NamedTuple):
    first: Ink
    second: Ink
    visible: Mask  # in both pictures
    grain: float  # of the bare paper, as a share of the print's darkness


def overlay(first: Grey, second: Grey, matrix: NDArray[Any]) -> Overlay | None:
    """Works at the coarser picture's resolution. `matrix` takes the first to the second."""
    if magnification(first, matrix) > 1:
        first, second, matrix = second, first, np.linalg.inv(matrix)
    two_toned = [is_two_toned(first), is_two_toned(second)]
    if (pictures := aligned(first, second, matrix)) is None:
        return None
    source, target, inside = pictures
    hidden = widened(~inside | _off_the_paper(source, target), 9)
    hidden[:4] = hidden[-4:] = hidden[:, :4] = hidden[:, -4:] = True
    if hidden.all():
        return None
    grain = max(_grain(grey, ~hidden) for grey in (source, target))
    if two_toned == [True, False]:
        target = _binarised_like(target, source, ~hidden)
    elif two_toned == [False, True]:
        source = _binarised_like(source, target, ~hidden)
    inks = [blurred(ink_of(grey), _BLUR) * ~hidden for grey in (source, target)]
    soft, sharp = sorted(inks, key=_sharpness)
    return Overlay(_filtered_like(sharp, soft), soft, ~hidden, grain)


def _off_the_paper(first: Grey, second: Grey) -> Mask:
    """Finds the table, borders, blots and black shadows of either picture, with their edges."""
    papers = [paper_of(grey).astype(np.float32) for grey in (first, second)]
    here, there = (paper / (float(np.quantile(paper[::8, ::8], 0.95)) + 1) for paper in papers)
    off: Mask = np.minimum(here, there) < np.maximum(0.3, 0.6 * np.maximum(here, there))
    for paper in (here, there):
        off |= paper < 0.75 * local_max(paper, 7)
    return off


def _grain(grey: Grey, visible: Mask) -> float:
    ink = ink_of(cv2.blur(grey, (3, 3))) * visible
    return float(np.median(ink[visible][::17])) / (strength(ink) + 1e-3)


def is_two_toned(grey: Grey) -> bool:
    """Tells a binarised picture by the edges of its letters, which have no greys."""
    sample = np.ascontiguousarray(grey[::4])
    edges = sample[cv2.morphologyEx(sample, cv2.MORPH_GRADIENT, np.ones((1, 3), np.uint8)) > 60]
    return bool(edges.size and np.mean((edges > 50) & (edges < 205)) < 0.05)


def _binarised_like(grey: Grey, two_toned: Grey, visible: Mask) -> Grey:
    """Cuts at one level for the page, or at local ones, whichever the other picture follows.

    A pixel near its level could have gone either way, so it takes the other picture's tone.
    """
    levels, is_white = grey.astype(np.float32), two_toned > 127
    blacks, whites = (
        np.bincount(grey[visible & tone], minlength=256) for tone in (~is_white, is_white)
    )
    overall = np.float32(np.cumsum(blacks - whites).argmax() + 0.5)
    outlines = cv2.morphologyEx(two_toned, cv2.MORPH_GRADIENT, square(3)).astype(np.float32)
    weight = local_mean(outlines, 25)
    local = local_mean(outlines * levels, 25) / (weight + 1e-3)
    judged = visible & (weight > 1)
    strays = ((levels > overall) != is_white) & judged
    above = levels - (overall if strays.sum() < 0.05 * (judged & ~is_white).sum() else local)
    slope = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, square(3)).astype(np.float32)
    doubt = 0.25 * strength(np.maximum(0, paper_of(grey) - levels) * visible) + 0.08 * slope + 6
    return np.where(judged & (np.abs(above) > doubt), (above > 0) * np.uint8(255), two_toned)


def _sharpness(ink: Ink) -> float:
    return cv2.norm(cv2.Laplacian(ink, -1)) / (cv2.norm(ink) + 1e-6)


def _filtered_like(sharp: Ink, soft: Ink) -> Ink:
    """Applies the one small filter that brings `sharp` nearest to `soft`: blur and contrast."""
    # By the ink that both have, or a dark stamp on faint print would be all that is fitted.
    common = np.minimum(sharp, soft)
    shared = widened(common > 0.5 * strength(common), 5)[2:-2, 2:-2]
    places = np.flatnonzero(shared)
    if len(places) < 100:
        return sharp
    rows, columns = np.unravel_index(places[:: len(places) // 5000 + 1], shared.shape)
    patches = sliding_window_view(sharp, (5, 5))[rows, columns].reshape(-1, 25).astype(float)
    wanted = soft[rows + 2, columns + 2]
    trust = np.ones(len(rows))
    for _ in range(2):  # the second fit discounts a stamp, or a changed word
        weighted = patches.T * trust
        products = weighted @ patches
        weights = np.linalg.solve(
            products + 2e-5 * products.trace() * np.eye(25), weighted @ wanted
        )
        errors = np.abs(patches @ weights - wanted)
        trust = 1 / (1 + (errors / (3 * np.median(errors) + 1e-4)) ** 2)
    filtered: Ink = cv2.filter2D(sharp, -1, weights.reshape(5, 5))
    return np.maximum(0, filtered)
