"""A comparison in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cord_pipeline.comparison import wording
from cord_pipeline.comparison.sections import Section, View, first_few
from cord_pipeline.terminal.explain.style import shown

VERDICT_STYLES = {"better": "bold green", "worse": "bold red"}
OUTCOME_STYLES = {"passed": "bold green", "undecided": "bold yellow", "failed": "bold red"}

_LONGEST_LINE = 1000


def print_view(console: Console, view: View, *, details: bool = False) -> None:
    """Print the verdict and the gate first. Without `details`, all of it fits one screen."""

    def say(text: str, style: str = "", start: Text | str = "") -> None:
        console.print(Text.assemble(start, shown(text, style, _LONGEST_LINE)), soft_wrap=True)

    reasons, warnings = view.reasons, view.warnings
    say(view.sentence, "bold")
    say(wording.gate_sentence(view.outcome), OUTCOME_STYLES[view.outcome])
    for reason in reasons if details else first_few(reasons):
        say(reason, start=" ")
    console.print()
    lines = view.detailed_overview if details else view.overview
    width = max(len(subject) for subject, _ in lines)
    for subject, line in lines:
        say(line, start=Text(f" {subject:{width}}  ", "dim"))
    for section in view.sections if details else ():
        console.print(Text(f"\n{section.title}", "bold"))
        console.print(_table(section))
        if section.note:
            say(section.note, "dim")
    console.print()
    if view.remark:
        say(view.remark, "yellow")
    for warning in warnings if details else first_few(warnings):
        say(warning, start=Text("Warning: ", "bold yellow"))
    if view.more and not details:
        say(f"Add --details for {view.more}.", "dim")


def _table(section: Section) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(section.columns):
        is_figure = index in section.figures
        table.add_column(Text(name), justify="right" if is_figure else "left", overflow="fold")
    for row in section.rows:
        style = VERDICT_STYLES.get(row[-1]) if section.has_verdicts else None
        table.add_row(*map(shown, row), style=style)
    return table
