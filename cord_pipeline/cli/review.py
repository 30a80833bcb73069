"""`cord-pipeline review`, `review add` and `review check`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.benchmarks.unlabelled import read_source
from cord_pipeline.cli.options import (
    EncodingOption,
    HomeOption,
    InputPathOption,
    SchemaOption,
    pairs,
    reads_answers,
)
from cord_pipeline.cli.output import console, progress_bars, warn
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, some_of, suggest
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions
from cord_pipeline.review.field_scores import BADGES, FITTED
from cord_pipeline.review.queue.intake import (
    Intake,
    expected_keys,
    queue_answers,
    queue_by_running,
    queue_unanswered,
)
from cord_pipeline.review.queue.screening_request import ScreeningRequest, prepare_screening
from cord_pipeline.review.queue.sources import (
    choose_input_path,
    on_input_path,
    passed_over,
    read_form_schemas,
    saved_answers,
)
from cord_pipeline.review.rules.settings import configured_rules
from cord_pipeline.review.thresholds.monitoring import (
    broken_promises,
    check_promises,
    requeue_broken,
)
from cord_pipeline.review.thresholds.screening import Screening
from cord_pipeline.review.thresholds.wording import check_text
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store.home import Home
from cord_pipeline.systems.config import System, find_system

command = typer.Typer()


@command.callback(invoke_without_command=True)
def review(
    context: typer.Context,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="On 127.0.0.1; 0 takes a free one.")
    ] = 8765,
    home: HomeOption = None,
) -> None:
    """Serve the review screen, or add documents to its queue."""
    context.obj = home
    if context.invoked_subcommand is None:
        from cord_pipeline.web.app import serve

        found = Home.find(home)
        configured_rules(found.config())  # a broken config is told here, not on each page
        serve(found, port, lambda url: console.print(f"Review at {url} (Ctrl+C stops it)."))


@command.command()
@reads_answers
def add(
    context: typer.Context,
    source: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE", help="A folder, one document, or a list of ids and file names."
        ),
    ],
    system: Annotated[
        str | None,
        typer.Argument(metavar="[SYSTEM]", help="The system that answers. Optional with --schema."),
    ] = None,
    schema: SchemaOption = None,
    predictions: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Its saved answers. Without them, the system is run."),
    ] = None,
    slices: Annotated[
        list[str] | None,
        typer.Option("--slice", metavar="NAME=VALUE", help="A slice of all these documents."),
    ] = None,
    seconds: Annotated[
        list[str] | None,
        typer.Option(
            "--second",
            metavar="SYSTEM[=PATH]",
            help="A second reader for the scores, and its saved answers. May be repeated.",
        ),
    ] = None,
    threshold: Annotated[
        int | None, typer.Option(metavar="N", help="Let what passes this threshold skip review.")
    ] = None,
    any_round: Annotated[
        bool, typer.Option("--any-round", help="Use it though it was chosen for another round.")
    ] = False,
    input_path: InputPathOption = None,
    encoding: EncodingOption = None,
    reading_options: ReadingOptions = AS_FOUND,
    home: HomeOption = None,
) -> None:
    """Queue documents, to correct a system's answers or, with --schema, to label them."""
    if system is None and (predictions or not schema):
        raise InputError("Name the system that answers, or give only --schema for an empty form.")
    if schema and (seconds or threshold is not None):
        raise InputError(
            "With --schema every value becomes a label, so a person checks each. Leave out "
            "--threshold and --second; add the documents again to show another system's answers."
        )
    request = ScreeningRequest(
        _seconds(seconds), threshold, any_round, reading_options.ignore_unknown
    )
    found, shared = Home.find(home or context.obj), _slices(slices)
    _warn_of_others(source, [path for path in (predictions, schema) if path])
    documents = [replace(d, slices={**d.slices, **shared}) for d in read_source(source, encoding)]
    schemas = read_form_schemas(schema, documents) if schema else {}
    if configured := system and find_system(found.config(), system):
        reading_options = reading_options.over(configured.reading_options)
    with progress_bars() as progress:

        def screening(documents: Sequence[Document], running: System | None) -> Screening | None:
            prepared, warnings = prepare_screening(
                found, request, str(system), running, documents, progress
            )
            for warning in warnings:
                warn(warning)
            return prepared

        if system is None:
            chosen = input_path or choose_input_path(documents, ())
            intake = queue_unanswered(found, on_input_path(documents, chosen), schemas, progress)
        elif predictions is not None:
            keys = expected_keys(found, system, schemas)
            saved = saved_answers(
                documents, predictions, input_path, encoding, reading_options, keys
            )
            for note in saved.notes:
                warn(note)
            intake = queue_answers(
                found,
                system,
                saved.documents,
                saved.predictions,
                progress,
                schemas,
                screening(saved.documents, None),
            )
        else:
            runnable = replace(_configured(found, system), reading_options=reading_options)
            chosen = input_path or choose_input_path(documents, runnable.input_paths or ())
            documents = on_input_path(documents, chosen)
            intake = queue_by_running(
                found, runnable, documents, progress, schemas, screening(documents, runnable)
            )
    if schema:
        _report_labelling(intake, system)
    else:
        report(intake, str(system))


