"""A picture's landmarks (SIFT features), and the homography that lays one set on another."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cord_pipeline.benchmarks.leaks.pictures.ink import Grey, blurred, ink_of, resizing, shrunk

DIMENSIONS = 64

_MOST_LANDMARKS = 500
_FEWEST_MATCHES = 8
_SURVEY_PIXELS = 600_000  # at which ink is told from paper
_SIFT_PIXELS = 160_000  # SIFT doubles each side again, and is most of the cost
_LARGE = 5  # of SIFT's pixels
_FAINTEST_INK = 0.03
_UNSQUASHED = (1.5, 2.4)  # heights to a width, for a page that a model's loader made square
# Halves a descriptor and keeps its distances. NumPy never changes RandomState's numbers.
_PROJECTION = np.linalg.qr(np.random.RandomState(0).randn(128, DIMENSIONS))[0].astype(np.float32)


class Landmarks(NamedTuple):
    points: NDArray[np.float32]  # x and y, in the page's pixels
    descriptors: NDArray[np.int8]
    is_large: NDArray[np.bool_]  # a copy of low resolution still has it


def find_landmarks(page: Grey) -> Landmarks | None:
    """Finds them in the ink, so that margins and lighting do not matter. None if it is blank."""
    survey = shrunk(page, (_SURVEY_PIXELS / page.size) ** 0.5)
    ink = blurred(ink_of(survey), 0.6)
    marked = ink > _FAINTEST_INK
    if not marked.any():
        return None
    strong = np.quantile(ink[marked], 0.9)
    left, top, width, height = cv2.boundingRect((ink > strong / 3).view(np.uint8))
    left, top = max(0, left - 8), max(0, top - 8)
    inked = cv2.convertScaleAbs(
        ink[top : top + height + 16, left : left + width + 16], alpha=255 / strong
    )
    is_square = abs(page.shape[0] / page.shape[1] - 1) < 0.01
    views = [_sift(inked, stretch) for stretch in (1, *(_UNSQUASHED if is_square else ()))]
    points, descriptors, is_large = map(np.concatenate, zip(*views, strict=True))
    if len(points) < _FEWEST_MATCHES:
        return None
    points = moved(points + np.array([left, top]), resizing(survey.shape, page.shape))
    return Landmarks(points, descriptors, is_large)


def homography(first: Landmarks, second: Landmarks) -> NDArray[Any] | None:
    """Returns the matrix from the first page's pixels to the second's, if the pages align."""
    sought, known = (side.descriptors.astype(np.float32) for side in (first, second))
    distances = (sought**2).sum(1)[:, None] + (known**2).sum(1) - 2 * sought @ known.T
    rows, nearest = np.arange(len(sought)), distances.argmin(1)
    is_mutual = distances.argmin(0)[nearest] == rows
    best = distances[rows, nearest]
    distances[rows, nearest] = np.inf
    kept = is_mutual & (best < 0.8 * distances.min(1))
    if kept.sum() < _FEWEST_MATCHES:
        return None
    start, end = first.points[kept], second.points[nearest[kept]]
    slack = 0.005 * float(np.ptp(second.points, axis=0).max())
    matrix, agree = cv2.findHomography(start, end, cv2.USAC_DEFAULT, slack, maxIters=2000)
    if matrix is None or len(np.unique(end[agree.ravel() > 0], axis=0)) < _FEWEST_MATCHES:
        return None
    # Chance matches give a view that no camera has: mirrored, or from the paper's edge.
    depths = first.points @ matrix[2, :2] + matrix[2, 2]
    return matrix if np.linalg.det(matrix) > 0 and depths.min() > 0.4 * depths.max() else None


def moved(points: NDArray[Any], matrix: NDArray[Any]) -> NDArray[np.float32]:
    result: NDArray[Any] = cv2.perspectiveTransform(points.astype(np.float32)[None], matrix)[0]
    return result


def _sift(inked: Grey, stretch: float) -> Landmarks:
    height, width = inked.shape
    scale = min(3, (_SIFT_PIXELS / (inked.size * stretch)) ** 0.5)
    size = (max(1, round(width * scale)), max(1, round(height * scale * stretch)))
    small = cv2.resize(inked, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    small = blurred(small, 0.8)  # so that a sharp page and a coarse copy have the same landmarks
    sift = cv2.SIFT.create(2 * _MOST_LANDMARKS, 3, 0.03, 10, 1.6, enable_precise_upscale=True)
    keypoints, found = sift.detectAndCompute(small, None)
    if not keypoints:
        return Landmarks(
            np.empty((0, 2), np.float32), np.empty((0, DIMENSIONS), np.int8), np.empty(0, bool)
        )
    merits = [-keypoint.response * keypoint.size for keypoint in keypoints]
    kept = np.argsort(merits, kind="stable")[:_MOST_LANDMARKS]
    keypoints, found = [keypoints[position] for position in kept], found[kept]
    rooted = np.sqrt(found / (found.sum(1, keepdims=True) + 1))
    descriptors = (rooted @ _PROJECTION * 350).round().clip(-127, 127).astype(np.int8)
    points = np.array([keypoint.pt for keypoint in keypoints])
    is_large = np.array([keypoint.size > _LARGE for keypoint in keypoints])
    return Landmarks(moved(points, resizing(small.shape, inked.shape)), descriptors, is_large)
