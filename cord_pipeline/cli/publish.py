"""`cord-pipeline publish`"""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from cord_pipeline.cli.options import HomeOption, InputPathOption, SystemArgument, VersionArgument
from cord_pipeline.cli.output import console, warn
from cord_pipeline.comparison.disputes.judging import Judging
from cord_pipeline.formats.files import document_files
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.orchestration.launching import launch_disclosure
from cord_pipeline.publishing.contents import Language
from cord_pipeline.publishing.judged.folder import publish_judged
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import find_version


def command(
    version: VersionArgument,
    system: SystemArgument,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new folder, or one that `publish` wrote.")
    ],
    against: Annotated[
        str | None,
        typer.Option(metavar="BASELINE", help="On a version without labels: the round to beat."),
    ] = None,
    lang: Annotated[Language, typer.Option(help="Of the README and the categories.")] = "en",
    conditions: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="How the system was run. May be repeated."),
    ] = None,
    licence: Annotated[
        str | None,
        typer.Option(
            "--licence", "--license", metavar="TEXT", help="The data's licence, if not as frozen."
        ),
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Anyone may see this version's labels and answers.")
    ] = False,
    figures_only: Annotated[
        bool, typer.Option("--figures-only", help="Publish no value, even of a public version.")
    ] = False,
    input_path: InputPathOption = None,
    home: HomeOption = None,
) -> None:
    """Write the disclosure folder of an evaluation. It has values only if they are public."""
    place = Home.find(home)
    options: dict[str, Any] = {
        "lang": lang,
        "conditions": "\n".join(conditions) if conditions else None,
        "licence": licence,
        "public": public,
        "figures_only": figures_only,
    }
    if against:
        judging = Judging.find(place, version, against, system, input_path)
        files, advice = publish_judged(judging, out, **options)
    elif find_version(place, version, with_unlabelled=True).has_labels:
        files, advice = launch_disclosure(
            place, version, system, out, input_path=input_path, **options
        )
    else:
        raise InputError(
            f"{version} has no labels, so {system} has no score to publish. To publish its "
            "comparison with another round, name that with --against BASELINE."
        )
    console.print(f"Published in {out}: {', '.join(file.name for file in files)}", soft_wrap=True)
    again = shlex.join(["cord-pipeline", "verify", str(out)])
    console.print(f"Anyone can check it with: {again}", soft_wrap=True)
    if advice:
        warn(advice)
    found = {str(file.relative_to(out)) for file in document_files(out)}
    if others := sorted(found - {file.name for file in files}):
        warn(f"{out} also holds {some_of(others)}, which `verify` will refuse. Move them out.")