@command.command()
def check(
    context: typer.Context,
    requeue: Annotated[
        bool, typer.Option("--requeue", help="Send what a broken one passed to review.")
    ] = False,
    home: HomeOption = None,
) -> None:
    """Check each threshold's promise against its reviewed sample. Exits with 1 if one is broken."""
    found = Home.find(home or context.obj)
    checks = check_promises(found)
    said = (
        map(check_text, checks) if checks else ["No threshold is saved, so nothing skips review."]
    )
    console.print("\n".join(said), soft_wrap=True)
    if requeue:
        console.print(f"Sent {counted(requeue_broken(found, checks), 'document')} to review.")
    if broken_promises(checks):
        raise typer.Exit(1)


def _seconds(given: list[str] | None) -> dict[str, Path | None]:
    parts = (written.partition("=") for written in given or ())
    return {name: Path(path) if path else None for name, _, path in parts}


def _warn_of_others(source: Path, named: list[Path]) -> None:
    for path in passed_over(source):
        if not any(path.resolve().is_relative_to(other.resolve()) for other in named):
            cause = "it links to a folder. Add that one too" if path.is_dir() else "no image or PDF"
            warn(f"Left out {path.relative_to(source)}: {cause}.")


def _slices(given: list[str] | None) -> dict[str, str]:
    slices: dict[str, str] = {}
    for name, value in pairs("--slice", given):
        if not (name and value):
            raise InputError(f"--slice {name}={value} needs a name and a value, as in issuer=Acme.")
        if slices.setdefault(name, value) != value:
            raise InputError(f"--slice gives '{name}' two values. Keep one.")
    return slices


def _configured(home: Home, name: str) -> System:
    config = home.config()
    if system := find_system(config, name):
        return system
    known = config.tables.get("systems", {})
    hint = f" {suggest(name, known)}" if known else ""
    raise InputError(
        f'{config.path} has no [systems."{name}"]. Add it, or give saved answers with '
        f"--predictions.{hint}"
    )


def _report_labelling(intake: Intake, system: str | None) -> None:
    for reason in intake.left_out:
        warn(f"Left out {reason}")
    if intake.unasked_keys:
        warn(
            f"The form leaves out {some_of(sorted(intake.unasked_keys))}, which the schema lacks. "
            "To keep such a key, add it to the schema or rename it with --map."
        )
    start = f"the answers of {system}" if system else "an empty form"
    lines = [f"Queued {counted(intake.queued, 'document')} for labelling, with {start}."]
    if intake.already_queued:
        lines[0] += f" Queued already, and left unchanged: {intake.already_queued:,}."
    if intake.seconded:
        lines.append(
            f"{system} is the second system of {intake.seconded:,}. "
            f"The two disagree on {counted(intake.disputed, 'field')}, which come first."
        )
    lines.append(
        "Label them in `cord-pipeline review`, then run `cord-pipeline freeze NAME --from-review`."
    )
    console.print("\n".join(lines), soft_wrap=True)


def report(intake: Intake, system: str) -> None:
    for reason in intake.left_out:
        warn(f"Left out {reason}")
    lines = [f"Queued {counted(intake.queued, 'document')} of {system}."]
    if intake.already_queued:
        lines[0] += f" Already in the queue: {intake.already_queued:,}."
    if routes := intake.routes:
        lines.append(
            f"Passed without a person: {routes['passed']:,}. Held back: {routes['review']:,} that "
            f"did not pass, and a sample of {routes['sample']:,} that did."
        )
    elif intake.queued:
        counts = (f"{intake.badges[badge]:,} {badge}" for badge in BADGES)
        lines.append(f"By lowest field score: {', '.join(counts)}.")
    if unanswered := [f"{n:,} {name}" for name, n in intake.statuses.items() if name != "answered"]:
        lines.append(f"To be keyed in: {some_of(unanswered)}.")
    if any(intake.bases[basis] for basis in FITTED):
        lines.append("The scores were fitted on the benchmark.")
    elif intake.bases["none"]:
        lines.append(
            f"{system} gives no confidences and has no past accuracy, so only the rules lower "
            "its scores. Evaluate it on a benchmark, or finish some reviews, before adding more."
        )
    elif intake.bases["key"] or intake.bases["system"]:
        lines.append(f"Where {system} gives no confidences, its past accuracy stands in.")
    console.print("\n".join(lines), soft_wrap=True)
