"""Whether two pictures show the very same page, down to its digits.

Resizing and re-encoding leave a little error on all the ink. A changed digit leaves a lot in
one place. So the test is the largest local error, against the error that is usual on the page.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

Levels: TypeAlias = NDArray[np.float32]

_LONGEST_SIDE = 1800
_BLUR = 0.8  # pixels; takes the edge off JPEG's noise
_STANDS_OUT = 3.0  # times the usual error; copies reach about 2
_VISIBLE = 0.2  # of the ink's contrast
_JPEG_LEVELS = 8  # grey levels of noise, which faint print has as much as dark
_NOISY = 0.17  # a usual error above this could hide a digit
_QUIET = 0.1
_PATCH, _REACH, _MOST_PATCHES = 5, 2, 1000


class Residue(NamedTuple):
    """The error that resampling does not explain, in units of the ink's contrast."""

    largest: float
    usual: float
    visible: float  # the least that a changed digit would leave

    @property
    def is_even(self) -> bool:
        return self.largest < max(self.visible, _STANDS_OUT * self.usual)

    @property
    def confirms(self) -> bool:
        return self.is_even and self.usual < _NOISY

    @property
    def rules_out(self) -> bool:
        """The pages agree so well elsewhere that no other rendering would explain the spot."""
        return not self.is_even and self.usual < _QUIET


def residue(first: Image.Image, second: Image.Image) -> Residue:
    """Of two grey images, whatever their sizes."""
    source, target = (_blurred(each) for each in _at_one_size(first, second, _LONGEST_SIDE))
    contrast = _contrast(source)
    ink = _ink_contrast(contrast)
    error = target - _fitted(source, target, contrast >= min(ink / 8, contrast.max()))
    local = np.sqrt(ndimage.gaussian_filter(error * error, 1.0, truncate=3))
    # A logo's hard edge rings more than faint print does.
    local /= np.maximum(ink, ndimage.maximum_filter(contrast, 5) / 1.5)
    usual = np.quantile(local[contrast >= min(ink / 2, contrast.max())], 0.9)
    visible = np.clip(_JPEG_LEVELS / ink, _VISIBLE, 3 * _VISIBLE)
    return Residue(float(local.max()), float(usual), float(visible))


def shape_distance(first: Image.Image, second: Image.Image) -> float:
    """How unlike the least alike spot is, from 0 to about 1, if each may shift and change weight.

    Renderers place and shade letters differently. This sees past that, but not one digit.
    """
    source, target = (_blurred(each) for each in _at_one_size(first, second, 1200))
    ink = max(_ink_contrast(_contrast(source)), 2 * _JPEG_LEVELS)
    error = ndimage.gaussian_filter((source - target) ** 2, 1.5)
    rows, columns = np.nonzero((error == ndimage.maximum_filter(error, 5)) & (error > ink**2 / 25))
    worst = np.argsort(-error[rows, columns], kind="stable")[:_MOST_PATCHES]
    wanted = _centred(_patches(target, _PATCH)[rows[worst], columns[worst]])
    around = _patches(source, _PATCH + _REACH + 1)[rows[worst], columns[worst]]
    energy, best = _mean_product(wanted, wanted), np.ones(len(worst))
    offsets = np.linspace(1, 2 * _REACH + 1, 6 * _REACH + 1)
    for down in offsets:
        band = _shifted(around, down).swapaxes(1, 2)
        for across in offsets:
            moved = _centred(_shifted(band, across).swapaxes(1, 2))
            own = _mean_product(moved, moved)
            gain = np.sqrt(energy / (own + 1e-3)).clip(0.5, 2)
            both = energy + gain**2 * own
            unlike = both - 2 * gain * _mean_product(moved, wanted)
            best = np.minimum(best, unlike / (both + 0.3 * ink**2))
    return float(np.sqrt(best.max(initial=0)))


def _at_one_size(first: Image.Image, second: Image.Image, longest: int) -> list[Image.Image]:
    """The larger is shrunk in whichever common way comes nearest to the smaller."""
    small, large = sorted((first, second), key=lambda image: image.width * image.height)
    if large.size != small.size:
        whole = (0, 0, *large.size)
        ways = [
            large.resize(small.size, Image.Resampling.LANCZOS),
            large.resize(small.size, Image.Resampling.NEAREST),
            large.transform(small.size, Image.Transform.EXTENT, whole, Image.Resampling.BILINEAR),
            large.reduce(max(1, round(large.width / small.width))).crop((0, 0, *small.size)),
        ]
        target = np.asarray(small, np.float32)
        large = min(ways, key=lambda way: float(np.square(np.asarray(way) - target).sum()))
    scale = min(1, longest / max(small.size))
    size = (max(1, round(small.width * scale)), max(1, round(small.height * scale)))
    return [each.resize(size, Image.Resampling.LANCZOS) for each in (large, small)]


def _blurred(image: Image.Image) -> Levels:
    levels: Levels = ndimage.gaussian_filter(np.asarray(image, np.float32), _BLUR, truncate=3)
    return levels


def _contrast(levels: Levels) -> Levels:
    mean, square = (ndimage.uniform_filter(each, 7) for each in (levels, levels * levels))
    deviation: Levels = np.sqrt(np.maximum(square - mean * mean, 0))
    return deviation


def _ink_contrast(contrast: Levels) -> float:
    marked = contrast[contrast > 3]
    return float(np.quantile(marked, 0.9)) if marked.size else 3.0


def _fitted(source: Levels, target: Levels, marked: NDArray[np.bool_]) -> Levels:
    """`source` under the one small filter and offset that bring it nearest to `target`.

    That absorbs blur, sharpening, brightness and a shift of a pixel, but nothing local.
    """
    rows, columns = np.nonzero(marked)
    step = max(1, len(rows) // 20_000)
    rows, columns = rows[::step], columns[::step]
    samples = _patches(source, 2)[rows, columns].reshape(-1, 25)
    design = np.column_stack([samples, np.ones(len(rows))])
    damping = np.diag([0.05 * len(rows)] * 25 + [0.0])
    weights = np.linalg.solve(design.T @ design + damping, design.T @ target[rows, columns])
    filtered: Levels = ndimage.correlate(source, weights[:25].reshape(5, 5), mode="nearest")
    return filtered + np.float32(weights[25])


def _patches(levels: Levels, radius: int) -> Levels:
    side = 2 * radius + 1
    return sliding_window_view(np.pad(levels, radius, mode="edge"), (side, side))


def _shifted(patches: Levels, offset: float) -> Levels:
    """A patch's worth of rows, from a fractional row on."""
    row, side = int(offset), 2 * _PATCH + 1
    share = np.float32(offset - row)
    return patches[:, row : row + side] * (1 - share) + patches[:, row + 1 : row + 1 + side] * share


def _centred(patches: Levels) -> Levels:
    centred: Levels = patches - patches.mean(axis=(1, 2), keepdims=True)
    return centred


def _mean_product(first: Levels, second: Levels) -> Levels:
    mean: Levels = np.einsum("nij,nij->n", first, second) / (2 * _PATCH + 1) ** 2
    return mean
