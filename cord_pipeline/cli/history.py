"""`cord-pipeline history`."""

from typing import Annotated

import typer

from cord_pipeline.cli.options import HomeOption, InputPathOption, JsonOption, ToleranceOption
from cord_pipeline.cli.output import console, print_json
from cord_pipeline.comparison.disputes.history import load_judged_history
from cord_pipeline.comparison.history import load_history
from cord_pipeline.comparison.rounds import DEFAULT_GATE, GateOptions
from cord_pipeline.store.home import Home
from cord_pipeline.terminal.history_table import history_json, print_history
from cord_pipeline.terminal.unlabelled_view import judged_history_json, print_judged_history


def command(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="A benchmark or one version. Default: all."),
    ] = None,
    protocol: Annotated[
        str | None,
        typer.Option("--protocol", metavar="NAME", help="Default: each version's headline."),
    ] = None,
    input_path: InputPathOption = None,
    tolerance: ToleranceOption = DEFAULT_GATE.tolerance,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show all rounds, with gate, speed and cost: one table a version and input path."""
    found = Home.find(home)
    tables = load_history(found, name, input_path, GateOptions(protocol, tolerance))
    unlabelled = list(load_judged_history(found, name, input_path, tolerance))
    if as_json:
        print_json({"tables": history_json(tables)["tables"] + judged_history_json(unlabelled)})
    elif tables or unlabelled:
        print_history(console, tables)
        print_judged_history(console, unlabelled)
    else:
        hint = "Make one with `cord-pipeline freeze NAME SOURCE`."
        console.print(f"There is no benchmark in {found.root} yet. {hint}", soft_wrap=True)
