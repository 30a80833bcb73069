"""The XML that Poppler's `pdftohtml -xml` writes, as words with boxes."""

import math
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from cord_pipeline.formats.pages.images import MAX_PAGES, PDF_DPI
from cord_pipeline.formats.pages.text_page import TextPage, fit_to_page
from cord_pipeline.formats.text import encoding_of
from cord_pipeline.model.errors import FileError, InputError
from cord_pipeline.model.predictions import Box, Word

MAX_BYTES = 50_000_000

# The file does not record its zoom, so the default of 1.5 is assumed.
_SCALE = PDF_DPI / (72 * 1.5)
_REMEDY = "Export it again with: pdftohtml -xml FILE.pdf"

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding=["']([\w.-]+)""")
# Poppler passes control characters through and may close styles out of order; neither is XML.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|</?[abi](?:\s[^<>]*)?>")


def is_xml(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1024)
    return start.decode(encoding_of(start, "utf-8"), "ignore").lstrip().startswith("<")


def read_pdftohtml(path: Path) -> list[TextPage]:
    root = _parse(path)
    if root.tag != "pdf2xml":
        raise FileError(
            path.name,
            f"is not the XML of `pdftohtml -xml`: its root is <{root.tag}>, not <pdf2xml>.",
            "Give the PDF itself, or that program's export of it.",
        )
    pages = root.findall("page")
    if len(pages) > MAX_PAGES:
        raise FileError(
            path.name, f"has {len(pages):,} pages; the limit is {MAX_PAGES}.", "Split it."
        )
    return [
        _read_page(page, number, f"{path.name}, page {number + 1}")
        for number, page in enumerate(pages)
    ]


def _parse(path: Path) -> Element:
    if path.stat().st_size > MAX_BYTES:
        raise FileError(path.name, f"is over the limit of {MAX_BYTES // 10**6} MB.", "Split it.")
    try:
        root: Element = ElementTree.fromstring(_NOT_XML.sub("", _decode(path)).lstrip())
    except DefusedXmlException as error:
        raise FileError(
            path.name,
            "declares XML entities, which are refused: they can pull in other files or fill the "
            "memory.",
            _REMEDY,
        ) from error
    except ParseError as error:
        raise FileError(path.name, f"is not well-formed XML: {error}.", _REMEDY) from error
    return root


def _decode(path: Path) -> str:
    content = path.read_bytes()
    declared = _DECLARED_ENCODING.match(content)
    encoding = encoding_of(content, declared[1].decode() if declared else None)
    try:
        # Older Poppler writes a letter beyond U+FFFF as two encoded surrogates.
        text = content.decode(encoding, "surrogatepass")
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    except (LookupError, UnicodeError) as error:
        raise FileError(
            path.name, f"cannot be read as {encoding}.", f"Save it as UTF-8. Or: {_REMEDY}"
        ) from error


def _read_page(page: Element, number: int, where: str) -> TextPage:
    width, height = (_pixels(page, side, where) for side in ("width", "height"))
    if width <= 0 or height <= 0:
        raise InputError(f"{where} has no area. {_REMEDY}")
    words = (
        Word(text, None, fit_to_page(box, width, height), number)
        for line in page.iter("text")
        for text, box in _split_line(line, where)
    )
    return TextPage(width, height, tuple(words))


def _split_line(line: Element, where: str) -> Iterator[tuple[str, Box]]:
    """Only a run of text has a box, so its words share the width by their lengths."""
    left, top, width, height = (
        _pixels(line, name, where) for name in ("left", "top", "width", "height")
    )
    text = unicodedata.normalize("NFC", "".join(line.itertext()))
    for word in re.finditer(r"\S+", text):
        start, end = (left + width * place / len(text) for place in word.span())
        yield word[0], (start, top, end, top + height)


def _pixels(element: Element, name: str, where: str) -> float:
    try:
        length = float(element.get(name, ""))
    except ValueError:
        length = math.nan
    if not math.isfinite(length):
        raise InputError(f"{where}: a <{element.tag}> has no number for '{name}'. {_REMEDY}")
    return length * _SCALE
