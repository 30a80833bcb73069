"""Results go to standard output; progress, warnings and errors go to standard error."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from cord_pipeline.model.progress import Progress

# Markup is off because users' values may look like it. Style with `rich.text.Text`.
console = Console(markup=False, highlight=False, emoji=False)
messages = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_json(content: object) -> None:
    print(json.dumps(content, ensure_ascii=False, indent=2, allow_nan=False))


def print_next(*words: str, details: str | None = None) -> None:
    """Name the command that usually follows, and what `--details` would have added."""
    more = f" Add --details for {details}." if details else ""
    command = shlex.join(["cord-pipeline", *words])
    console.print(Text(f"\nNext: `{command}`.{more}", "dim"), soft_wrap=True)


def complain(message: str) -> None:
    messages.print(Text.assemble(("Error: ", "bold red"), message), soft_wrap=True)


def warn(message: str) -> None:
    messages.print(Text.assemble(("Warning: ", "bold yellow"), message), soft_wrap=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each description. They show only on a terminal, and vanish at the end."""
    from rich import progress

    bars: dict[str, progress.TaskID] = {}
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=messages,
        transient=True,
        disable=not messages.is_terminal,
    ) as display:

        def report(description: str, done: int, total: int) -> None:
            if description not in bars:
                bars[description] = display.add_task(description)
            display.update(bars[description], completed=done, total=total)

        yield report
