"""`cord-pipeline export-training`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.cli.options import HomeOption, JsonOption
from cord_pipeline.cli.output import console, print_json, progress_bars, warn
from cord_pipeline.model.errors import some_of
from cord_pipeline.review.export.training import REPORT, export_training
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store.home import Home

_SHOWN = 20


def command(
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="A new folder, or an earlier export to replace.")
    ],
    system: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the reviews of this system's answers.")
    ] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Write finished reviews as training data. Benchmark documents are always left out."""
    with progress_bars() as progress:
        export = export_training(Home.find(home), out, system, progress)
    for warning in export.warnings:
        warn(warning)
    if as_json:
        print_json(asdict(export))
        return
    absent = [omitted for omitted in export.left_out if omitted.cause != "words"]
    lines = [
        f"Left out {omitted.id} ({omitted.system}): {omitted.reason}" for omitted in absent[:_SHOWN]
    ]
    if len(absent) > _SHOWN:
        lines.append(f"{out / REPORT} lists {len(absent) - _SHOWN:,} more.")
    if untagged := len(export.left_out) - len(absent):
        lines.append(
            f"The words of {counted(untagged, 'document')} could not be tagged; "
            f"{out / REPORT} says why."
        )
    if export.checked_against:
        leaks = counted(
            sum(omitted.cause == "benchmark" for omitted in export.left_out), "document"
        )
        lines.append(f"Checked against {some_of(export.checked_against)}: {leaks} kept out.")
    lines.append(
        f"Exported {counted(export.documents, 'document')} to {out}, "
        f"{export.tagged_documents:,} with tagged words."
    )
    console.print("\n".join(lines), soft_wrap=True)
