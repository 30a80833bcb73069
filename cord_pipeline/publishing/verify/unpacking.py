"""Opening a stranger's ZIP, so that it can be verified like a folder."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from cord_pipeline.formats.files import document_files
from cord_pipeline.model.errors import InputError
from cord_pipeline.publishing.contents import MANIFEST
from cord_pipeline.publishing.verify.disagreement import Disagreement

MAX_UNPACKED_BYTES = 2**31
MAX_MEMBERS = 10_000


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """Yield a folder as it is, or the one that a ZIP holds."""
    if not path.is_file():
        yield path
        return
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _extract(path, folder)
        tops = {file.relative_to(folder).parts[0] for file in document_files(folder)}
        if len(tops) == 1 and MANIFEST not in tops:
            folder /= tops.pop()
        try:
            yield folder
        except InputError as error:
            raise InputError(str(error).replace(str(folder), str(path))) from error


def _extract(path: Path, folder: Path) -> None:
    try:
        with ZipFile(path) as packed:
            members = packed.infolist()
            if len(members) > MAX_MEMBERS or sum(m.file_size for m in members) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{path} is over the limit of {MAX_MEMBERS:,} files and "
                    f"{MAX_UNPACKED_BYTES // 2**30} GB unpacked. Unpack it, and give the folder."
                )
            # `extract` keeps every name inside the folder, and makes no links.
            places = [packed.extract(member, folder) for member in members]
    except (BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, OSError) as error:
        raise InputError(
            f"{path} cannot be read as a ZIP ({type(error).__name__}). Give the page's archive, "
            "downloaded whole, or the folder that `cord-pipeline publish` wrote."
        ) from error
    if len(set(places)) < len(places):
        raise Disagreement("The ZIP holds two files of one name, and a reader may see either.")
