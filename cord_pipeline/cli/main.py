"""The `cord-pipeline` command."""

import atexit
import errno
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.cli.options import HomeOption
from cord_pipeline.cli.output import complain
from cord_pipeline.model.errors import InputError
from cord_pipeline.scoring.parallel import collect_garbage_seldom, use_all_cores
from cord_pipeline.store.home import HOME_VARIABLE

# Each name has a module in this package that defines `command`: a function or a Typer group.
COMMANDS = {
    "demo": "Run the whole job on generated receipts.",
    "score": "Score predictions against labels. Needs no home.",
    "freeze": "Freeze a benchmark version and print its name.",
    "grow": "Hold out some new documents into the next version.",
    "diff": "Show what differs between two versions.",
    "check-leaks": "Find benchmark documents in a training set.",
    "evaluate": "Run a system, or read its saved outputs, and score it.",
    "explain": "Show where the points went.",
    "compare": "Say whether a candidate is better. On three files, needs no home.",
    "disputes": "Judge where two rounds disagree, on a version without labels.",
    "history": "Show all rounds, one table a version.",
    "withdraw": "Take an evaluation or a version out of use. Deletes nothing.",
    "threshold": "Say what may skip review, within an allowed error.",
    "review": "Serve the review screen, or add documents to its queue.",
    "export-labels": "Write a version's labels as `freeze` takes them.",
    "export-training": "Write corrections as training data.",
    "export-passed": "Write the answers that skipped review.",
    "publish": "Write the disclosure folder of an evaluation.",
    "verify": "Derive a published folder's figures again. Needs no home.",
    "site": "Write the benchmark page.",
    "ui": "Serve Dagster's web UI on this home.",
}

BAD_INPUT = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        use_all_cores()
        collect_garbage_seldom()
        atexit.register(gc.freeze)  # or the interpreter would search every object as it exits
    try:
        _check_encoding(arguments)
        build_app(arguments)(list(arguments), prog_name="cord-pipeline")
    except InputError as error:
        complain(str(error))
        sys.exit(BAD_INPUT)
    except OSError as error:
        complain(_describe(error))
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def build_app(arguments: Sequence[str]) -> typer.Typer:
    """Import only the commands that the arguments name, so that `score` starts at once."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_before_any_command)
    asked = _command_in(arguments)
    for name, summary in COMMANDS.items():
        if name != asked:
            app.command(name, help=summary)(lambda: None)
            continue
        command = importlib.import_module(f"{__package__}.{name.replace('-', '_')}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _check_encoding(arguments: Sequence[str]) -> None:
    for argument in arguments:
        try:
            argument.encode()
        except UnicodeEncodeError as error:
            raise InputError(
                f"The argument {argument!a} is not UTF-8. Type it again, or rename the file."
            ) from error


def _command_in(arguments: Sequence[str]) -> str | None:
    for before, word in zip(["", *arguments], arguments, strict=False):
        if not word.startswith("-") and before != "--home":
            return word
    return None


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"cord-pipeline {version('cord-pipeline')}")
        raise typer.Exit


def _before_any_command(
    home: HomeOption = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the release.")
    ] = False,
) -> None:
    """Tell whether a document-extraction system got better, and let a stranger check it."""
    if home is not None:
        os.environ[HOME_VARIABLE] = str(home)


def _describe(error: OSError) -> str:
    place = f"{Path(os.fsdecode(error.filename))}: " if error.filename else ""
    remedy = {
        errno.ENOSPC: "Free some space and run the command again; nothing stored was lost.",
        errno.EROFS: "Choose a folder that can be written to.",
        errno.EACCES: "Check its permissions, or choose another place.",
    }.get(error.errno or 0, "Check it and run the command again.")
    return f"{place}{error.strerror or error}. {remedy}"
