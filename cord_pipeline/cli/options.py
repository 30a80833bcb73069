"""Arguments and options that several commands share."""

import functools
import inspect
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.reading import ReadingOptions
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
DetailsOption = Annotated[bool, typer.Option("--details", help="Show all figures, not one screen.")]
InputPathOption = Annotated[
    str | None,
    typer.Option("--input-path", metavar="NAME", help="The input path, where there are several."),
]
EncodingOption = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="The text encoding, where it cannot be told."),
]
ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config", metavar="FILE", help="A TOML file whose scoring table sets kinds and more."
    ),
]
SchemaOption = Annotated[
    Path | None,
    typer.Option("--schema", metavar="PATH", help="A JSON Schema, or a folder of <id>.json ones."),
]
ToleranceOption = Annotated[
    float,
    typer.Option("--tolerance", metavar="POINTS", help="The drop that the gate must rule out."),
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


def _reading_options(
    answer_key: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Where a wrapper holds the answer, such as result.data."),
    ] = None,
    id_key: Annotated[
        str | None, typer.Option(metavar="KEY", help="The key or column that names the document.")
    ] = None,
    key_map: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="FROM=TO", help="Read an answer's key as the labels'. Repeatable."
        ),
    ] = None,
    ignore_unknown: Annotated[
        bool, typer.Option("--ignore-unknown", help="Pass over answers to other documents.")
    ] = False,
) -> ReadingOptions:
    targets: dict[str, str] = {}
    for source, target in pairs("--map", key_map):
        if targets.setdefault(source, target) != target:
            raise InputError(f"--map sends '{source}' to two keys. Keep one.")
    return ReadingOptions(answer_key, id_key, targets, ignore_unknown)


def reads_answers(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading answers, as its parameter `reading_options`."""
    options = inspect.signature(_reading_options).parameters
    parameters = [
        shown.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in inspect.signature(command).parameters.items()
        for shown in (options.values() if name == "reading_options" else [parameter])
    ]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        chosen = _reading_options(**{name: given.pop(name) for name in options})
        command(**given, reading_options=chosen)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def pairs(option: str, given: list[str] | None) -> list[tuple[str, str]]:
    """The values of a repeated `--option NAME=VALUE`."""
    found = [option.partition("=") for option in given or ()]
    for name, equals, value in found:
        if not (name and equals):
            raise InputError(f"{option} takes NAME=VALUE, not '{name}{equals}{value}'.")
    return [(_typed(name), _typed(value)) for name, _, value in found]


def _typed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())
