"""The print of a file: for each page, a digest of its text and a thumbnail."""

import hashlib
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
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
from cord_pipeline.model.predictions import Word

THUMBNAIL = 128

_FORMAT = "page-prints-1"  # a new way to make prints needs a new folder
_NUMBER = re.compile(r"\d+(?:[.,/]\d+)*")
_FEWEST_LETTERS = 10
_FAINTEST_MARK = 8  # grey levels; a page with less is blank


class PagePrint(NamedTuple):
    text: str  # the digest; empty where the text is too little to tell documents apart
    letters: int
    digits: str  # in the file's order
    thumbnail: NDArray[np.uint8] | None  # None where the page is blank or only text

    @property
    def is_blank(self) -> bool:
        return not self.text and self.thumbnail is None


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
            texts = ["".join(_spaced(page.words)) for page in read_text_pages(path)]
    images = () if only_text else load_pages(path)
    return [_page_print(text or "", image) for text, image in zip_longest(texts, images)]


def _spaced(words: Sequence[Word]) -> Iterator[str]:
    """Exporters break a word where its font changes; pieces that touch are joined again."""
    for before, word in zip([None, *words], words, strict=False):
        touches = False
        if before and before.box and word.box:
            gap, drop = word.box[0] - before.box[2], word.box[3] - before.box[3]
            touches = max(abs(gap), abs(drop)) < 0.12 * (word.box[3] - word.box[1])
        yield word.text if touches else f" {word.text}"


def _page_print(text: str, image: Image.Image | None) -> PagePrint:
    """Exporters differ in order and spacing, but give the same letters and the same numbers."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    letters, numbers = sorted(filter(str.isalpha, plain)), _NUMBER.findall(plain)
    digest = ""
    if numbers and len(letters) >= _FEWEST_LETTERS:
        digest = hashlib.sha256(" ".join(["".join(letters), *sorted(numbers)]).encode()).hexdigest()
    thumbnail = None
    if image is not None:
        small = image.convert("L").resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BILINEAR)
        thumbnail = np.asarray(small) if np.ptp(np.asarray(small)) >= _FAINTEST_MARK else None
    return PagePrint(digest, len(letters), "".join(filter(str.isdigit, plain)), thumbnail)


def _pack(prints: Sequence[PagePrint]) -> bytes:
    blank = np.zeros((THUMBNAIL, THUMBNAIL), np.uint8)
    packed = io.BytesIO()
    np.savez(
        packed,
        text=[each.text for each in prints],
        letters=[each.letters for each in prints],
        digits=[each.digits for each in prints],
        thumbnail=[blank if each.thumbnail is None else each.thumbnail for each in prints],
    )
    return packed.getvalue()


def _unpack(content: bytes) -> list[PagePrint]:
    with np.load(io.BytesIO(content)) as packed:
        return [
            PagePrint(str(text), int(letters), str(digits), thumbnail if thumbnail.any() else None)
            for text, letters, digits, thumbnail in zip(
                *(packed[name] for name in PagePrint._fields), strict=True
            )
        ]
