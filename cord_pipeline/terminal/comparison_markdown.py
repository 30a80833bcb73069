"""A comparison as a comment on a pull request."""

import re
from collections.abc import Iterable

from cord_pipeline.comparison import wording
from cord_pipeline.comparison.sections import Section, View

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
# GitHub acts on these even when escaped: it notifies people and links issues and addresses.
# It also draws the `:100:` in `1:100:7` as an emoji.
_REFERENCE = re.compile(
    r"(?<!\w)[@#](?=\w)|#(?=\d)|@(?=[\w-]+\.\w)|:(?=//|[\w+-]+:)|(?<=www)(?=\.)"
)


def view_markdown(view: View) -> str:
    gate = wording.GATE_SAYS[view.outcome]
    remarks = [
        *view.reasons,
        *filter(None, [view.remark]),
        *(f"Warning: {warning}" for warning in view.warnings),
    ]
    blocks = [
        f"### {view.verdict.capitalize()}: the gate {gate}",
        f"**{_text(view.sentence)}**",
        "\n".join(f"- {_text(remark)}" for remark in remarks),
        _table(Section("", ("", ""), list(view.detailed_overview))),
        *map(_folded, view.sections),
    ]
    return "\n\n".join(filter(None, blocks))


def _folded(section: Section) -> str:
    """Open only where something is worse."""
    worse = section.has_verdicts and any(row[-1] == "worse" for row in section.rows)
    start = f"<details{' open' * worse}><summary>{section.title}</summary>"
    return "\n\n".join(filter(None, [start, _table(section), _text(section.note), "</details>"]))


def _table(section: Section) -> str:
    rules = ("--:" if index in section.figures else "---" for index in range(len(section.columns)))
    lines = [_row(section.columns), f"|{'|'.join(rules)}|", *map(_row, section.rows)]
    return "\n".join(lines)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return _REFERENCE.sub("\\g<0>\N{ZERO WIDTH SPACE}", escaped)
