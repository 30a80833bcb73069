"""`cord-pipeline freeze`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.benchmarks.coverage import cautions, coverage_of
from cord_pipeline.benchmarks.freezing import Frozen, freeze
from cord_pipeline.benchmarks.mends import KeptMends
from cord_pipeline.benchmarks.selection import only_slices, with_notes
from cord_pipeline.benchmarks.sources import load_source
from cord_pipeline.benchmarks.unlabelled import load_pool
from cord_pipeline.cli.options import (
    DetailsOption,
    EncodingOption,
    HomeOption,
    OnlyOption,
    SchemaOption,
    SplitOption,
    pairs,
)
from cord_pipeline.cli.output import console, print_next, progress_bars, warn
from cord_pipeline.formats.config import read_config
from cord_pipeline.library import apply_schema
from cord_pipeline.model.config import RunConfig, ScoringConfig
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.names import check_name
from cord_pipeline.publishing.format_2.wording import describe_selection
from cord_pipeline.review.labelling.labels import reviewed_labels
from cord_pipeline.scoring.schema_rules import unasked_labels
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store.home import Home
from cord_pipeline.terminal.version_view import print_version


def command(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The benchmark. Its versions are NAME-v1, …")
    ],
    source: Annotated[
        str | None,
        typer.Argument(metavar="[SOURCE]", help="A labels file, a folder, or hf:OWNER/NAME."),
    ] = None,
    from_review: Annotated[
        bool, typer.Option("--from-review", help="Take the finished reviews, in place of SOURCE.")
    ] = False,
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Take the documents alone, to judge disputes on.")
    ] = False,
    system: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="With --from-review: only those queued with this system."
        ),
    ] = None,
    split: SplitOption = None,
    first: Annotated[
        int | None, typer.Option(metavar="N", help="Take the first N documents.")
    ] = None,
    only: OnlyOption = None,
    note: Annotated[
        list[str] | None,
        typer.Option(metavar="ID=TEXT", help="A note on a document. May be repeated."),
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The evaluation config. Default: the home's config."),
    ] = None,
    schema: SchemaOption = None,
    revision: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The source's commit, tag or branch.")
    ] = None,
    licence: Annotated[
        str | None,
        typer.Option("--licence", "--license", metavar="TEXT", help="The source's licence."),
    ] = None,
    without_mends: Annotated[
        bool, typer.Option("--without-mends", help="Take the labels without the audits' mends.")
    ] = False,
    encoding: EncodingOption = None,
    details: DetailsOption = False,
    home: HomeOption = None,
) -> None:
    """Freeze documents, labels and the evaluation config, and print the version's name last."""
    check_name(name, "benchmark")
    if from_review == (source is not None):
        raise InputError("Name the SOURCE of the labels, or give --from-review, but not both.")
    if any((split, first is not None, revision, encoding) if from_review else (system,)):
        raise InputError(
            "--split, --first, --revision and --encoding go with a SOURCE, and --system with "
            "--from-review. Leave out the one that does not fit."
        )
    if unlabelled and (from_review or revision):
        raise InputError(
            "--unlabelled takes a folder or a list, and no --from-review or --revision."
        )
    place = Home.find(home)
    settings = read_config(config) if config else place.config()
    scoring, run = settings.section("scoring", ScoringConfig), settings.section("run", RunConfig)
    with progress_bars() as progress:
        if source is None:
            reviewed = reviewed_labels(place, system, warn)
            documents, provenance = reviewed.documents, reviewed.provenance
        elif unlabelled:
            documents, provenance = load_pool(Path(source), split, first, encoding)
        else:
            documents, provenance = load_source(
                source,
                split=split,
                first=first,
                revision=revision,
                encoding=encoding,
                progress=progress,
            )
        documents, provenance = only_slices(documents, provenance, pairs("--only", only))
        documents = with_notes(documents, dict(pairs("--note", note)))
        provenance = replace(provenance, licence=licence or provenance.licence)
        if source is None and schema is None:
            scoring = reviewed.with_schemas(scoring, documents, warn)
        scoring = apply_schema(scoring, schema, documents)
        frozen = freeze(
            place,
            name,
            documents,
            provenance,
            scoring,
            run,
            progress,
            with_mends=not (without_mends or unlabelled),
            unlabelled=unlabelled,
        )
    report(place, frozen, details=details)
    following = ("evaluate", frozen.version.name, "SYSTEM", "--predictions", "PATH")
    print_next(*following, details=None if details else "every key and slice")
    print(frozen.version.name)


def report(home: Home, frozen: Frozen, *, details: bool = False) -> None:
    coverages = [coverage_of(frozen.documents, path) for path in frozen.version.input_paths]
    sample = describe_selection(frozen.version.provenance.selection, "en")
    print_version(
        console,
        frozen.version,
        frozen.documents,
        coverages,
        sample=sample,
        is_new=frozen.is_new,
        details=details,
    )
    if frozen.mends:
        _report_mends(frozen.mends)
    with progress_bars() as progress:
        found = cautions(
            home, frozen.documents, coverages, progress, has_labels=frozen.version.has_labels
        )
    for caution in (*found, *unasked_labels(frozen.documents, frozen.version.scoring)):
        warn(caution)


def _report_mends(mends: KeptMends) -> None:
    if kept := sum(len(step.changes) for step in mends.steps):
        console.print(
            f"Kept {counted(kept, 'accepted mend')} that the source lacks. "
            "--without-mends takes its labels as they are.",
            soft_wrap=True,
        )
    if lost := [f"{change.id} {change.path}" for change in mends.overtaken]:
        warn(
            f"{counted(len(lost), 'accepted mend')} could not be kept, as the source has changed "
            f"there: {some_of(lost)}. Its labels stand; check them in the audit."
        )
