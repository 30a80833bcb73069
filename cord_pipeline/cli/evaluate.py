"""`cord-pipeline evaluate`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.cli.options import (
    EncodingOption,
    HomeOption,
    InputPathOption,
    JsonOption,
    VersionArgument,
    reads_answers,
)
from cord_pipeline.cli.output import console, print_json, progress_bars, warn
from cord_pipeline.evaluation.request import Request
from cord_pipeline.evaluation.summaries import evaluation_json, split_speed
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions
from cord_pipeline.orchestration.launching import launch_evaluation
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import find_evaluation, load_answers
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import load_summary
from cord_pipeline.store.versions import find_version
from cord_pipeline.terminal.evaluation_view import print_evaluation


@reads_answers
def command(
    version: VersionArgument,
    system: Annotated[
        str,
        typer.Argument(
            metavar="SYSTEM", help="A configured system, `ocr`, or a name for saved outputs."
        ),
    ],
    predictions: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Saved outputs: a file or a folder.")
    ] = None,
    input_path: InputPathOption = None,
    parent: Annotated[
        str | None, typer.Option(metavar="SYSTEM", help="What this checkpoint was trained from.")
    ] = None,
    hardware: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The machine or instance type.")
    ] = None,
    price_per_hour: Annotated[
        float | None, typer.Option(min=0, max=1e9, metavar="N", help="What that machine costs.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the documents on a Dask cluster.")
    ] = None,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Run only the failed documents again.")
    ] = False,
    restart: Annotated[
        bool, typer.Option("--restart", help="Begin a new evaluation instead of resuming.")
    ] = False,
    carry_over: Annotated[
        bool | None,
        typer.Option(
            help="Reuse another version's answers to the same files. By default, only where the "
            "system is known to be the same."
        ),
    ] = None,
    encoding: EncodingOption = None,
    reading_options: ReadingOptions = AS_FOUND,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Run a system, or read its saved outputs, and score it. After a stop, run this again."""
    request = Request(
        predictions=None if predictions is None else str(predictions.resolve()),
        encoding=encoding,
        input_path=input_path,
        parent=parent,
        hardware=hardware,
        price_per_hour=price_per_hour,
        scheduler=scheduler,
        retry_failed=retry_failed,
        restart=restart,
        carry_over=carry_over,
        reading_options=reading_options,
    )
    evaluate(Home.find(home), version, system, request, as_json=as_json)


def evaluate(
    home: Home, version_name: str, system: str, request: Request, *, as_json: bool = False
) -> None:
    with progress_bars() as progress:
        outcome = launch_evaluation(home, version_name, system, request, progress)
    with reading(home) as db:
        version = find_version(db, version_name)
        evaluation = find_evaluation(db, version.name, outcome.evaluation)
        summaries = [load_summary(db, version, evaluation, p) for p in evaluation.input_paths]
        answers = list(load_answers(db, evaluation).values())
    if as_json:
        speed, by_path = split_speed(evaluation, answers)
        content = evaluation_json(evaluation, summaries) | {"speed": asdict(speed)}
        for input_path, own in by_path.items():
            content["input_paths"][input_path]["speed"] = asdict(own)
        print_json(content)
    else:
        print_evaluation(console, evaluation, summaries, answers, outcome.verdicts)
    for problem in (*outcome.notes, *outcome.failed_checks):
        warn(problem)
