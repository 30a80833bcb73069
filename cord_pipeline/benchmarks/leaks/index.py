"""Finding a file among many: by its bytes, by its pages' text, or by their pictures."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from cord_pipeline.benchmarks.leaks.file_fingerprints import FileFingerprint
from cord_pipeline.benchmarks.leaks.page_fingerprints import PageFingerprint
from cord_pipeline.benchmarks.leaks.pictures.comparison import (
    Page,
    Picture,
    align,
    compare_pages,
    compare_thumbnails,
)
from cord_pipeline.benchmarks.leaks.pictures.ink_difference import InkDifference
from cord_pipeline.benchmarks.leaks.pictures.landmark_index import LandmarkIndex

How = Literal["bytes", "text", "pixels", "likeness"]

_UNKNOWN_ERROR = 0.5  # ranks after a likely copy, and before an unlikely one
_STAMP_LETTERS = 200  # less text than this may be a scanner's stamp on any picture


class Effort(NamedTuple):
    """A copy is nearer than its template's other documents, so the search can stop early."""

    nominees: int  # pages that the landmarks put forward
    misses: int  # comparisons in full that may fail


class Match(NamedTuple):
    hash: str  # of the indexed file
    how: How
    page: int | None = None  # of the file that was sought, from 1; None where it has just one
    indexed_page: int | None = None


class _Place(NamedTuple):
    file: FileFingerprint
    number: int

    @property
    def fingerprint(self) -> PageFingerprint:
        return self.file.pages[self.number]

    @property
    def page(self) -> Page:
        return Page(self.file.path, self.number)


class Index:
    def __init__(self, files: Sequence[FileFingerprint], effort: Effort) -> None:
        self._effort = effort
        self._files = {file.hash: file for file in files}
        self._by_text: dict[str, list[_Place]] = defaultdict(list)
        self._pictures: list[tuple[_Place, Picture]] = []
        self._positions: dict[tuple[str, int], int] = {}
        for file in self._files.values():
            for number, page in enumerate(file.pages):
                if page.text:
                    self._by_text[page.text].append(_Place(file, number))
                if page.picture:
                    self._positions[file.hash, number] = len(self._pictures)
                    self._pictures.append((_Place(file, number), page.picture))
        landmarks = [picture.landmarks for _, picture in self._pictures]
        self._by_landmarks = LandmarkIndex(landmarks) if landmarks else None

    def can_compare(self, sought: FileFingerprint) -> bool:
        """Text is compared only with text, and pictures with pictures."""
        return any(
            (page.text and self._by_text) or (page.picture and self._pictures)
            for page in sought.pages
        )

    def matches(self, sought: FileFingerprint) -> Iterator[Match]:
        """Yields at most one for each indexed file, those that cost the least to find first."""
        found = {sought.hash}
        if sought.hash in self._files:
            yield Match(sought.hash, "bytes")
        is_longer = sum(not page.is_blank for page in sought.pages) > 1

        def is_open(place: _Place) -> bool:
            return place.file.hash not in found and (not is_longer or _is_telling(place))

        for number, page in enumerate(sought.pages):
            for place in filter(is_open, self._by_text.get(page.text, ())):
                if _text_decides(page, place.fingerprint):
                    found.add(place.file.hash)
                    yield _match(_Place(sought, number), place, "text")
        for number in range(len(sought.pages)):
            for match in self._by_picture(_Place(sought, number), is_open):
                found.add(match.hash)
                yield match

    def _by_picture(self, sought: _Place, is_open: Callable[[_Place], bool]) -> Iterator[Match]:
        misses, has_match = 0, False
        doubtful: list[tuple[InkDifference, _Place]] = []
        noises: list[float] = []
        for _, place, matrix in sorted(self._nominees(sought, is_open, noises), key=itemgetter(0)):
            if not is_open(place):  # another of its pages has matched since
                continue
            difference = compare_pages(sought.page, place.page, matrix)
            noises += [difference.noise] if difference else []
            if difference and difference.is_same and not _text_rules_out(sought, place, difference):
                if difference.is_certain:
                    has_match = True
                    yield _match(sought, place, "pixels")
                    continue
                doubtful.append((difference, place))
            if (misses := misses + 1) == self._effort.misses:
                break
        doubtful = [pair for pair in doubtful if not pair[0].is_a_misfit(min(noises))]
        # Under noise the template's other documents can pass too; the nearest is enough.
        if doubtful and not has_match:
            yield _match(sought, min(doubtful, key=itemgetter(0))[1], "likeness")

    def _nominees(
        self, sought: _Place, is_open: Callable[[_Place], bool], noises: list[float]
    ) -> Iterator[tuple[float, _Place, NDArray[Any]]]:
        """Yields the pages that align and whose thumbnails may agree, each with their error.

        `noises` gets the noise of every comparison, also with the pages that are ruled out.
        """
        picture = sought.fingerprint.picture
        if picture is None or self._by_landmarks is None:
            return
        itself = self._positions.get((sought.file.hash, sought.number), -1)
        for nominee in self._by_landmarks.nearest(picture.landmarks, self._effort.nominees, itself):
            place, known = self._pictures[nominee]
            if not is_open(place) or (matrix := align(picture, known)) is None:
                continue
            rough = compare_thumbnails(picture, known, matrix)
            noises += [rough.noise] if rough else []
            if rough is None:
                yield _UNKNOWN_ERROR, place, matrix
            elif not rough.rules_out and not _text_rules_out(sought, place, rough):
                yield rough.worst, place, matrix


def _match(sought: _Place, found: _Place, how: How) -> Match:
    pages = (side.number + 1 if len(side.file.pages) > 1 else None for side in (sought, found))
    return Match(found.file.hash, how, *pages)


def _is_telling(place: _Place) -> bool:
    """The first page, or one that adds a labelled number. The rest may be a template's terms."""
    first = next(page for page in place.file.pages if not page.is_blank)
    if place.fingerprint is first:
        return True
    here, there = place.fingerprint.digits, first.digits
    return any(digits in here and digits not in there for digits in place.file.label_digits)


def _text_decides(first: PageFingerprint, second: PageFingerprint) -> bool:
    has_pictures = first.picture and second.picture
    return first.reads_like(second) and (first.letters >= _STAMP_LETTERS or not has_pictures)


def _text_rules_out(sought: _Place, known: _Place, difference: InkDifference) -> bool:
    """Other numbers mean another document, unless OCR read them from a scan."""
    first, second = sought.fingerprint, known.fingerprint
    if min(first.letters, second.letters) < _STAMP_LETTERS or not first.contradicts(second):
        return False
    thumbnails = {page.picture and page.picture.thumbnail for page in (first, second)}
    return len(thumbnails) > 1 and difference.is_noiseless
