"""`cord-pipeline grow`"""

from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.benchmarks.freezing import freeze
from cord_pipeline.benchmarks.growing import (
    grown_provenance,
    split_domain,
    with_files_on_disk,
    write_training,
)
from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.benchmarks.selection import only_slices
from cord_pipeline.benchmarks.sources import load_source
from cord_pipeline.cli.freeze import report
from cord_pipeline.cli.options import (
    EncodingOption,
    HomeOption,
    OnlyOption,
    SchemaOption,
    SourceArgument,
    SplitOption,
    VersionArgument,
    pairs,
)
from cord_pipeline.cli.output import console, progress_bars, warn
from cord_pipeline.formats.schemas import read_schemas
from cord_pipeline.model.errors import InputError
from cord_pipeline.scoring.defaults import complete_config, inherited_config
from cord_pipeline.scoring.schema_rules import with_added_schemas
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version
from cord_pipeline.terminal.version_view import print_split


def command(
    version: VersionArgument,
    source: SourceArgument,
    hold_out: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="How many. Default: a fifth, and at least three if that leaves one to train on.",
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="SLICE", help="Stratify by this. May be repeated. Default: all."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed draws the same.")] = 0,
    only: OnlyOption = None,
    split: SplitOption = None,
    schema: SchemaOption = None,
    training: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Copy the training side here, with its labels."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what each side would get, and stop.")
    ] = False,
    encoding: EncodingOption = None,
    home: HomeOption = None,
) -> None:
    """Hold out some new documents into the next version, and list the rest for training."""
    place = Home.find(home)
    base = find_version(place, version)
    frozen = intact_documents(place, base)
    with progress_bars() as progress:
        read = load_source(source, split=split, encoding=encoding, progress=progress)
    documents, provenance = only_slices(*read, pairs("--only", only))
    with with_files_on_disk(documents) as new:
        with progress_bars() as progress:
            sides = split_domain(
                place, base, frozen, new, count=hold_out, by=by or (), seed=seed, progress=progress
            )
        scoring = inherited_config(base.scoring, frozen)
        if schema:
            schemas = read_schemas(schema, (document.id for document in sides.held_out))
            scoring = with_added_schemas(
                complete_config(frozen, scoring), schemas, sides.held_out, frozen
            )
        elif scoring.document_schemas:
            raise InputError(
                f"Each document of {base.name} has its own schema. Give the new ones theirs "
                "with --schema."
            )
        print_split(console, sides)
        if dry_run:
            return
        if training:
            write_training(sides.training, training)
        grown = freeze(
            place,
            base.benchmark,
            [*frozen, *sides.held_out],
            grown_provenance(base, provenance, sides, seed),
            scoring,
            base.run,
        )
    console.print()
    report(place, grown)
    if grown.is_new and grown.version.number > base.number + 1:
        latest = f"{base.benchmark}-v{grown.version.number - 1}"
        warn(
            f"{grown.version.name} grew from {base.name}, so it lacks what {latest} changed. "
            f"To keep that, grow from {latest}."
        )
    print(grown.version.name)
