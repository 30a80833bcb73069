"""`cord-pipeline compare`."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.cli.options import (
    ConfigOption,
    DetailsOption,
    EncodingOption,
    HomeOption,
    InputPathOption,
    JsonOption,
    SchemaOption,
    ToleranceOption,
    reads_answers,
)
from cord_pipeline.cli.output import console, messages, print_json, warn
from cord_pipeline.comparison.disputes.result import JudgedComparison
from cord_pipeline.comparison.disputes.wording import judged_json, judged_view
from cord_pipeline.comparison.files import compare_sources
from cord_pipeline.comparison.result import Comparison
from cord_pipeline.comparison.rounds import DEFAULT_GATE, GateOptions
from cord_pipeline.comparison.sections import comparison_view
from cord_pipeline.comparison.side_by_side.pair import ComparedPair
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions
from cord_pipeline.store.home import Home
from cord_pipeline.terminal.comparison_markdown import view_markdown
from cord_pipeline.terminal.comparison_table import print_view

_VERSION_NAME = re.compile(r"[^/]+-v[0-9]+")


@reads_answers
def command(
    benchmark: Annotated[
        str,
        typer.Argument(
            metavar="LABELS|VERSION", help="A labels file or folder, or a version in the home."
        ),
    ],
    baseline: Annotated[
        str,
        typer.Argument(metavar="BASELINE", help="The answers to beat; on a version, SYSTEM[@N]."),
    ],
    candidate: Annotated[
        str, typer.Argument(metavar="CANDIDATE", help="The new answers; on a version, SYSTEM[@N].")
    ],
    gate: Annotated[
        bool, typer.Option("--gate", help="Exit 1 if the gate fails or is undecided.")
    ] = False,
    tolerance: ToleranceOption = DEFAULT_GATE.tolerance,
    critical: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="Hold this key to the tolerance too. Repeatable."),
    ] = None,
    protocol: Annotated[
        str | None, typer.Option("--protocol", metavar="NAME", help="Default: the headline.")
    ] = None,
    input_path: InputPathOption = None,
    details: DetailsOption = False,
    as_json: JsonOption = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print a comment for a pull request.")
    ] = False,
    html: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            help="Also write the rounds beside the page, as one file.",
        ),
    ] = None,
    config: ConfigOption = None,
    schema: SchemaOption = None,
    encoding: EncodingOption = None,
    reading_options: ReadingOptions = AS_FOUND,
    home: HomeOption = None,
) -> None:
    """Say whether a candidate is better than a baseline, from three files or in a home."""
    if as_json and markdown:
        raise InputError("--json and --markdown each take the whole output. Choose one.")
    options = GateOptions(protocol, tolerance, critical or ())
    place = Home.find(home)
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--html {html} would not open in a browser. End its name in .html.")
    compared: ComparedPair | JudgedComparison
    if of_files := _names_files(place, benchmark, baseline, candidate):
        compared = compare_sources(
            Path(benchmark),
            (Path(baseline), Path(candidate)),
            options,
            reading_options,
            config=config,
            schema=schema,
            input_path=input_path,
            encoding=encoding,
        )
    elif config or schema or encoding or reading_options != AS_FOUND:
        raise InputError(
            f"{benchmark} is frozen with its config, and its answers are read already. Give "
            "--config and --schema to `freeze`, and the options for reading answers to `evaluate`."
        )
    else:
        compared = compare_stored(place, benchmark, baseline, candidate, input_path, options)
    if isinstance(compared, JudgedComparison):
        if html:
            raise InputError(
                f"{benchmark} has no labels for --html to show beside the answers. Leave it out, "
                "and see the disputes under Rounds in `cord-pipeline review`."
            )
        view, report = judged_view(compared), partial(judged_json, compared)
    else:
        view = comparison_view(compared.comparison)
        report = partial(Comparison.to_dict, compared.comparison)
        if html:
            _write_html(html, compared, Path(benchmark) if of_files else place)
    if as_json:
        print_json(report())
    elif markdown:
        print(view_markdown(view))
    else:
        print_view(console, view, details=details)
    if gate and view.outcome != "passed":
        raise typer.Exit(1)


def _write_html(file: Path, pair: ComparedPair, origin: Home | Path) -> None:
    """`origin` is the home, or the labels."""
    from cord_pipeline.web.rounds.offline import without_outside_files, write_comparison

    if isinstance(origin, Home):
        from cord_pipeline.web.rounds.stored import round_history

        pictured = write_comparison(file, pair, round_history(origin, pair.comparison.signature))
    else:
        pictured = write_comparison(file, without_outside_files(pair, origin, warn))
    pages = f", and the pages of {pictured:,} of them" if pictured else ""
    messages.print(f"Wrote {file}. It holds the documents' values{pages}.", soft_wrap=True)


def _names_files(home: Home, first: str, *rounds: str) -> bool:
    """Tell paths from names. In a home, `invoices-v1` is the version and `./invoices-v1` a path."""
    if _VERSION_NAME.fullmatch(first):
        return Path(first).exists() and not home.database.exists()
    return "/" in first or "." in first or any(Path(name).exists() for name in (first, *rounds))


def compare_stored(
    home: Home,
    version_name: str,
    baseline: str,
    candidate: str,
    input_path: str | None = None,
    options: GateOptions = DEFAULT_GATE,
) -> ComparedPair | JudgedComparison:
    # Imported here, so that comparing files needs no DuckDB.
    from cord_pipeline.comparison.disputes.judging import Judging
    from cord_pipeline.comparison.pairs import find_pair
    from cord_pipeline.comparison.stored import StoredRounds
    from cord_pipeline.store.database import reading
    from cord_pipeline.store.versions import find_version

    version = find_version(home, version_name, with_unlabelled=True)
    if not version.has_labels:
        return Judging.find(home, version_name, baseline, candidate, input_path).compare(options)
    with reading(home) as db:
        old, new, path = find_pair(db, version, baseline, candidate, input_path)
    return StoredRounds(home, version, path).pair(old, new, options)
