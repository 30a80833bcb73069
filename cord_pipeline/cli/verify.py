"""`cord-pipeline verify`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from cord_pipeline.benchmarks.sources import load_source
from cord_pipeline.cli.options import EncodingOption, JsonOption
from cord_pipeline.cli.output import console, print_json, progress_bars
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.publishing.verify.verifying import Verification, verify


def command(
    folder: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="A folder that `publish` wrote, or a page's archive."),
    ],
    labels: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Your copy of the labels: a file, or hf:owner/name."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="The split of the labels' data set.")
    ] = None,
    revision: Annotated[
        str | None, typer.Option(metavar="NAME", help="The revision of a hub data set.")
    ] = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Derive a published folder's figures again. Exits 1 at the first that disagrees."""
    if labels is None and (split or revision or encoding):
        raise InputError("--split, --revision and --encoding describe the labels. Add --labels.")

    def load_labels() -> list[Document]:
        with progress_bars() as progress:
            return load_source(
                str(labels), split=split, revision=revision, encoding=encoding, progress=progress
            )[0]

    result = verify(folder, None if labels is None else load_labels)
    if as_json:
        print_json({"verified": result.verified, **asdict(result)})
    else:
        _print(result)
    if not result.verified:
        raise typer.Exit(1)


def _print(result: Verification) -> None:
    if result.disagreement:
        line = Text.assemble(("Not verified. ", "bold red"), result.disagreement)
        console.print(line, soft_wrap=True)
        return
    opening = "Verified, as figures only: " if result.figures_only else "Verified: "
    line = Text.assemble((opening, "bold green"), f"{result.evaluation}, {result.signature}")
    console.print(line, soft_wrap=True)
    for sentence in result.findings:
        console.print(Text(sentence), soft_wrap=True)
    for title, claims in (("Proved", result.proved), ("Not proved", result.not_proved)):
        console.print(Text(f"\n{title}", "bold"))
        for claim in claims:
            console.print(f"  - {claim}", soft_wrap=True)
