"""Finding a file among many: by its bytes, by its pages' text, or by their pictures."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from cord_pipeline.benchmarks.leaks.confirm import Page, confirm
from cord_pipeline.benchmarks.leaks.prints import THUMBNAIL, PagePrint

How = Literal["bytes", "text", "pixels", "likeness"]

_SKETCH = 16  # pixels a side, of the image hash
_SIMILAR_SKETCH, _SIMILAR_THUMBNAIL = 0.85, 0.8  # correlations
_MOST_MISSES = 3  # a copy is nearer than its template's other documents, so stop early
_AT_ONCE = 32  # thumbnails, which stay in the processor's cache
_UNSEEN = 3  # grey levels between two thumbnails of one picture
_STAMP_LETTERS = 200  # less text than this may be a scanner's stamp on any picture


@dataclass(frozen=True)
class Entry:
    """A file with its prints. It has none if it could not be read."""

    hash: str
    path: Path
    pages: Sequence[PagePrint]
    label_digits: frozenset[str] = frozenset()  # of each of its label values


class Match(NamedTuple):
    hash: str  # of the indexed file
    how: How
    page: int | None = None  # of the file that was sought, from 1; None where it has just one
    indexed_page: int | None = None


class _Place(NamedTuple):
    entry: Entry
    number: int

    @property
    def print(self) -> PagePrint:
        return self.entry.pages[self.number]


class Index:
    def __init__(self, entries: Sequence[Entry], most_misses: int = _MOST_MISSES) -> None:
        self._most_misses = most_misses
        self._entries = {entry.hash: entry for entry in entries}
        self._by_text: dict[str, list[_Place]] = defaultdict(list)
        self._pictures: list[tuple[_Place, NDArray[np.uint8]]] = []
        for entry in self._entries.values():
            for number, page in enumerate(entry.pages):
                if page.text:
                    self._by_text[page.text].append(_Place(entry, number))
                if page.thumbnail is not None:
                    self._pictures.append((_Place(entry, number), page.thumbnail))
        sketches = [_sketch(thumbnail) for _, thumbnail in self._pictures]
        self._sketches = np.array(sketches, np.float32).reshape(-1, _SKETCH**2)
        levels = [thumbnail for _, thumbnail in self._pictures]
        self._levels = np.array(levels, np.uint8).reshape(-1, THUMBNAIL**2)
        self._means = np.array([each.mean() for each in levels], np.float32)
        self._spreads = np.array([THUMBNAIL * each.std() for each in levels], np.float32)

    def can_compare(self, sought: Entry) -> bool:
        """Text is compared only with text, and pictures with pictures."""
        return any(
            (page.text and self._by_text) or (page.thumbnail is not None and self._pictures)
            for page in sought.pages
        )

    def matches(self, sought: Entry) -> Iterator[Match]:
        """At most one for each indexed file. Those that cost the least to find come first."""
        found = {sought.hash}
        if sought.hash in self._entries:
            yield Match(sought.hash, "bytes")
        is_longer = sum(not page.is_blank for page in sought.pages) > 1

        def is_open(place: _Place) -> bool:
            return place.entry.hash not in found and (not is_longer or _is_telling(place))

        for number, page in enumerate(sought.pages):
            for place in filter(is_open, self._by_text.get(page.text, ())):
                if _text_decides(page, place.print):
                    found.add(place.entry.hash)
                    yield _match(_Place(sought, number), place, "text")
        for number in range(len(sought.pages)):
            for match in self._by_picture(_Place(sought, number), is_open):
                found.add(match.hash)
                yield match

    def _by_picture(self, sought: _Place, is_open: Callable[[_Place], bool]) -> Iterator[Match]:
        misses = 0
        for place, turns, differs in self._nominees(sought.print, is_open):
            # Coarse resizing can leave such a spot too, so a resized page gets one closer look.
            resized = sought.print.pixels != place.print.pixels
            if not is_open(place) or (differs and (misses or not resized)):
                continue
            turned = Page(sought.entry.path, sought.number, turns)
            if how := confirm(turned, Page(place.entry.path, place.number)):
                yield _match(sought, place, how)
            # Under noise the template's other documents would pass too; the nearest is enough.
            misses += {"pixels": 0, None: 1, "likeness": self._most_misses}[how]
            if misses >= self._most_misses:
                return

    def _nominees(
        self, page: PagePrint, is_open: Callable[[_Place], bool]
    ) -> Iterator[tuple[_Place, int, bool]]:
        """The pages that look like this one in some quarter turn, the nearest first.

        Each comes with that turn, and with whether even its thumbnail differs in one spot.
        """
        if page.thumbnail is None:
            return
        turned = [np.rot90(page.thumbnail, turns) for turns in range(4)]
        ranked = sorted(
            (-similarity, index, turns)
            for turns, thumbnail in enumerate(turned)
            for index, similarity in self._similar(thumbnail)
        )
        nominated = 0
        for _, index, turns in ranked:
            place, other = self._pictures[index]
            # One scan can carry two OCR layers; otherwise other text is another document.
            if not is_open(place) or (
                _texts_differ(page, place.print) and _error(turned[turns], other).max() > _UNSEEN
            ):
                continue
            yield place, turns, _plainly_differ(turned[turns], other)
            if (nominated := nominated + 1) == 10 * self._most_misses:
                return

    def _similar(self, thumbnail: NDArray[np.uint8]) -> Iterator[tuple[int, float]]:
        """Indexes with their correlation. A template can have thousands, so it is one product."""
        near = np.flatnonzero(self._sketches @ _sketch(thumbnail) > _SIMILAR_SKETCH)
        unit = _unit(thumbnail)
        for start in range(0, len(near), _AT_ONCE):
            some = near[start : start + _AT_ONCE]
            centred = self._levels[some] - self._means[some, None]
            found = zip(some.tolist(), (centred @ unit / self._spreads[some]).tolist(), strict=True)
            yield from (pair for pair in found if pair[1] > _SIMILAR_THUMBNAIL)


def _match(sought: _Place, found: _Place, how: How) -> Match:
    pages = (each.number + 1 if len(each.entry.pages) > 1 else None for each in (sought, found))
    return Match(found.entry.hash, how, *pages)


def _is_telling(place: _Place) -> bool:
    """The first page, or one that adds a labelled number. The rest may be a template's terms."""
    first = next(page for page in place.entry.pages if not page.is_blank)
    if place.print is first:
        return True
    here, there = place.print.digits, first.digits
    return any(each in here and each not in there for each in place.entry.label_digits)


