"""`cord-pipeline withdraw`"""

from typing import Annotated

import typer

from cord_pipeline.cli.options import HomeOption, VersionArgument
from cord_pipeline.cli.output import warn
from cord_pipeline.evaluation.withdrawing import restore, withdraw
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.versions import EvaluationName
from cord_pipeline.publishing.mlflow_runs import update_mlflow
from cord_pipeline.store.database import writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version


def command(
    version: VersionArgument,
    system: Annotated[
        str | None,
        typer.Argument(metavar="[SYSTEM]", help="SYSTEM or SYSTEM@2. Default: the whole version."),
    ] = None,
    why: Annotated[str | None, typer.Option(metavar="TEXT", help="The reason.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False,
    home: HomeOption = None,
) -> None:
    """Take an evaluation or a version out of baselines, history and the page. Deletes nothing."""
    if undo and why is not None:
        raise InputError("--why withdraws and --undo puts back. Choose one.")
    place = Home.find(home)
    uses_mlflow = "mlflow" in place.config().tables
    # Found first, so that a mistyped --home is not created.
    frozen = find_version(place, version, with_withdrawn=True, with_unlabelled=True)
    with writing(place) as db:
        subject = restore(db, frozen, system) if undo else withdraw(db, frozen, system, why or "")
    name = version
    if subject.system:
        name = f"{EvaluationName(subject.system, subject.evaluation)} on {version}"
    if not undo:
        print(f"Withdrew {name}. Nothing was deleted; `{subject.undo_command}` puts it back.")
    elif system and frozen.withdrawn:
        print(f"Put {name} back. It stays out of use while {version} is withdrawn.")
    else:
        print(f"Put {name} back.")
    if uses_mlflow and (problem := update_mlflow(place, frozen).problem):
        warn(problem)
