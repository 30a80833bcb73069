"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