def _text_decides(first: PagePrint, second: PagePrint) -> bool:
    has_pictures = first.thumbnail is not None and second.thumbnail is not None
    return first.reads_like(second) and (first.letters >= _STAMP_LETTERS or not has_pictures)


def _texts_differ(first: PagePrint, second: PagePrint) -> bool:
    long_enough = min(first.letters, second.letters) >= _STAMP_LETTERS
    return long_enough and bool(first.text) and not first.reads_like(second)


def _plainly_differ(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> bool:
    """One spot differs far more than the rest, even at this size."""
    error = _error(first, second)
    marked = np.abs(second - np.median(second)) >= np.ptp(second) / 16
    # Resizing may shift the picture by part of a pixel, which shows along hard edges.
    edges = 0.25 * ndimage.morphological_gradient(second, 3)
    return bool((error - edges).max() > 12 + 6 * np.quantile(error[marked], 0.75))


def _error(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> NDArray[np.int16]:
    error: NDArray[np.int16] = np.abs(first.astype(np.int16) - second)
    return error


def _sketch(thumbnail: NDArray[np.uint8]) -> NDArray[np.float32]:
    cell = THUMBNAIL // _SKETCH
    return _unit(thumbnail.reshape(_SKETCH, cell, _SKETCH, cell).mean(axis=(1, 3)))


def _unit(levels: NDArray[np.uint8]) -> NDArray[np.float32]:
    flat = levels.astype(np.float32).ravel()
    flat -= flat.mean()
    flat /= np.linalg.norm(flat) or 1
    return flat
