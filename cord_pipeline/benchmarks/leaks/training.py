"""The documents of a training set: loose files, and those in archives and lists."""

import lzma
import os
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from cord_pipeline.benchmarks.leaks.page_fingerprints import has_pictures
from cord_pipeline.benchmarks.leaks.records import (
    Candidate,
    Unread,
    candidates_in_record,
    name_candidate,
    read_records,
)
from cord_pipeline.formats.files import document_files, is_visible
from cord_pipeline.formats.text import read_text
from cord_pipeline.model.errors import InputError
from cord_pipeline.store.blobs import MAX_FILE_BYTES

_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, RuntimeError)
_DEEPEST_ARCHIVE = 3
# What lies beside training data: its card, its licence, scripts and settings.
_NOTES = (".md", ".py", ".sh", ".yaml", ".yml", ".toml", ".cfg", ".ini", ".log", ".cls", "license")


def training_files(path: Path) -> list[Path]:
    """Links to folders are followed, because training sets are often put together from them."""
    if not path.is_dir():
        path.stat()
        return [path]
    files, folders, seen = [], [path], set()
    while folders:
        folder = folders.pop(0)
        if folder.resolve() not in seen:
            seen.add(folder.resolve())
            files += document_files(folder)
            for parent, names, _ in os.walk(folder):
                names[:] = sorted(name for name in names if not name.startswith("."))
                folders += filter(Path.is_symlink, (Path(parent, name) for name in names))
    return files


def training_candidates(files: Sequence[Path]) -> Iterator[Candidate | Unread]:
    """Yields each document once, however many labels name it."""
    seen: set[str] = set()
    loose = {file.name for file in files}
    for file in files:
        for found in _candidates_in(file, loose, depth=0):
            if isinstance(found, Unread) or found.part:
                yield found
            elif (real := os.path.realpath(found.path)) not in seen:
                seen.add(real)
                yield found


def _candidates_in(file: Path, loose: set[str], depth: int) -> Iterator[Candidate | Unread]:
    """Goes by content first, because names lie. `loose` has the names that are checked anyway."""
    try:
        if not file.is_file():
            yield Unread(str(file), "It is a broken link, or no regular file.")
        elif has_pictures(file):
            yield Candidate(file)
        elif _is_archive(file):
            yield Candidate(file, only_bytes=True)
            yield from _in_archive(file, loose, depth + 1)
        else:
            yield from _in_text(file, loose)
    except (InputError, OSError) as error:
        yield Unread(str(file), str(error))


def _in_text(file: Path, loose: set[str]) -> Iterator[Candidate | Unread]:
    if (records := read_records(file)) is None:
        is_note = file.name.lower().endswith(_NOTES) and ";base64," not in read_text(file)
        yield Candidate(file, only_bytes=is_note)
        return
    yield Candidate(file, only_bytes=True)
    for part, record in records:
        yield from candidates_in_record(file, part, record, loose)


def _is_archive(file: Path) -> bool:
    if file.suffix.lower() == ".xlsx":
        return False
    with file.open("rb") as stream:
        start = stream.read(262)
    is_packed = start.startswith(b"PK\3\4") or start[257:] == b"ustar"
    return is_packed or file.name.lower().endswith((*_ARCHIVES, ".tar.bz2", ".tar.xz"))


def _in_archive(archive: Path, loose: set[str], depth: int) -> Iterator[Candidate | Unread]:
    """Reads every member as if it were a loose file, one at a time."""
    if depth > _DEEPEST_ARCHIVE:
        raise InputError("It lies within several archives. Unpack them.")
    try:
        loose = loose | {PurePosixPath(name).name for name in _member_names(archive)}
        for name, content in _members(archive):
            if content is None:
                reason = "It is too large, or a link. Unpack the archive."
                yield Unread(name_candidate(archive, name), reason)
            elif is_visible(PurePosixPath(name).name):
                yield from _in_member(Candidate(archive, name, content), loose, depth)
            else:
                yield Candidate(archive, name, content, only_bytes=True)
    except _DAMAGE as error:
        raise InputError("The archive is damaged or encrypted. Unpack it.") from error


def _in_member(member: Candidate, loose: set[str], depth: int) -> Iterator[Candidate | Unread]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, PurePosixPath(member.part.replace("\\", "/")).name[-60:])
        file.write_bytes(member.content or b"")
        shown = name_candidate(member.path, member.part)
        for found in _candidates_in(file, loose, depth):
            if isinstance(found, Unread):
                yield Unread(*(text.replace(str(file), shown) for text in found))
            elif found.path != file:
                yield found
            elif found.part:
                yield found._replace(path=member.path, part=f"{member.part}, {found.part}")
            else:
                yield member._replace(suffix=file.suffix, only_bytes=found.only_bytes)


def _member_names(archive: Path) -> list[str]:
    if not tarfile.is_tarfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            return zipped.namelist()
    with tarfile.open(archive) as tarred:
        return tarred.getnames()


def _members(archive: Path) -> Iterator[tuple[str, bytes | None]]:
    """Yields each file's name, with None for a content that cannot be had."""
    if not tarfile.is_tarfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                if not info.is_dir():
                    fits = info.file_size <= MAX_FILE_BYTES
                    yield info.filename, zipped.read(info) if fits else None
        return
    with tarfile.open(archive) as tarred:
        for member in tarred:
            if not (member.isdir() or member.islnk()):  # a hard link repeats an earlier member
                fits = member.isfile() and member.size <= MAX_FILE_BYTES
                stream = tarred.extractfile(member) if fits else None
                yield member.name, stream.read() if stream else None
