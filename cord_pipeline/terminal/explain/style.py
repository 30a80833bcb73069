"""What the views of `explain` share: sections, tables, and users' values made safe to print."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from rapidfuzz.distance import Indel
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

Cell = str | Text

# A value must not move the cursor or turn the line around.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def shown(text: str | None, style: str = "", longest: int = 120) -> Text:
    visible = _CONTROL.sub(lambda found: "↵" if found[0] == "\n" else "·", text or "")
    return Text(visible if len(visible) <= longest else visible[: longest - 1] + "…", style)


def differences(label: str, predicted: str, longest: int = 120) -> tuple[Text, Text]:
    """Both texts, with the characters that the other lacks marked."""
    left, right = shown(label, longest=longest), shown(predicted, longest=longest)
    for change in Indel.opcodes(left.plain, right.plain):
        if change.tag != "equal":
            left.stylize("bold underline green", change.src_start, change.src_end)
            right.stylize("bold underline red", change.dest_start, change.dest_end)
    return left, right


def new_table(columns: Sequence[str]) -> Table:
    """A column whose name starts with `>` holds numbers; with `=`, text that never wraps."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in columns:
        table.add_column(
            name.lstrip(">="),
            justify="right" if name.startswith(">") else "left",
            no_wrap=name.startswith((">", "=")),
            overflow="fold",
        )
    return table


def print_section(
    console: Console,
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    limit: int | None = None,
) -> None:
    """A titled table of the first `limit` rows, or nothing where there are none."""
    remaining = iter(rows)
    if not (listed := list(islice(remaining, limit))):
        return
    table = new_table(columns)
    for row in listed:
        table.add_row(*row)
    console.print()
    console.print(Text(title, "bold cyan"))
    console.print(table)
    if rest := sum(1 for _ in remaining):
        console.print(
            Text(f"and {rest:,} more; --limit {len(listed) + rest} shows them all", "dim")
        )
