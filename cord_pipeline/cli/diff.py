"""`cord-pipeline diff`"""

from typing import Annotated

import typer

from cord_pipeline.benchmarks.differences import differences
from cord_pipeline.cli.options import HomeOption, JsonOption
from cord_pipeline.cli.output import console, print_json
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version, load_documents
from cord_pipeline.terminal.version_view import print_differences


def command(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A version, such as invoices-v1.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Another, such as invoices-v2.")],
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show the documents, labels, files and config that differ between two versions."""
    place = Home.find(home)
    before, after = (
        find_version(place, name, with_withdrawn=True, with_unlabelled=True) for name in (old, new)
    )
    found = differences(before, load_documents(place, old), after, load_documents(place, new))
    if as_json:
        print_json(
            {"old": old, "new": new, "differences": [difference._asdict() for difference in found]}
        )
    else:
        print_differences(console, old, new, found)
