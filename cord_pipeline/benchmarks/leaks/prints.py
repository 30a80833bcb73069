"""The print of a file: for each page, a digest of its text and a thumbnail."""

import hashlib
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cord_pipeline.files import write_atomically
from cord_pipeline.formats.pages import is_pdf, load_pages
from cord_pipeline.formats.pdftohtml import is_xml
from cord_pipeline.formats.text import read_text
from cord_pipeline.formats.text_layer import NoTextLayer, read_text_pages
from cord_pipeline.scoring.containment import digits_of

THUMBNAIL = 128

_FORMAT = "page-prints-1"  # a new way to make prints needs a new folder
_NUMBER = re.compile(r"\d+(?:[.,/]\d+)*")
_FEWEST_LETTERS = 10
_FAINTEST_MARK = 8  # grey levels; a page with less is blank


class PagePrint(NamedTuple):
    text: str  # the digest; empty where the text is too little to tell documents apart
    letters: int
    numbers: str  # in the file's order, with spaces between them
    pixels: int  # of the whole page
    thumbnail: NDArray[np.uint8] | None  # None where the page is blank or only text

    @property
    def is_blank(self) -> bool:
        return not self.text and self.thumbnail is None

    @property
    def digits(self) -> str:
        return digits_of(self.numbers)

    def reads_like(self, other: "PagePrint") -> bool:
        """The same characters, in the same numbers. An exporter may break a number in pieces."""
        if not self.text or self.text != other.text:
            return False
        own, others = Counter(self.numbers.split()), Counter(other.numbers.split())
        whole, pieces = sorted((own - others, others - own), key=Counter.total)
        streams = (self.digits, other.digits)
        return not pieces or (
            whole.total() < pieces.total()
            and all(digits_of(number) in stream for number in whole for stream in streams)
        )


def read_prints(path: Path, content_hash: str, cache: Path | None) -> list[PagePrint]:
    """Raises `InputError` where the file is no image, PDF, `pdftohtml` export or text."""
    if cache is None:
        return _make_prints(path)
    kept = cache / _FORMAT / content_hash[:2] / f"{content_hash}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return _unpack(kept.read_bytes())
    prints = _make_prints(path)
    with suppress(OSError):  # a read-only home is only slower
        write_atomically(kept, _pack(prints))
    return prints


def _make_prints(path: Path) -> list[PagePrint]:
    if path.suffix.lower() == ".txt":
        return [_page_print(text, None) for text in read_text(path).split("\f")]
    only_text, texts = is_xml(path), []
    if only_text or is_pdf(path):
        with suppress(NoTextLayer):
            texts = [" ".join(word.text for word in page.words) for page in read_text_pages(path)]
    images = () if only_text else load_pages(path)
    return [_page_print(text or "", image) for text, image in zip_longest(texts, images)]


def _page_print(text: str, image: Image.Image | None) -> PagePrint:
    """Exporters differ in order and spacing, so the digest is of the sorted characters."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    letters, numbers = sum(map(str.isalpha, plain)), _NUMBER.findall(plain)
    digest = ""
    if numbers and letters >= _FEWEST_LETTERS:
        digest = hashlib.sha256("".join(sorted(filter(str.isalnum, plain))).encode()).hexdigest()
    thumbnail, pixels = None, image.width * image.height if image else 0
    if image is not None:
        small = image.convert("L").resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BILINEAR)
        thumbnail = np.asarray(small) if np.ptp(np.asarray(small)) >= _FAINTEST_MARK else None
    return PagePrint(digest, letters, " ".join(numbers), pixels, thumbnail)


def _pack(prints: Sequence[PagePrint]) -> bytes:
    blank = np.zeros((THUMBNAIL, THUMBNAIL), np.uint8)
    packed = io.BytesIO()
    np.savez(
        packed,
        text=[each.text for each in prints],
        letters=[each.letters for each in prints],
        numbers=[each.numbers for each in prints],
        pixels=[each.pixels for each in prints],
        thumbnail=[blank if each.thumbnail is None else each.thumbnail for each in prints],
    )
    return packed.getvalue()


def _unpack(content: bytes) -> list[PagePrint]:
    with np.load(io.BytesIO(content)) as packed:
        *columns, thumbnails = (packed[name] for name in PagePrint._fields)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [
        PagePrint._make([*row, thumbnail if thumbnail.any() else None])
        for row, thumbnail in zip(rows, thumbnails, strict=True)
    ]
