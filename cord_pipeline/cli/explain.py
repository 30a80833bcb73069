"""`cord-pipeline explain`"""

from typing import Annotated

import typer

from cord_pipeline.cli.options import (
    DetailsOption,
    HomeOption,
    InputPathOption,
    SystemArgument,
    VersionArgument,
)
from cord_pipeline.cli.output import console, print_next
from cord_pipeline.store.home import Home
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.terminal.explain.document import print_document
from cord_pipeline.terminal.explain.evidence import choose_document, evidence_under
from cord_pipeline.terminal.explain.overview import print_costliest, print_overview

_LINES = 10


def command(
    version: VersionArgument,
    system: SystemArgument,
    document: Annotated[
        str | None,
        typer.Argument(metavar="[DOCUMENT]", help="An id, to see its labels beside its answer."),
    ] = None,
    protocol: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The protocol to explain. Default: the headline."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most lines in each list.")
    ] = None,
    details: DetailsOption = False,
    input_path: InputPathOption = None,
    home: HomeOption = None,
) -> None:
    """Show where the points went, in a whole evaluation or in one document."""
    stored = StoredEvaluation.find(Home.find(home), version, system, input_path)
    evidence = evidence_under(stored, protocol)
    if document is not None:
        most = limit or (None if details else _LINES)
        print_document(console, evidence, choose_document(stored, document), most)
    elif details or limit:
        print_overview(console, evidence, limit or _LINES)
    else:
        print_costliest(console, evidence)
        path = ["--input-path", input_path] if input_path else []
        print_next("explain", version, system, "DOCUMENT", *path, details="every cause and key")
