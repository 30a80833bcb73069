"""What `evaluate` prints."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from cord_pipeline.evaluation.summaries import split_speed
from cord_pipeline.model.documents import name_document
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.predictions import RunFacts
from cord_pipeline.model.versions import SAVED, Evaluation
from cord_pipeline.store.evaluations import resume_command
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.systems.speed_columns import speed_cells
from cord_pipeline.terminal.score_table import print_summary


def print_summaries(
    console: Console, on_paths: Sequence[StoredEvaluation], *, details: bool = False
) -> None:
    for index, stored in enumerate(on_paths):
        if index:
            console.print()
        unmatched = stored.judgements(stored.summary.lead.protocol, matched=False)
        name = stored.evaluation.full_name
        print_summary(console, stored.summary, name, unmatched, details=details)


def print_run(
    console: Console, evaluation: Evaluation, answers: Sequence[RunFacts], verdicts: Sequence[str]
) -> None:
    """Print the speed, the documents without an answer, and the verdicts."""
    if lines := [*_speeds(evaluation, answers), *_gaps(evaluation, answers)]:
        console.print(Text("\n".join(["", *lines])), soft_wrap=True)
    if verdicts:
        console.print(Text("\n".join(["", *verdicts]), "bold"), soft_wrap=True)


def _speeds(evaluation: Evaluation, answers: Sequence[RunFacts]) -> list[str]:
    whole, by_path = split_speed(evaluation, answers)
    unplaced = replace(evaluation, hardware=None)
    rows = {
        f"Input path {path} · ": speed_cells(unplaced, path_speed)
        for path, path_speed in by_path.items()
    }
    rows["All input paths · " if by_path else ""] = speed_cells(evaluation, whole)
    return [
        start + " · ".join(f"{title}: {text}" for title, text in cells.items() if text)
        for start, cells in rows.items()
        if any(cells.values())
    ]


def _gaps(evaluation: Evaluation, answers: Sequence[RunFacts]) -> list[str]:
    lines = []
    if evaluation.carried_over:
        lines.append(f"Carried over from another version: {evaluation.carried_over:,} answers.")
    named = [(name_document((facts.input_path, facts.id)), facts) for facts in answers]
    if missing := [name for name, facts in named if facts.status == "missing"]:
        lines.append(f"Missing, and scored as empty: {some_of(missing, 10)}.")
    errors = Counter(answer.err for answer in answers if answer.err is not None)
    for error, _ in errors.most_common(3):
        failed = (name for name, facts in named if facts.err == error)
        lines.append(f"Failed on {some_of(failed, 10)}: {' '.join(error.split())[:300]}")
    if len(errors) > 3:
        lines.append("The table raw_predictions has the other errors.")
    if errors and evaluation.kind != SAVED:
        lines.append(f"To run only those again: {resume_command(evaluation)} --retry-failed")
    return lines
