"""The compact table of one system's scores."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.scores import Summary
from cord_pipeline.scoring.score_text import COLUMNS, describe_documents, summary_notes, total_rows


def print_summary(
    console: Console, summary: Summary, title: str, asked: Iterable[str] | None = None
) -> None:
    """`asked` names the protocols that were asked for, where that was not all of them."""
    path = "" if summary.input_path == DEFAULT_PATH else f", input path {summary.input_path}"
    console.print(Text(title + path, "bold"))
    unanswered = summary.statuses["failed"] or summary.statuses["missing"]
    console.print(Text(describe_documents(summary), "yellow" if unanswered else ""))
    if summary.totals:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index, name in enumerate(COLUMNS):
            table.add_column(name, justify="left" if index < 2 else "right", overflow="fold")
        for total in summary.totals:
            for row in total_rows(summary, total):
                table.add_row(*row, style="bold cyan" if row[0].endswith("*") else "")
        console.print()
        console.print(table)
    console.print()
    notes = summary_notes(summary, asked)
    width = max(len(subject) for subject, _ in notes)
    for subject, note in notes:
        # Unwrapped, so that a signature can be copied whole.
        console.print(Text.assemble((f"{subject:{width}}  ", "dim"), note), soft_wrap=True)
    for warning in summary.warnings:
        console.print(Text.assemble(("Warning: ", "bold yellow"), warning), soft_wrap=True)
