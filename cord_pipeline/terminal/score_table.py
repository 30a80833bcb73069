"""One system's score in the terminal: the answer first, and every protocol on request."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.text import Text

from cord_pipeline.model.scores import Judgement, Summary
from cord_pipeline.scoring import score_text
from cord_pipeline.scoring.protocols.registry import find_protocol
from cord_pipeline.terminal.explain.style import new_table, shown

_COSTLIEST = 3
_LONGEST_LINE = 1000


def print_summary(
    console: Console,
    summary: Summary,
    name: str,
    unmatched: Iterable[Judgement] = (),
    asked: Sequence[str] | None = None,
    *,
    details: bool = False,
) -> None:
    """`unmatched` is under the leading protocol. `asked` names the protocols that were chosen."""
    sentence = score_text.answer_sentence(summary, name)
    console.print(shown(sentence, "bold", _LONGEST_LINE), soft_wrap=True)
    unanswered = summary.statuses["failed"] or summary.statuses["missing"]
    console.print(Text(score_text.describe_documents(summary), "yellow" if unanswered else ""))
    console.print()
    notes = list(_costliest(summary, unmatched))
    if details or asked:
        _print_table(console, summary)
        notes += score_text.summary_notes(summary, asked)
    else:
        lead = summary.lead
        notes.insert(0, ("measure", f"{score_text.figure_name(lead.main)} under {lead.protocol}"))
        notes += score_text.cautionary_notes(summary)
    width = max(len(subject) for subject, _ in notes)
    for subject, note in notes:
        # Unwrapped, so that a signature can be copied whole.
        line = Text.assemble((f" {subject:{width}}  ", "dim"), shown(note, longest=_LONGEST_LINE))
        console.print(line, soft_wrap=True)
    for warning in summary.warnings:
        console.print(Text.assemble(("Warning: ", "bold yellow"), warning), soft_wrap=True)


def _costliest(summary: Summary, unmatched: Iterable[Judgement]) -> Iterator[tuple[str, str]]:
    """Name the causes and keys that lose the most points, or the most values where none add up."""
    causes, keys = Counter[str](), Counter[str]()
    for judgement in unmatched:
        causes[judgement.cause or ""] += 1
        keys[judgement.key] += 1
    if not (total := causes.total()):
        return
    in_points = find_protocol(summary.lead.protocol).gives_causes
    lost = 1 - (summary.lead.value or 0)
    for subject, counts in (("cause", causes), ("key", keys)):
        ranked = sorted(filter(None, counts), key=lambda name: (-counts[name], name))[:_COSTLIEST]
        if in_points:
            costs = (f"{name} {score_text.points(lost * counts[name] / total)}" for name in ranked)
            yield f"points lost, by {subject}", ", ".join(costs)
        elif ranked:
            yield f"unmatched, by {subject}", ", ".join(f"{n} {counts[n]:,}" for n in ranked)


def _print_table(console: Console, summary: Summary) -> None:
    if not summary.totals:
        return
    table = new_table([">" * (at > 1) + name for at, name in enumerate(score_text.COLUMNS)])
    for total in summary.totals:
        for row in score_text.total_rows(summary, total):
            table.add_row(*row, style="bold cyan" if row[0].endswith("*") else "")
    console.print(table)
    console.print()
