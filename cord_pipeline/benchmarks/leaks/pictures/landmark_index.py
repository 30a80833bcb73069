"""Finding the pages that share landmarks with a page, in a time that their number barely changes.

Each table sorts all descriptors by a hash that near ones share, and a look-up reads a fixed
number of neighbours from each (an LSH forest).
"""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cord_pipeline.benchmarks.leaks.pictures.landmarks import DIMENSIONS, Landmarks

_TABLES = 6
_NEIGHBOURS = np.arange(-6, 6)
_RIVALS = 5  # a landmark that this many pages have as well belongs to their template
_PLANES = np.random.RandomState(1).randn(DIMENSIONS, _TABLES * 32).astype(np.float32)


class LandmarkIndex:
    def __init__(self, pages: Sequence[Landmarks]) -> None:
        """Takes at least one page."""
        self._descriptors = np.concatenate([page.descriptors for page in pages])
        sizes = [len(page.points) for page in pages]
        self._pages = np.repeat(np.arange(len(pages), dtype=np.int32), sizes)
        self._centre = self._descriptors.mean(0, dtype=np.float32)
        self._hashes = np.concatenate([self._hashed(page) for page in pages], axis=1)
        self._orders = [np.argsort(table, kind="stable").astype(np.int32) for table in self._hashes]
        self._hashes.sort(axis=1)

    def nearest(self, sought: Landmarks, count: int, skip: int = -1) -> list[int]:
        """Returns the positions of up to `count` + 1 pages other than `skip`, the likeliest first.

        A landmark votes for a page by how much nearer it is there than on other pages. So among
        the pages of one template, the numbers and names decide.
        """
        tables = zip(self._hashes, self._orders, self._hashed(sought), strict=True)
        found = np.hstack(
            [
                order.take(np.searchsorted(table, hashes)[:, None] + _NEIGHBOURS, mode="clip")
                for table, order, hashes in tables
            ]
        )
        found.sort(axis=1)
        gaps = self._descriptors[found].astype(np.float32) - sought.descriptors[:, None]
        distances, pages = np.einsum("ijk,ijk->ij", gaps, gaps), self._pages[found]
        far = distances.max() + 1
        distances[(np.diff(found, axis=1, prepend=-1) == 0) | (pages == skip)] = far
        ranked = np.sort(distances, axis=1)
        rivals = ranked[:, _RIVALS, None]
        margins = np.maximum(0, rivals - distances) / (rivals + 0.02 * far)
        by_large = _most_voted(pages[sought.is_large], margins[sought.is_large] ** 2, count)
        by_all = _most_voted(pages, margins**2, count)
        in_turn = chain.from_iterable(zip_longest(by_all, by_large))
        telling = [page for page in dict.fromkeys(in_turn) if page is not None][:count]
        # Many copies of one picture are each other's rivals, and only a plain count finds them.
        common = _most_voted(pages, (distances == ranked[:, :1]) & (distances < far), 1)
        return list(dict.fromkeys(telling + common))

    def _hashed(self, page: Landmarks) -> NDArray[np.uint32]:
        sides = (page.descriptors - self._centre) @ _PLANES > 0
        return np.packbits(sides, axis=1).view(">u4").T.astype(np.uint32)


def _most_voted(pages: NDArray[Any], votes: NDArray[Any], count: int) -> list[int]:
    voted, positions = np.unique(pages[votes > 0], return_inverse=True)
    totals = np.bincount(positions, votes[votes > 0])
    best: list[int] = voted[np.argsort(-totals, kind="stable")[:count]].tolist()
    return best
