"""`cord-pipeline export-labels`"""

from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.benchmarks.label_export import export_labels
from cord_pipeline.cli.options import HomeOption, VersionArgument
from cord_pipeline.cli.output import console
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version


def command(
    version: VersionArgument,
    out: Annotated[
        Path,
        typer.Option(metavar="PATH", help="A .jsonl file; or a folder, to get the documents too."),
    ],
    home: HomeOption = None,
) -> None:
    """Write a version's labels, mends included, as `freeze` and `verify --labels` take them."""
    place = Home.find(home)
    found = find_version(place, version, with_withdrawn=True)
    documents = intact_documents(place, found)
    written = export_labels(documents, found.scoring, out)
    count = counted(len({document.id for document in documents}), "document")
    console.print(f"Wrote the labels of {count} of {found.name} to {written}.", soft_wrap=True)
