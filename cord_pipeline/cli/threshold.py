"""`cord-pipeline threshold`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cord_pipeline.cli.options import (
    HomeOption,
    InputPathOption,
    JsonOption,
    SystemArgument,
    VersionArgument,
)
from cord_pipeline.cli.output import console, print_json
from cord_pipeline.files import replace_output
from cord_pipeline.formats.tabular.spreadsheet import BYTE_ORDER_MARK, csv_text
from cord_pipeline.review.thresholds import wording
from cord_pipeline.review.thresholds.advice import (
    SAMPLE_EVERY,
    Promise,
    advise,
    best_second,
    save_threshold,
)
from cord_pipeline.review.thresholds.study import Study, study_evaluation
from cord_pipeline.store.home import Home
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.terminal.threshold_view import advice_view, details_view


def command(
    version: VersionArgument,
    system: SystemArgument,
    max_error: Annotated[
        float, typer.Option(metavar="SHARE", help="Of what passes, such as 0.02 for 2%.")
    ],
    seconds: Annotated[
        list[str] | None,
        typer.Option("--second", metavar="SYSTEM", help="A second reader. May be repeated."),
    ] = None,
    keys: Annotated[
        list[str] | None,
        typer.Option("--key", metavar="KEY", help="Only this key or group. May be repeated."),
    ] = None,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each value's score, as CSV.")
    ] = None,
    save: Annotated[bool, typer.Option("--save", help="Keep it for the review queue.")] = False,
    sample_every: Annotated[
        int, typer.Option(metavar="N", help="One in N passing documents is still reviewed.")
    ] = SAMPLE_EVERY,
    details: Annotated[
        bool, typer.Option("--details", help="Show other thresholds, and the calibration.")
    ] = False,
    input_path: InputPathOption = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Say what may skip review, if at most this share of it may be wrong."""
    promise = Promise(max_error, tuple(keys or ()), sample_every)
    stored = StoredEvaluation.find(Home.find(home), version, system, input_path)
    readers = [
        StoredEvaluation.find(stored.home, version, name, stored.input_path)
        for name in seconds or ()
    ]
    study = study_evaluation(stored, readers)
    advice = advise(stored, study, promise)
    if scores:
        _write_scores(study, scores)
    number = save_threshold(stored, study, advice) if save else None
    best = None if readers else best_second(stored, promise.keys)
    if as_json:
        suggested = best and {"second": best[0], "errors_in_lowest_fifth": best[1]}
        print_json(asdict(advice) | {"suggested": suggested, "threshold": number})
        return
    console.print(advice_view(advice, None if readers else wording.second_reader_hint(best)))
    if details:
        console.print(details_view(advice))
    if number:
        queueing = wording.queue_command(advice.evaluation, advice.seconds, number)
        console.print(f"\nSaved as threshold {number}. Use it with:\n  {queueing}", soft_wrap=True)
    elif advice.documents.chosen or advice.values.chosen:
        console.print("\nNext: add --save to keep this threshold for the review queue.")
    else:
        console.print("\nNext: allow a higher error, narrow it with --key, or see --details.")


def _write_scores(study: Study, file: Path) -> None:
    rows = (
        (answer.signals.id, value.path, score)
        for answer in study.answers
        for value, score in zip(answer.signals.values, answer.scores, strict=True)
    )
    # Programs read this file, and many would take a byte order mark for a part of `id`.
    text = csv_text(("id", "path", "score"), rows).removeprefix(BYTE_ORDER_MARK)
    replace_output(file, text.encode(), marker=b"id,path,score")
