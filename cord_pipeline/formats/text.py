"""Text files, in the encodings that people save them in."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from cord_pipeline.formats.limits import MAX_FILE_BYTES
from cord_pipeline.model.errors import FileError, InputError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp949", "cp1252")  # Excel's, in Korea and in the West
_SAMPLE_BYTES = 8 * 1024**2
# Left out of the sample: ASCII reads alike in each, and would outweigh the few words that do not.
_PLAIN_ASCII = re.compile(
    rb"""\A [\1-\177]*+ \Z
    | (?<=[\1-\177]{4}) [\1-\177]+ (?=[\1-\177]{4})
    | (?<=[\1-\177]{2}) \0 | \0 (?=[\1-\177]{2})  # a stray NUL, which is no sign of UTF-16""",
    re.VERBOSE,
)


def encoding_of(content: bytes, named: str | None = None) -> str:
    """Tell the encoding of some bytes. A `named` one serves where they are not Unicode."""
    import chardet

    candidates = _UNICODE if named else _UNICODE + _CODE_PAGES
    sample = _PLAIN_ASCII.sub(b"", content)
    found = chardet.detect(sample, include_encodings=candidates, no_match_encoding=None)
    return found["encoding"] or named or "utf-8"


def read_text(path: Path, encoding: str | None = None) -> str:
    """Read a whole file, with `\\n` line ends."""
    with open_text(path, encoding) as stream:
        return stream.read()


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"'{encoding}' is no text encoding.", "Use a name such as utf-8, cp949 or cp1252."
        ) from None
    try:
        with path.open("rb") as file:
            # A pipe can be read only once, and telling the encoding takes a pass of its own.
            binary = file if file.seekable() else io.BytesIO(file.read(MAX_FILE_BYTES + 1))
            if binary.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
                limit = MAX_FILE_BYTES // 1024**3
                raise FileError(path, f"is over the limit of {limit} GB.", "Split it.")
            binary.seek(0)
            codec = encoding_of(binary.read(_SAMPLE_BYTES), encoding)
            binary.seek(0)
            with io.TextIOWrapper(binary, codec) as stream:
                yield stream
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeError as error:
        raise FileError(
            path,
            f"is not a text file, or not {codec} throughout.",
            "Save it as UTF-8, or name its encoding with --encoding, such as cp949 or cp1252.",
        ) from error


def unreadable(path: Path, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return FileError(path, "does not exist.", "Check the path.")
    return FileError(path, f"cannot be read: {error.strerror or error}.", "Check the path.")
