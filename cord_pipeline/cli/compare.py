"""`cord-pipeline compare`."""

from typing import Annotated

import typer

from cord_pipeline.cli.options import HomeOption, InputPathOption, JsonOption, VersionArgument
from cord_pipeline.cli.output import console, print_json
from cord_pipeline.comparison.fairness import find_pair
from cord_pipeline.comparison.rounds import compare_evaluations
from cord_pipeline.model.errors import InputError
from cord_pipeline.reports.comparison_json import comparison_json
from cord_pipeline.reports.comparison_markdown import comparison_markdown
from cord_pipeline.reports.comparison_table import print_comparison
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version


def command(
    version: VersionArgument,
    baseline: Annotated[
        str, typer.Argument(metavar="BASELINE", help="The system to beat, or SYSTEM@2.")
    ],
    candidate: Annotated[
        str, typer.Argument(metavar="CANDIDATE", help="The new system, or SYSTEM@2.")
    ],
    protocol: Annotated[
        str | None,
        typer.Option("--protocol", metavar="NAME", help="Default: the version's headline."),
    ] = None,
    input_path: InputPathOption = None,
    gate: Annotated[
        bool,
        typer.Option("--gate", help="Exit 1 if worse overall, on a slice or on a critical field."),
    ] = False,
    as_json: JsonOption = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print a comment for a pull request.")
    ] = False,
    home: HomeOption = None,
) -> None:
    """Say whether a candidate is better than a baseline."""
    if as_json and markdown:
        raise InputError("--json and --markdown each take the whole output. Choose one.")
    found = Home.find(home)
    with reading(found) as db:
        frozen = find_version(db, version)
        old, new, path = find_pair(db, frozen, baseline, candidate, input_path)
    if gate:
        # A candidate that lost its keys must not pass under a more lenient protocol.
        protocol = protocol or frozen.scoring.headline
    comparison = compare_evaluations(found, frozen, old, new, path, protocol)
    if as_json:
        print_json(comparison_json(comparison))
    elif markdown:
        print(comparison_markdown(comparison))
    else:
        print_comparison(console, comparison)
    if gate and not comparison.gate_passed:
        raise typer.Exit(1)
