"""`cord-pipeline check-leaks`."""

from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.benchmarks.leaks.check import check_training_set
from cord_pipeline.cli.options import HomeOption, JsonOption
from cord_pipeline.cli.output import console, print_json, progress_bars
from cord_pipeline.store.home import Home
from cord_pipeline.terminal.leak_table import leaks_json, print_leaks


def command(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH",
            help="A training folder, one document, or a file that names or holds documents.",
        ),
    ],
    system: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The round that was trained on it. Its unlabelled documents then count in none "
            "of that round's comparisons.",
        ),
    ] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Find benchmark documents in a training set. Exits 1 on a find, or on an unreadable file."""
    with progress_bars() as progress:
        found = check_training_set(Home.find(home), path, progress, system)
    if as_json:
        print_json(leaks_json(found))
    else:
        print_leaks(console, found, system)
    if not found.passed:
        raise typer.Exit(1)
