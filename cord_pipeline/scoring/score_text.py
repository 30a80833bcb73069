"""Scores in words, for the terminal and for printing a result."""

from collections.abc import Iterable

from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.scores import NORMALIZED, Summary, Total
from cord_pipeline.scoring.totals import LEFT_OUT, left_out, named_totals, not_applicable

UNDEFINED = "–"
COLUMNS = ("protocol", "figure", "score", "95% interval", "precision", "recall")

_LACKING = {"values": "no values", "keys": "no keys", "tags": "no word tags"}


def points(figure: float | None) -> str:
    """Write a figure from 0 to 1 as points out of 100."""
    return UNDEFINED if figure is None else f"{_rounded_points(figure):.1f}"


def signed_points(change: float | None) -> str:
    return "" if change is None else f"{_rounded_points(change):+.1f}"


def _rounded_points(figure: float) -> float:
    # Twice, so that the last bits of a sum cannot decide a tie. Adding zero turns -0.0 into 0.0.
    return round(round(100 * float(figure), 10), 1) + 0.0


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def figure_name(figure: str) -> str:
    return figure.replace("f1", "F1").replace("_", ", ")


def total_rows(summary: Summary, total: Total) -> list[tuple[str, ...]]:
    """The main figure under `COLUMNS`, then the same with another averaging if there is one."""
    stem = total.main.partition("_")[0]
    mark = " *" if total.protocol == summary.headline else ""
    interval = " to ".join(map(points, total.interval)) if total.interval else UNDEFINED
    rows = []
    for averaging in sorted(("macro", "pooled"), key=lambda name: name != total.averaging):
        if (figure := f"{stem}_{averaging}") in total.figures:
            parts = (f"precision_{averaging}", f"recall_{averaging}")
            is_main = figure == total.main
            rows.append(
                (
                    total.protocol + mark if is_main else "",
                    figure_name(figure),
                    points(total.figures[figure]),
                    interval if is_main else "",
                    *(points(total.figures[p]) if p in total.figures else "" for p in parts),
                )
            )
    return rows


def answer_sentence(summary: Summary, name: str, total: Total | None = None) -> str:
    """Say the score with its interval, and how many documents need no correction."""
    documents = counted(summary.documents, "document")
    if not summary.totals or (lead := total or summary.lead).value is None:
        return f"{name} has no score on these {documents}."
    path = "" if summary.input_path == DEFAULT_PATH else f" on input path {summary.input_path}"
    interval = f" (95% interval {' to '.join(map(points, lead.interval))})" if lead.interval else ""
    opening = f"{name} scores {points(lead.value)}{interval}{path}"
    normalized = summary.total(NORMALIZED)
    if not normalized or (exact := normalized.figures["exact_documents"]) is None:
        return f"{opening} on {documents}."
    share = points(exact).removesuffix(".0")
    return f"{opening}, and {share}% of {documents} need no correction."


def describe_documents(summary: Summary) -> str:
    statuses = ", ".join(f"{n:,} {status}" for status, n in summary.statuses.items() if n)
    return f"{counted(summary.documents, 'document')}: {statuses}"


def summary_notes(summary: Summary, asked: Iterable[str] | None = None) -> list[tuple[str, str]]:
    """What stands under the table, as a subject and a line about it."""
    notes = []
    if summary.total(summary.headline):
        notes.append(("*", "the headline"))
    for total in summary.totals:
        if "f1_chance" in total.figures:
            chance = points(total.figures["f1_chance"])
            notes.append(("chance", f"{chance} under {total.name}, with other documents' answers"))
        if total.partial_matches is not None:
            partial = counted(total.partial_matches, "label value")
            notes.append(("partial matches", f"{partial} found only inside a longer value"))
        if (exact := total.figures.get("exact_documents")) is not None:
            notes.append(("exact documents", f"{points(exact)}% need no correction"))
    aligned = [
        f"{points(total.figures['aligned_pooled'])} under {name}"
        for name, total in named_totals(summary).items()
        if "aligned_pooled" in total.figures
    ]
    if aligned:
        notes.append(("aligned, pooled", ", ".join(aligned)))
    absent = not_applicable(summary, asked)
    for need, reason in _LACKING.items():
        if names := [protocol.name for protocol in absent if protocol.needs == need]:
            notes.append(("not applicable", f"{', '.join(names)} ({reason})"))
    return notes + cautionary_notes(summary, asked)


def cautionary_notes(summary: Summary, asked: Iterable[str] | None = None) -> list[tuple[str, str]]:
    """List what was passed over or repaired, and the signature. No score is shown without them."""
    notes = []
    if summary.ignored_keys:
        ignored = (f"{key!r} × {times:,}" for key, times in summary.ignored_keys.items())
        notes.append(("ignored keys", f"{some_of(ignored)} (no label has them)"))
    notes += [("left out", f"{p.name} {LEFT_OUT}") for p in left_out(summary, asked)]
    if summary.repairs:
        notes.append(("repairs", ", ".join(f"{r} × {n:,}" for r, n in summary.repairs.items())))
    if summary.totals:
        notes.append(("signature", str(summary.signature(summary.lead))))
    return notes


def summary_text(summary: Summary, asked: Iterable[str] | None = None) -> str:
    """The score table as plain text."""
    lines = [answer_sentence(summary, "The system"), describe_documents(summary), ""]
    if rows := [row for total in summary.totals for row in total_rows(summary, total)]:
        widths = [max(map(len, column)) for column in zip(COLUMNS, *rows, strict=True)]
        layout = "  ".join(f"{{:{'<' if i < 2 else '>'}{w}}}" for i, w in enumerate(widths))
        lines += [*(layout.format(*row).rstrip() for row in (COLUMNS, *rows)), ""]
    notes = summary_notes(summary, asked)
    width = max(len(subject) for subject, _ in notes)
    lines += [f"{subject:{width}}  {note}" for subject, note in notes]
    return "\n".join(lines + [f"Warning: {warning}" for warning in summary.warnings])
