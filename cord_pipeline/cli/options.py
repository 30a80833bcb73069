"""Arguments and options that several commands share."""

import unicodedata
from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.model.errors import InputError
from cord_pipeline.store.home import HOME_VARIABLE

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home",
        metavar="DIR",
        help=f"The folder that holds all state. Default: ${HOME_VARIABLE}, else ./data.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
InputPathOption = Annotated[
    str | None,
    typer.Option("--input-path", metavar="NAME", help="The input path, where there are several."),
]
EncodingOption = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="The text encoding, where it cannot be told."),
]
VersionArgument = Annotated[
    str, typer.Argument(metavar="VERSION", help="A benchmark version, such as cord100-v1.")
]
SystemArgument = Annotated[
    str,
    typer.Argument(metavar="SYSTEM", help="A system's latest evaluation, or SYSTEM@2 for one."),
]
SourceArgument = Annotated[
    str, typer.Argument(metavar="SOURCE", help="A labels file, a folder, or hf:OWNER/NAME.")
]
SplitOption = Annotated[
    str | None, typer.Option("--split", metavar="NAME", help="The source's split, such as test.")
]
OnlyOption = Annotated[
    list[str] | None,
    typer.Option("--only", metavar="SLICE=VALUE", help="Take only this slice. May be repeated."),
]


def pairs(option: str, given: list[str] | None) -> list[tuple[str, str]]:
    """The values of a repeated `--option NAME=VALUE`."""
    found = [each.partition("=") for each in given or ()]
    for name, equals, value in found:
        if not (name and equals):
            raise InputError(f"{option} takes NAME=VALUE, not '{name}{equals}{value}'.")
    return [(_typed(name), _typed(value)) for name, _, value in found]


def _typed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())
