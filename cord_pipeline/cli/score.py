"""`cord-pipeline score`"""

from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.cli.options import (
    ConfigOption,
    DetailsOption,
    EncodingOption,
    InputPathOption,
    JsonOption,
    SchemaOption,
    reads_answers,
)
from cord_pipeline.cli.output import console, print_json, print_next, warn
from cord_pipeline.library import score_paths
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions
from cord_pipeline.scoring.protocols.registry import choose_protocols
from cord_pipeline.terminal.score_table import print_summary

_NAMES = ", ".join(protocol.name for protocol in choose_protocols(None))


@reads_answers
def command(
    labels: Annotated[Path, typer.Argument(metavar="LABELS", help="A labels file or folder.")],
    predictions: Annotated[
        Path, typer.Argument(metavar="PREDICTIONS", help="A predictions file or folder.")
    ],
    protocol: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Only this one; repeatable. One of {_NAMES}."),
    ] = None,
    config: ConfigOption = None,
    schema: SchemaOption = None,
    input_path: InputPathOption = None,
    encoding: EncodingOption = None,
    reading_options: ReadingOptions = AS_FOUND,
    details: DetailsOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score predictions against labels under every protocol that applies. Needs no home."""
    results = score_paths(
        labels,
        predictions,
        protocol,
        config,
        input_path,
        encoding,
        reading_options,
        schema=schema,
        several=not as_json,
    )
    if as_json:
        for warning in results[0].summary.warnings:
            warn(warning)
        print_json(results[0].to_dict())
        return
    name = predictions.absolute().name
    for index, result in enumerate(results):
        if index:
            console.print()
        print_summary(console, result.summary, name, result.unmatched(), protocol, details=details)
    more = None if details or protocol else "every protocol"
    print_next("compare", str(labels), str(predictions), "CANDIDATE", details=more)
