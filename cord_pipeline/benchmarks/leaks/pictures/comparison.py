"""Comparing two pages' pictures: first by what is cached of them, then in full."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cord_pipeline.benchmarks.leaks.pictures.alignment import magnification
from cord_pipeline.benchmarks.leaks.pictures.ink import Grey, resizing, shrunk
from cord_pipeline.benchmarks.leaks.pictures.ink_difference import InkDifference, ink_difference
from cord_pipeline.benchmarks.leaks.pictures.landmarks import (
    Landmarks,
    find_landmarks,
    homography,
    moved,
)
from cord_pipeline.benchmarks.leaks.pictures.overlay import is_two_toned, overlay
from cord_pipeline.formats.pages.images import PDF_DPI, is_pdf, load_page

_THUMBNAIL_PIXELS = 200_000
_LEAST_SHOWN = 1 / 3  # of a known page's landmarks; its letterhead alone is no copy of it
_POPPLER_SECONDS = 30


class Picture(NamedTuple):
    landmarks: Landmarks
    shape: tuple[int, ...]  # of the whole page: rows, columns
    is_two_toned: bool
    thumbnail: bytes  # a JPEG


class Page(NamedTuple):
    path: Path
    number: int  # from 0


def picture_of(page: Grey) -> Picture | None:
    """Returns None where the page is blank."""
    if (landmarks := find_landmarks(page)) is None:
        return None
    scale = min((_THUMBNAIL_PIXELS / page.size) ** 0.5, 60_000 / max(page.shape))  # JPEG's limit
    _, thumbnail = cv2.imencode(".jpg", shrunk(page, scale), [cv2.IMWRITE_JPEG_QUALITY, 88])
    return Picture(landmarks, page.shape, is_two_toned(page), thumbnail.tobytes())


def align(sought: Picture, known: Picture) -> NDArray[Any] | None:
    """Returns the matrix from `sought` to `known`, if the first shows enough of the second."""
    if (matrix := homography(sought.landmarks, known.landmarks)) is None:
        return None
    points = moved(known.landmarks.points, np.linalg.inv(matrix))
    shown = ((points >= 0) & (points < sought.shape[::-1])).all(axis=1)
    return matrix if shown.mean() >= _LEAST_SHOWN else None


def compare_thumbnails(
    sought: Picture, known: Picture, matrix: NDArray[Any]
) -> InkDifference | None:
    """Returns None where they cannot tell. What binarising did shows only at full size."""
    if sought.is_two_toned != known.is_two_toned:
        return None
    first, second = _decoded(sought.thumbnail), _decoded(known.thumbnail)
    matrix = resizing(known.shape, second.shape) @ matrix @ resizing(first.shape, sought.shape)
    return _compare(first, second, matrix)


def compare_pages(sought: Page, known: Page, matrix: NDArray[Any]) -> InkDifference | None:
    first, second = (np.asarray(load_page(*page).convert("L")) for page in (sought, known))
    difference = _compare(first, second, matrix)
    if difference is None or difference.is_certain or is_pdf(sought.path) == is_pdf(known.path):
        return difference
    # Renderers shape small letters differently, and pdf2image, which made many training sets,
    # renders with Poppler.
    if is_pdf(sought.path):
        known, first, second, matrix = sought, second, first, np.linalg.inv(matrix)
    again = _render_with_poppler(known, PDF_DPI / magnification(first, matrix))
    if again is not None:
        closer = _compare(first, again, resizing(second.shape, again.shape) @ matrix)
        if closer and closer.noise < difference.noise:
            return closer
    return difference


def _compare(first: Grey, second: Grey, matrix: NDArray[Any]) -> InkDifference | None:
    pages = overlay(first, second, matrix)
    return ink_difference(pages) if pages else None


def _render_with_poppler(page: Page, dpi: float) -> Grey | None:
    if program := shutil.which("pdftoppm"):
        number, resolution = str(page.number + 1), str(round(min(dpi, 2 * PDF_DPI)))
        command = [program, "-r", resolution, "-f", number, "-l", number, page.path.absolute()]
        with suppress(OSError, subprocess.SubprocessError, cv2.error):
            done = subprocess.run(
                list(map(str, command)), capture_output=True, timeout=_POPPLER_SECONDS, check=True
            )
            return _decoded(done.stdout)
    return None


def _decoded(image: bytes) -> Grey:
    return np.asarray(cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_GRAYSCALE))
