"""Text files, in the encodings that people save them in."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from cord_pipeline.formats.limits import MAX_FILE_BYTES
from cord_pipeline.model.errors import InputError

_CHUNK = 1024**2
_MARKS = (  # UTF-32's little-endian mark starts with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_WESTERN_LETTERS = "àáâãäåæçèéêëìíîïñòóôõöøùúûüÿœß"
_WESTERN_RUN = re.compile(
    f"[{_WESTERN_LETTERS}]{{1,3}}|[{_WESTERN_LETTERS.upper()}ß]{{1,3}}|[À-Ü][{_WESTERN_LETTERS}]"
)
_WESTERN_SIGNS = re.compile("[€£¥¢§©®™°ºª±×÷µ²³¼½¾·•…–—‘’‚“”„«»´¡¿\xa0\xad]+")


def read_text(path: Path, encoding: str | None = None) -> str:
    """The whole file, with `\\n` line ends. `encoding` serves where it is not Unicode."""
    with open_text(path, encoding) as stream:
        return stream.read()


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    try:
        with path.open("rb") as file:
            # A pipe can be read only once, and telling the encoding takes a pass of its own.
            binary = file if file.seekable() else io.BytesIO(file.read(MAX_FILE_BYTES + 1))
            if binary.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
                raise InputError(
                    f"{path} is over the limit of {MAX_FILE_BYTES // 1024**3} GB. Split it."
                )
            codec = _tell_encoding(binary, path, encoding)
            binary.seek(0)
            with io.TextIOWrapper(binary, codec) as stream:
                yield stream
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeError as error:
        raise InputError(
            f"{path} is not valid {codec} text throughout. Save it again as UTF-8."
        ) from error


def unreadable(path: Path, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path} does not exist. Check the path.")
    return InputError(f"{path} cannot be read: {error.strerror or error}. Check the path.")


def _tell_encoding(binary: BinaryIO, path: Path, given: str | None) -> str:
    if given is not None:
        try:
            "".encode(given)
        except (LookupError, ValueError):
            raise InputError(
                f"'{given}' is no text encoding. Use a name such as utf-8, cp949 or cp1252."
            ) from None
    binary.seek(0)
    head = binary.read(4096)
    for mark, codec in _MARKS:
        if head.startswith(mark):
            return codec
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    if _decodes(binary, "utf-8"):
        return "utf-8"
    if given is not None:
        return given
    if b"\0" in head:
        raise InputError(f"{path} is not a text file. Check the path, or unpack the file.")
    return _tell_code_page(binary, path)


def _tell_code_page(binary: BinaryIO, path: Path) -> str:
    """Most bytes decode under both code pages, so the result must also look like a language."""
    binary.seek(0)
    sample = bytearray()
    for line in binary:
        if not line.isascii():
            sample += line
            if len(sample) > _CHUNK:
                break
    fitting = [
        codec
        for codec, fits in (("cp949", _looks_korean), ("cp1252", _looks_western))
        if _decodes(binary, codec) and fits(sample[: 2 * _CHUNK].decode(codec, "ignore"))
    ]
    if len(fitting) != 1:
        raise InputError(
            f"{path} is not UTF-8, and its encoding cannot be told. Name it with --encoding, such "
            "as cp949 (Korean) or cp1252 (Windows-1252, Western), or save the file as UTF-8."
        )
    return fitting[0]


def _decodes(binary: BinaryIO, codec: str) -> bool:
    binary.seek(0)
    decoder = codecs.getincrementaldecoder(codec)()
    try:
        while chunk := binary.read(_CHUNK):
            decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return True


def _looks_korean(text: str) -> bool:
    """Nearly all of it is everyday Hangul or signs, which misread Western text is not."""
    pairs = [character.encode("cp949") for character in "".join(_NOT_ASCII.findall(text))]
    everyday = sum(pair[0] in range(0xA1, 0xC9) and pair[1] >= 0xA1 for pair in pairs)
    return everyday >= 0.85 * len(pairs)


def _looks_western(text: str) -> bool:
    """Accents come a few at a time, where another script or misread UTF-8 gives long runs."""
    runs = _NOT_ASCII.findall(text)
    return sum(map(_is_western, runs)) >= 0.9 * len(runs)


def _is_western(run: str) -> bool:
    if len(run) > 5 or (len(run) > 1 and run[0] in "ÂÃ¿¡") or run.startswith("â€"):
        return False
    quoted = run.strip("‘’‚“”„«»…\xa0")
    return bool(_WESTERN_RUN.fullmatch(quoted) or _WESTERN_SIGNS.fullmatch(run))
