"""`cord-pipeline evaluate`"""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from cord_pipeline.cli.options import (
    DetailsOption,
    HomeOption,
    JsonOption,
    VersionArgument,
    reads_answers,
)
from cord_pipeline.cli.output import console, print_json, print_next, progress_bars, warn
from cord_pipeline.evaluation.request import OPTIONS, Request
from cord_pipeline.evaluation.summaries import evaluation_json, split_speed, unscored_json
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions
from cord_pipeline.orchestration.launching import launch_evaluation
from cord_pipeline.store.home import Home
from cord_pipeline.store.lineage.answers import load_reports
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import find_version
from cord_pipeline.terminal.evaluation_view import print_run, print_summaries


def _takes_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command each option of `Request`, in place of its `**options`."""
    options = []
    for option in OPTIONS:
        # A flag that is off unless given needs no `--no-` form.
        names = [f"--{option.name.replace('_', '-')}"] if option.default is False else []
        shown = typer.Option(
            *names, metavar=option.metadata["metavar"], help=option.metadata["help"]
        )
        annotation = Annotated[option.type, shown]  # type: ignore[name-defined]
        options.append(
            Parameter(
                option.name, Parameter.KEYWORD_ONLY, default=option.default, annotation=annotation
            )
        )
    version, system, *others, _ = signature(command).parameters.values()
    command.__signature__ = Signature([version, system, *options, *others])  # type: ignore[attr-defined]
    return command


@reads_answers
@_takes_options
def command(
    version: VersionArgument,
    system: Annotated[
        str,
        typer.Argument(
            metavar="SYSTEM", help="A configured system, `ocr`, or a name for saved outputs."
        ),
    ],
    *,
    reading_options: ReadingOptions = AS_FOUND,
    details: DetailsOption = False,
    as_json: JsonOption = False,
    home: HomeOption = None,
    **options: Any,
) -> None:
    """Run a system, or read its saved outputs, and score it. After a stop, run this again."""
    if options["predictions"] is not None:
        options["predictions"] = str(Path(options["predictions"]).resolve())
    request = Request(**options, reading_options=reading_options)
    evaluate(place := Home.find(home), version, system, request, as_json=as_json, details=details)
    if not as_json and find_version(place, version, with_unlabelled=True).has_labels:
        print_next("explain", version, system, details=None if details else "every protocol")


def evaluate(
    home: Home,
    version_name: str,
    system: str,
    request: Request,
    *,
    as_json: bool = False,
    details: bool = False,
) -> None:
    with progress_bars() as progress:
        outcome = launch_evaluation(home, version_name, system, request, progress)
    evaluation, version = outcome.evaluation, find_version(home, version_name, with_unlabelled=True)
    stored = StoredEvaluation.on_each_path(home, version, evaluation)
    answers = [facts for on_path in stored for facts in on_path.run_facts]
    reports = load_reports(home, evaluation)
    if version.has_labels:
        content = evaluation_json(evaluation, [on_path.summary for on_path in stored])
        print_results = partial(print_summaries, console, stored, details=details)
    else:
        from cord_pipeline.review.rules.tally import broken_rules
        from cord_pipeline.terminal.unlabelled_view import print_unscored

        broken = broken_rules(home.config(), [p for on_path in stored for p in on_path.predictions])
        content = unscored_json(evaluation, answers, broken, reports)
        print_results = partial(print_unscored, console, evaluation, answers, broken, reports)
    if as_json:
        speed, by_path = split_speed(evaluation, answers)
        for input_path, path_speed in by_path.items():
            on_paths = content.setdefault("input_paths", {})
            on_paths.setdefault(input_path, {})["speed"] = asdict(path_speed)
        print_json(content | {"speed": asdict(speed)})
    else:
        print_results()
        print_run(console, evaluation, answers, [report["sentence"] for report in reports])
    for problem in (*outcome.notes, *outcome.failed_checks):
        warn(problem)
