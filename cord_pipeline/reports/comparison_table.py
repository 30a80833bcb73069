"""A comparison in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cord_pipeline.comparison.result import Comparison
from cord_pipeline.reports.comparison_sections import Section, overview, sections
from cord_pipeline.reports.explain_style import shown

VERDICT_STYLES = {"better": "bold green", "worse": "bold red", "warning": "bold yellow"}


def print_comparison(console: Console, comparison: Comparison) -> None:
    """The verdict comes first and the gate last, where a CI log ends."""
    style = VERDICT_STYLES.get(comparison.verdict if comparison.gate_passed else "worse", "bold")
    console.print(Text(comparison.sentence, style), soft_wrap=True)
    lines = [*overview(comparison), ("signature", str(comparison.signature))]
    width = max(len(subject) for subject, _ in lines)
    for subject, line in lines:
        console.print(Text.assemble((f" {subject:{width}}  ", "dim"), line), soft_wrap=True)
    for section in sections(comparison):
        console.print(Text(f"\n{section.title}", "bold"))
        console.print(_table(section))
        if section.note:
            console.print(Text(section.note, "dim"), soft_wrap=True)
    console.print()
    if comparison.disagreement:
        console.print(Text(comparison.disagreement, "yellow"), soft_wrap=True)
    for warning in comparison.warnings:
        console.print(Text.assemble(("Warning: ", "bold yellow"), warning), soft_wrap=True)
    if comparison.gate_passed:
        console.print(Text("The gate passes.", "bold green"))
    else:
        console.print(Text("The gate fails.", "bold red"))
    for reason in comparison.reasons:
        console.print(Text(f" {reason}"), soft_wrap=True)


def _table(section: Section) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(section.columns):
        is_figure = index in section.figures
        table.add_column(Text(name), justify="right" if is_figure else "left", overflow="fold")
    for row in section.rows:
        style = VERDICT_STYLES.get(row[-1]) if section.has_verdicts else None
        table.add_row(*map(shown, row), style=style)
    return table
