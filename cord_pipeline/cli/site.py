"""`cord-pipeline site`"""

from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.cli.options import HomeOption
from cord_pipeline.cli.output import console, warn
from cord_pipeline.orchestration.launching import launch_site
from cord_pipeline.publishing.contents import Language
from cord_pipeline.store.home import Home


def command(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new folder, or one that `site` wrote.")
    ],
    version: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A version to show. May be repeated. Default: all."),
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A SYSTEM or SYSTEM@2. May be repeated. Default: all."),
    ] = None,
    lang: Annotated[Language, typer.Option(help="The page's language.")] = "en",
    public: Annotated[
        list[str] | None,
        typer.Option(metavar="VERSION", help="Anyone may see its values. May be repeated."),
    ] = None,
    figures_only: Annotated[
        bool,
        typer.Option("--figures-only", help="Publish no value, id, note or slice name."),
    ] = False,
    home: HomeOption = None,
) -> None:
    """Write the static benchmark page, with values and folders for the public versions."""
    page, advice = launch_site(
        Home.find(home),
        out,
        versions=version or (),
        systems=system or (),
        lang=lang,
        public=public or (),
        figures_only=figures_only,
    )
    console.print(f"The page is at {page}", soft_wrap=True)
    for sentence in advice:
        warn(sentence)
