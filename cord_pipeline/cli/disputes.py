"""`cord-pipeline disputes`."""

import getpass
import shlex
from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.cli.options import EncodingOption, HomeOption, InputPathOption, JsonOption
from cord_pipeline.cli.output import console, messages, print_json, progress_bars, warn
from cord_pipeline.comparison.disputes import sheets
from cord_pipeline.comparison.disputes.judging import Judging
from cord_pipeline.comparison.disputes.result import JudgedComparison
from cord_pipeline.comparison.disputes.wording import (
    disputes_command,
    judged_json,
    judged_view,
    sentence,
)
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store.home import Home
from cord_pipeline.terminal.comparison_table import print_view


def command(
    version: Annotated[str, typer.Argument(metavar="VERSION", help="A version without labels.")],
    baseline: Annotated[str, typer.Argument(metavar="BASELINE", help="The round to beat.")],
    candidate: Annotated[str, typer.Argument(metavar="CANDIDATE", help="The new round.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the open disputes as .xlsx, .csv or .jsonl."),
    ] = None,
    documents: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Take only the next N documents that have any."),
    ] = None,
    rulings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Store the rulings of a filled-in file.")
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who made them. Default: your login.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="SYSTEM", help="Let a third system rule. That makes no verdict."),
    ] = None,
    input_path: InputPathOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Judge where two rounds disagree: write the open disputes to a file, or store its rulings."""
    if documents and not (out or model):
        raise InputError("--documents says how many to take. Give it with --out or --model.")
    judging = Judging.find(Home.find(home), version, baseline, candidate, input_path)
    said = []
    if rulings:
        said.append(_store(judging, rulings, judge or _login(), encoding))
    if model:
        said.append(_ask_model(judging, model, documents))
    comparison = judging.compare()
    if out:
        said.append(_write(comparison, out, documents))
    for line in said:
        (messages if as_json else console).print(line, soft_wrap=True)
    if as_json:
        print_json(judged_json(comparison))
    elif out:
        console.print(sentence(comparison), soft_wrap=True)
    else:
        print_view(console, judged_view(comparison)._replace(more=None))


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise InputError("A ruling needs its judge's name. Give it with --judge NAME.") from None


def _store(judging: Judging, file: Path, judge: str, encoding: str | None) -> str:
    decisions = sheets.read_sheet(file, judging.pool, encoding)
    if not decisions:
        warn(f"{file} has no ruling. Fill in its column `ruling`, and save it.")
    new, changed, repeated = judging.rule_all(judge, decisions)
    said = f"Stored {counted(new + changed, 'ruling')} by {judge}."
    said += f" {changed:,} replaced an earlier one." * bool(changed)
    return said + f" {repeated:,} had been stored before." * bool(repeated)


def _ask_model(judging: Judging, model: str, documents: int | None) -> str:
    from cord_pipeline.comparison.disputes.model_judge import judge_by_model

    with progress_bars() as progress:
        made, failures = judge_by_model(judging, model, documents, progress)
    if failures:
        why = next((f" ({answer.err[:200]})" for answer in failures if answer.err), "")
        warn(f"{model} gave no fields for {some_of(a.id for a in failures)}{why}, so no ruling.")
    return f"Stored {counted(made, 'model-labelled ruling')} by {model}."


def _write(comparison: JudgedComparison, out: Path, documents: int | None) -> str:
    pool, choices = comparison.assessment.pool, comparison.assessment.choices
    sheets.check_sheet_path(out, pool, choices)
    rows = sheets.sheet_rows(pool, choices, documents)
    sheets.write_sheet(out, rows)
    if not rows:
        return f"No dispute is open, so {out} has no row."
    needed = sum(row.get("needed") != "no" for row in rows)
    size = f"{counted(len(rows), 'dispute')} of {counted(len({r['id'] for r in rows}), 'document')}"
    optional = f" Only the first {needed:,} are needed." * (0 < needed < len(rows))
    return (
        f"Wrote {size} to {out}.{optional}\n"
        "From the top, put a, b, both, neither or skip under `ruling`, and stop when you like. "
        f"Then run `{disputes_command(comparison)} --rulings {shlex.quote(str(out))}`."
    )
