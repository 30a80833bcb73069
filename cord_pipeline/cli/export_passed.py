"""`cord-pipeline export-passed`"""

from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.cli.options import HomeOption
from cord_pipeline.cli.output import console, warn
from cord_pipeline.review.export.passed import export_passed
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store.home import Home


def command(
    out: Annotated[Path, typer.Option(metavar="FILE", help="JSON Lines, one answer a line.")],
    system: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this system's answers.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Write the answers that passed a threshold, apart from reviewed work."""
    written = counted(export_passed(Home.find(home), out, system, warn), "answer")
    console.print(f"Exported {written} to {out}. No person has checked them.", soft_wrap=True)
