"""Moving one picture of a page onto another, to a fraction of a pixel."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cord_pipeline.benchmarks.leaks.pictures.ink import (
    Grey,
    Mask,
    blurred,
    ink_of,
    local_mean,
    resizing,
    shrunk,
    square,
    widened,
)
from cord_pipeline.benchmarks.leaks.pictures.landmarks import moved

_MOST_PIXELS = 1_200_000  # an A4 page at 110 dpi
_SMALLEST_SIDE = 24
_FLAT = 6  # grey levels
_MARGIN = 25  # pixels around the ink
_CELL = 16  # pixels between the knots of the field that follows bent paper
_EXACT = 0.95  # a correlation that bending would not better
_RESIZINGS = (cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_NEAREST, cv2.INTER_NEAREST_EXACT)


class Aligned(NamedTuple):
    source: Grey
    target: Grey
    inside: Mask  # the source reaches this pixel


def aligned(source: Grey, target: Grey, matrix: NDArray[Any]) -> Aligned | None:
    """Moves `source`, the finer picture, by about `matrix`. Returns None if they hardly overlap."""
    scale = (_MOST_PIXELS / target.size) ** 0.5
    small, resized = shrunk(target, scale), _resized(source, target, matrix)
    reduced = shrunk(source, magnification(source, matrix) * min(1, scale) * 1.02)
    matrix = resizing(target.shape, small.shape) @ matrix @ resizing(reduced.shape, source.shape)
    size, whole = small.shape[::-1], np.ones_like(reduced)
    inside = cv2.warpPerspective(whole, matrix, size, flags=cv2.INTER_NEAREST)
    # Margins would cost as much time as print does.
    marked = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, square(3)) > _FLAT
    left, top, width, height = cv2.boundingRect(inside & widened(marked, 2 * _MARGIN + 1))
    if min(width, height) < _SMALLEST_SIDE:
        return None
    window = np.s_[top : top + height, left : left + width]
    target = small[window]
    ways = [] if resized is None else [shrunk(resized, scale)[window]]
    if not ways or _likeness(ways[0], target) < _EXACT:
        shift = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])
        ways.append(_warped(reduced, target, shift @ matrix))
    return Aligned(_nearest(ways, target), target, inside[window] > 0)


def magnification(picture: Grey, matrix: NDArray[Any]) -> float:
    """Returns how much the matrix enlarges the middle of the picture."""
    centre = np.array(picture.shape[::-1]) / 2
    corners = moved(centre + np.array([[0, 0], [10, 0], [10, 10], [0, 10]]), matrix)
    return float(cv2.contourArea(corners) ** 0.5 / 10)


def _resized(source: Grey, target: Grey, matrix: NDArray[Any]) -> Grey | None:
    """Repeats a plain resizing exactly, with its jagged edges, if that may be all that was done."""
    middle = np.array([source.shape[::-1]]) * 0.4
    if (
        np.abs(moved(middle, matrix) - moved(middle, resizing(source.shape, target.shape))).max()
        > 5
    ):
        return None
    if source.shape == target.shape:
        return source
    size = target.shape[::-1]
    by_pillow = np.asarray(Image.fromarray(source).resize(size, Image.Resampling.LANCZOS))
    by_opencv = (cv2.resize(source, size, interpolation=way) for way in _RESIZINGS)
    return _nearest([by_pillow, *by_opencv], target)


def _nearest(ways: list[Grey], target: Grey) -> Grey:
    return max(ways, key=lambda way: _likeness(way, target)) if len(ways) > 1 else ways[0]


def _likeness(first: Grey, second: Grey) -> float:
    """Correlates their fine detail."""
    here, there = (cv2.Laplacian(grey, cv2.CV_32F, ksize=3).ravel() for grey in (first, second))
    return float(here @ there / (np.linalg.norm(here) * np.linalg.norm(there) + 1))


def _warped(source: Grey, target: Grey, matrix: NDArray[Any]) -> Grey:
    """Moves the source onto the target by the matrix, and then by how the paper was bent."""
    size, edge = target.shape[::-1], cv2.BORDER_REPLICATE
    rough: Grey = cv2.warpPerspective(source, matrix, size, borderMode=edge)
    start, end = _tracked(target, rough)
    if len(start) < 12:
        return rough
    better, _ = cv2.findHomography(start, end, cv2.RANSAC, 1.5)
    better = np.eye(3) if better is None else better
    bends = end - moved(start, better)
    knots = np.zeros((size[1] // _CELL + 1, size[0] // _CELL + 1, 3), np.float32)
    cells = (start * knots.shape[1::-1] / size).astype(int)
    np.add.at(knots, (cells[:, 1], cells[:, 0]), np.column_stack([bends, np.ones(len(bends))]))
    knots = blurred(knots, 1.5)
    places = cv2.resize(
        knots[..., :2] / (knots[..., 2:] + 0.01), size, interpolation=cv2.INTER_LINEAR
    )
    places[..., 0] += np.arange(size[0], dtype=np.float32)
    places[..., 1] += np.arange(size[1], dtype=np.float32)[:, None]
    places = cv2.perspectiveTransform(places, np.linalg.inv(matrix) @ better)
    exact: Grey = cv2.remap(
        source, places[..., 0], places[..., 1], cv2.INTER_CUBIC, borderMode=edge
    )
    return exact


def _tracked(first: Grey, second: Grey) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns corners of the ink, and where each is in the second picture."""
    inks = [blurred(ink_of(grey), 1) for grey in (first, second)]
    # Tracking needs equal brightness, so faint and dark print are levelled.
    levelled = [ink / (np.sqrt(np.abs(local_mean(ink * ink, 31))) + 0.02) for ink in inks]
    here, there = (cv2.convertScaleAbs(ink, alpha=70) for ink in levelled)
    corners = cv2.goodFeaturesToTrack(cv2.pyrDown(np.minimum(here, there)), 400, 0.05, 6)
    if corners is None:
        return np.empty((0, 2)), np.empty((0, 2))
    start = 2 * corners.reshape(-1, 2)
    end, found, errors = cv2.calcOpticalFlowPyrLK(
        here, there, start, start.copy(), winSize=(21, 21), maxLevel=1
    )
    end, errors = end.reshape(-1, 2), errors.ravel()
    kept = (found.ravel() > 0) & (np.abs(end - start).max(1) < 8)
    if kept.any():
        kept &= errors <= 2 * np.median(errors[kept]) + 1
    return start[kept], end[kept]
