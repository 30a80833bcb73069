"""The licence of a data set, from its card or its LICENSE file."""

import re
from contextlib import suppress
from pathlib import Path

from cord_pipeline.formats.text import open_text
from cord_pipeline.model.errors import InputError

_OPENINGS = {  # by the hub's name; matched in lower case, with single spaces
    "cc-by-nc-sa-4.0": "attribution-noncommercial-sharealike 4.0 international",
    "cc-by-nc-nd-4.0": "attribution-noncommercial-noderivatives 4.0 international",
    "cc-by-nc-4.0": "attribution-noncommercial 4.0 international",
    "cc-by-nd-4.0": "attribution-noderivatives 4.0 international",
    "cc-by-sa-4.0": "attribution-sharealike 4.0 international",
    "cc-by-4.0": "attribution 4.0 international",
    "cc0-1.0": "cc0 1.0 universal",
    "apache-2.0": "apache license version 2.0",
    "mit": "mit license",
}
_FOR_CODE = ("apache-2.0", "mit")
_CODE_FILES = ("pyproject.toml", "setup.py", "requirements.txt", "package.json", "go.mod", "src")
# Those that let anyone republish for any purpose: so none with "nc" or "nd".
_OPEN = re.compile(
    r"(cc 0|cc by( sa)?|mit|apache|bsd( [23] clause)?|odc by|odbl|pddl|unlicense|public domain"
    r"|cdla (permissive|sharing))( licen[cs]e)?(( v| version)?( [0-9])+)?( international)?"
)
_FRONT_MATTER = re.compile(r"---\n(.*?\n)---", re.DOTALL)
_LICENCE = re.compile(r"^license:(.*(?:\n *- .*)*)", re.MULTILINE)


def find_licence(folder: Path) -> str | None:
    """None where none is recognised, or where several files name different ones."""
    if licence := card_licence(folder / "README.md"):
        return licence
    with suppress(OSError):
        names = ("licen", "copying")
        entries = list(folder.iterdir())
        files = [file for file in entries if file.name.lower().startswith(names)]
        found = {_recognise(_opening(file, 1_000)) for file in files} - {None}
        # Labels kept in a code repository are not opened by the licence of the code.
        if any(entry.name in _CODE_FILES or entry.suffix in (".py", ".ipynb") for entry in entries):
            found -= set(_FOR_CODE)
        if len(found) == 1:
            return found.pop()
    return None


def is_open_licence(licence: str | None) -> bool:
    """Tell whether anyone may republish under it. Of a list, every one must allow that."""
    names = re.split("[,;]", (licence or "").lower())
    return all(_OPEN.fullmatch(" ".join(re.findall(r"[^\W\d_]+|\d", name))) for name in names)


def card_licence(card: Path) -> str | None:
    """The `license` in the front matter of a README, which may be a list."""
    front = _FRONT_MATTER.match(_opening(card, 1_000_000))
    entry = _LICENCE.search(front[1]) if front else None
    lines = entry[1].splitlines() if entry else []
    names = [name for line in lines for name in re.findall(r"\w[\w.+-]*", line.partition("#")[0])]
    return ", ".join(name for name in names if name != "null") or None


def _recognise(opening: str) -> str | None:
    words = " ".join(opening.lower().split())[:200]
    return next((name for name, title in _OPENINGS.items() if title in words), None)


def _opening(file: Path, characters: int) -> str:
    with suppress(InputError):
        if file.is_file():
            with open_text(file) as stream:
                return stream.read(characters)
    return ""
