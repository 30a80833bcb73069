"""Writes `docs/reference/commands.md` from the commands' own options. `make docs` runs it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from cord_pipeline.cli.main import COMMANDS, build_app

PAGE = Path(__file__).parent / "reference" / "commands.md"
OPENING = """# Commands

`make docs` writes this page from the code. Each command that uses a home takes `--home DIR`, which
is otherwise `$CORD_PIPELINE_HOME` or `./data`.

| Exit status | Meaning |
|---|---|
| 0 | Done. |
| 1 | A gate, a leak check or a verification did not say yes. |
| 2 | Bad input, or a system that could not run. |
"""


def page_text() -> str:
    sections = [OPENING]
    for name in COMMANDS:
        program: Any = typer.main.get_command(build_app([name]))
        sections += _sections(name, program.commands[name])
    return "\n".join(sections)


def _sections(name: str, command: Any) -> Iterator[str]:
    rows = [_row(parameter) for parameter in command.params if parameter.name != "home"]
    table = "\n| Takes | Meaning |\n|---|---|\n" + "".join(rows) if rows else ""
    yield f"## {name}\n\n{' '.join((command.help or '').split())}\n{table}"
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from _sections(f"{name} {inner_name}", inner)


def _row(parameter: Any) -> str:
    flags = [flag for flag in (*parameter.opts, *parameter.secondary_opts) if flag[0] == "-"]
    written = " ".join(filter(None, [", ".join(flags), parameter.metavar])) or parameter.name
    default = f" Default: `{parameter.default}`." if parameter.default else ""
    cells = (f"`{written}`", f"{parameter.help or ''}{default}")
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


if __name__ == "__main__":
    PAGE.write_text(page_text(), "utf-8")
