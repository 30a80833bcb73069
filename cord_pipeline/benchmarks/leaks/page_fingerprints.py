"""What is kept of each page of a file: a digest of its text, and its picture's landmarks."""

import hashlib
import io
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from cord_pipeline.benchmarks.leaks.pictures.comparison import Picture, picture_of
from cord_pipeline.benchmarks.leaks.pictures.landmarks import Landmarks
from cord_pipeline.files import write_atomically
from cord_pipeline.formats.pages.images import is_pdf, load_pages, page_count
from cord_pipeline.formats.pages.pdftohtml import is_xml
from cord_pipeline.formats.pages.text_layer import NoTextLayer, read_text_pages
from cord_pipeline.formats.text import read_text
from cord_pipeline.model.errors import InputError
from cord_pipeline.scoring.protocols.containment import digits_of

_FORMAT = "page-fingerprints-1"  # a new way to make them needs a new folder
_NUMBER = re.compile(r"\d+(?:[.,/]\d+)*")
_FEWEST_LETTERS = 10


class PageFingerprint(NamedTuple):
    text: str  # the digest; empty where the text is too little to tell documents apart
    letters: int
    numbers: str  # in the file's order, with spaces between them
    picture: Picture | None  # None where the page is blank or only text

    @property
    def is_blank(self) -> bool:
        return not self.text and self.picture is None

    @property
    def digits(self) -> str:
        return digits_of(self.numbers)

    def reads_like(self, other: "PageFingerprint") -> bool:
        """The same characters, in the same numbers. An exporter may break a number in pieces."""
        if not self.text or self.text != other.text:
            return False
        here, there = Counter(self.numbers.split()), Counter(other.numbers.split())
        whole, pieces = sorted((here - there, there - here), key=Counter.total)
        streams = (self.digits, other.digits)
        return not pieces or (
            whole.total() < pieces.total()
            and all(digits_of(number) in stream for number in whole for stream in streams)
        )

    def contradicts(self, other: "PageFingerprint") -> bool:
        """Each has a number that the other lacks. A stamp only adds some."""
        here, there = Counter(self.numbers.split()), Counter(other.numbers.split())
        return bool(here - there and there - here)


def page_fingerprints(path: Path, content_hash: str, cache: Path | None) -> list[PageFingerprint]:
    """Raises `InputError` where the file is no image, PDF, `pdftohtml` export or text."""
    if cache is None:
        return _read_pages(path)
    kept = cache / _FORMAT / content_hash[:2] / f"{content_hash}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return _unpack(kept.read_bytes())
    pages = _read_pages(path)
    with suppress(OSError):  # a read-only home is only slower
        write_atomically(kept, _pack(pages))
    return pages


def has_pictures(path: Path) -> bool:
    """Tells an image or a PDF by its content, whatever its name."""
    with path.open("rb") as file:
        if file.read(5) == b"%PDF-":
            return True
    with suppress(InputError):
        return not is_pdf(path) and page_count(path) > 0
    return False


def _read_pages(path: Path) -> list[PageFingerprint]:
    if path.suffix.lower() == ".txt" and not has_pictures(path):
        return [_fingerprint(text, None) for text in read_text(path).split("\f")]
    only_text, texts = is_xml(path), []
    if only_text or is_pdf(path):
        with suppress(NoTextLayer):
            texts = [" ".join(word.text for word in page.words) for page in read_text_pages(path)]
    images = () if only_text else load_pages(path)
    return [_fingerprint(text or "", image) for text, image in zip_longest(texts, images)]


def _fingerprint(text: str, image: Image.Image | None) -> PageFingerprint:
    """Exporters differ in order and spacing, so the digest is of the sorted characters."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    letters, numbers = sum(map(str.isalpha, plain)), _NUMBER.findall(plain)
    digest = ""
    if numbers and letters >= _FEWEST_LETTERS:
        digest = hashlib.sha256("".join(sorted(filter(str.isalnum, plain))).encode()).hexdigest()
    picture = picture_of(np.asarray(image.convert("L"))) if image else None
    return PageFingerprint(digest, letters, " ".join(numbers), picture)


def _pack(pages: Sequence[PageFingerprint]) -> bytes:
    arrays: dict[str, Any] = {}
    facts = []
    for number, (text, letters, numbers, picture) in enumerate(pages):
        facts.append([text, letters, numbers, picture and [picture.shape, picture.is_two_toned]])
        if picture:
            arrays |= {
                f"{name}{number}": part for name, part in picture.landmarks._asdict().items()
            }
            arrays[f"thumbnail{number}"] = np.frombuffer(picture.thumbnail, np.uint8)
    packed = io.BytesIO()
    np.savez(packed, facts=json.dumps(facts).encode(), **arrays)
    return packed.getvalue()


def _unpack(content: bytes) -> list[PageFingerprint]:
    pages = []
    with np.load(io.BytesIO(content)) as arrays:
        for number, (text, letters, numbers, look) in enumerate(json.loads(arrays["facts"].item())):
            picture = None
            if look:
                landmarks = Landmarks._make(arrays[f"{name}{number}"] for name in Landmarks._fields)
                thumbnail = arrays[f"thumbnail{number}"].tobytes()
                picture = Picture(landmarks, tuple(look[0]), look[1], thumbnail)
            pages.append(PageFingerprint(text, letters, numbers, picture))
    return pages
