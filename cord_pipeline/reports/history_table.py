"""The history of rounds, in the terminal and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cord_pipeline.comparison.history import HistoryTable, Round
from cord_pipeline.comparison.result import signed_points
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.versions import Speed
from cord_pipeline.reports.comparison_table import VERDICT_STYLES
from cord_pipeline.reports.speed_table import speed_cells
from cord_pipeline.scoring.score_text import figure_name, points
from cord_pipeline.store.evaluations import evaluate_command

_WORD_COLUMNS = {"Round", "Parent", "Since", "Verdict", "Trend", "Hardware"}


def print_history(console: Console, tables: Sequence[HistoryTable]) -> None:
    for history in tables:
        signature = history.signature
        path = (
            "" if signature.input_path == DEFAULT_PATH else f", input path {signature.input_path}"
        )
        title = f"{signature.version}{path}: {signature.protocol}, {figure_name(history.figure)}"
        console.print(Text(title, "bold"), soft_wrap=True)
        if history.rounds:
            console.print(_table(_rows(history.rounds)), crop=False)
        else:
            console.print(f"No rounds yet. Run `{evaluate_command(signature.version, 'SYSTEM')}`.")
        console.print(Text(f"signature {signature}\n", "dim"), soft_wrap=True)
    if any(each.step and each.step.trend for history in tables for each in history.rounds):
        console.print("A trend is the same direction two rounds running. It is no verdict.")
    if len(tables) > 1:
        console.print("Scores in different tables are never compared.")


def history_json(tables: Sequence[HistoryTable]) -> dict[str, Any]:
    return {
        "tables": [
            {
                "version": history.signature.version,
                "input_path": history.signature.input_path,
                "protocol": history.signature.protocol,
                "figure": history.figure,
                "signature": str(history.signature),
                "rounds": [_round_json(each) for each in history.rounds],
            }
            for history in tables
        ]
    }


def _table(rows: Sequence[dict[str, str]]) -> Table:
    """Without the columns that are blank throughout, and never squeezed: each row is one line."""
    titles = [title for title in rows[0] if any(row[title] for row in rows)]
    widths = [max(map(cell_len, [title, *(row[title] for row in rows)])) for title in titles]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.width = sum(widths) + 2 * len(widths) - 2
    for title in titles:
        table.add_column(title, justify="left" if title in _WORD_COLUMNS else "right", no_wrap=True)
    for row in rows:
        styles = {"Verdict": VERDICT_STYLES.get(row["Verdict"], "")}
        table.add_row(*(Text(row[title], styles.get(title, "")) for title in titles))
    return table


def _rows(rounds: Sequence[Round]) -> list[dict[str, str]]:
    """`Since` is left out where every change is from the row above."""
    rows = [_cells(each) for each in rounds]
    if all(row["Since"] in ("", above["Round"]) for above, row in pairwise(rows)):
        return [{**row, "Since": ""} for row in rows]
    return rows


def _cells(own: Round) -> dict[str, str]:
    evaluation, total, step = own.evaluation, own.total, own.step
    speed = speed_cells(evaluation, own.speed or Speed())
    chance = total.figures.get("f1_chance") if total else None
    partial = total.partial_matches if total else None
    return {
        "Round": evaluation.system if own.status == "not evaluated" else evaluation.name,
        "Parent": evaluation.parent or "",
        "Score": points(total.value) if total else own.status,
        "95% interval": " to ".join(map(points, total.interval or ())) if total else "",
        "Chance": "" if chance is None else points(chance),
        "Partial": "" if partial is None else f"{partial:,}",
        "Unanswered": f"{own.unanswered:,}" if own.unanswered else "",
        "Change": signed_points(step.contrast.change) if step else "",
        "Since": step.since if step else "",
        "Verdict": step.contrast.verdict if step else "",
        "Trend": (step.trend or "") if step else "",
        **(speed if own.speed else dict.fromkeys(speed, "")),
    }


def _round_json(own: Round) -> dict[str, Any]:
    evaluation, total, step = own.evaluation, own.total, own.step
    ran = own.status != "not evaluated"
    return {
        "system": evaluation.system,
        "evaluation": evaluation.number if ran else None,
        "parent": evaluation.parent,
        "started_at": evaluation.started_at.isoformat(timespec="seconds") if ran else None,
        "status": own.status,
        "score": total and total.value,
        "interval": total and total.interval,
        "figures": total and dict(total.figures),
        "unanswered": own.unanswered if own.speed else None,
        "since": step and step.since,
        "change": step and step.contrast.change,
        "p": step and step.contrast.p,
        "verdict": step and step.contrast.verdict,
        "trend": step and step.trend,
        "hardware": evaluation.hardware if ran else None,
        **asdict(own.speed or Speed()),
    }
