"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import PurePath
from typing import NamedTuple


class Place(NamedTuple):
    """Where something was read."""

    file: str  # or the name of the argument, for Python objects
    part: str = ""  # `line 3`, `sheet March, row 2`

    def __str__(self) -> str:
        return f"{self.file}, {self.part}" if self.part else self.file


class InputError(ValueError):
    """Bad input or usage. The message names the file, the document and the remedy."""

    def __init__(
        self,
        problem: str,
        remedy: str | None = None,
        place: Place | None = None,
        document: str | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem, self.remedy, self.place, self.document = problem, remedy, place, document

    @property
    def file(self) -> str | None:
        return self.place.file if self.place else None

    @property
    def reason(self) -> str:
        """The problem and its remedy, without the place."""
        return f"{self.problem} {self.remedy}" if self.remedy else self.problem

    def at(self, place: Place, document: str | None = None) -> "InputError":
        """Return this error as met at a place, by a caller that knows where it is reading."""
        return InputError(self.problem, self.remedy, place, document or self.document)

    def __str__(self) -> str:
        document = f" (document {self.document[:80]})" if self.document else ""
        return f"{self.place}{document}: {self.reason}" if self.place else self.reason


class FileError(InputError):
    """A file that is unusable as a whole: `FileError(path, "is empty.", "Export it again.")`."""

    def __init__(self, file: PurePath | str, fault: str, remedy: str) -> None:
        super().__init__(f"the file {fault}", remedy, Place(str(file)))
        self.args = (file, fault, remedy)  # what unpickling calls the class with
        self.fault = fault

    def __str__(self) -> str:
        return f"{self.file} {self.fault} {self.remedy}"


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest right name, or else lists them."""
    names = sorted(known)
    if nearest := get_close_matches(name, names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {some_of(names, 20)}." if names else "There is none yet."


def some_of(names: Iterable[str], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    rest = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest
