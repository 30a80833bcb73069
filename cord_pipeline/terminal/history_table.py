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

from cord_pipeline.comparison.history import HistoryRow, HistoryTable
from cord_pipeline.comparison.stored import Standing
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.versions import Speed
from cord_pipeline.scoring.score_text import figure_name, points, signed_points
from cord_pipeline.scoring.totals import started_from_warnings
from cord_pipeline.store.evaluations import evaluate_command
from cord_pipeline.systems.speed_columns import speed_cells
from cord_pipeline.terminal.comparison_table import OUTCOME_STYLES, VERDICT_STYLES

_WORD_COLUMNS = {"Round", "Parent", "Since", "Verdict", "Gate", "Trend", "Hardware"}


def print_history(console: Console, tables: Sequence[HistoryTable]) -> None:
    for history in tables:
        signature = history.signature
        path = (
            "" if signature.input_path == DEFAULT_PATH else f", input path {signature.input_path}"
        )
        title = f"{signature.version}{path}: {signature.protocol}, {figure_name(history.figure)}"
        console.print(Text(title, "bold"), soft_wrap=True)
        if sentence := _latest_round(history):
            console.print(Text(sentence), soft_wrap=True)
        if history.rounds:
            console.print(rounds_table(_rows(history.rounds)), crop=False)
        else:
            console.print(f"No rounds yet. Run `{evaluate_command(signature.version, 'SYSTEM')}`.")
        for row in history.rounds:
            if row.fallback:
                score = f"{points(row.fallback.value)} under {row.fallback.protocol}"
                console.print(Text(f"{row.evaluation.name} scores {score}."), soft_wrap=True)
            if row.standing and row.standing.error:
                console.print(Text(row.standing.error, "red"), soft_wrap=True)
        for warning in started_from_warnings(history.started_from):
            console.print(Text(warning, "yellow"), soft_wrap=True)
        console.print(Text(f"signature {signature}\n", "dim"), soft_wrap=True)
    if any(row.step and row.step.trend for history in tables for row in history.rounds):
        console.print("A trend is the same direction two rounds running. It is no verdict.")
    if len(tables) > 1:
        console.print("Scores in different tables are never compared.")


def _latest_round(history: HistoryTable) -> str | None:
    scored = [row for row in history.rounds if row.total]
    if not scored or not (total := scored[-1].total):
        return None
    said = f"The latest round, {scored[-1].evaluation.name}, scores {points(total.value)}"
    if step := scored[-1].step:
        change = signed_points(step.contrast.change)
        said += f": {step.contrast.verdict} against {step.since} ({change} points)"
    return f"{said}."


def history_json(tables: Sequence[HistoryTable]) -> dict[str, Any]:
    return {
        "tables": [
            {
                "version": history.signature.version,
                "input_path": history.signature.input_path,
                "protocol": history.signature.protocol,
                "figure": history.figure,
                "started_from": dict(history.started_from),
                "signature": str(history.signature),
                "rounds": [_round_json(row) for row in history.rounds],
            }
            for history in tables
        ]
    }


def rounds_table(rows: Sequence[dict[str, str]]) -> Table:
    """Without the columns that are blank throughout, and never squeezed: each row is one line."""
    titles = [title for title in rows[0] if any(row[title] for row in rows)]
    widths = [max(map(cell_len, [title, *(row[title] for row in rows)])) for title in titles]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.width = sum(widths) + 2 * len(widths) - 2
    for title in titles:
        table.add_column(title, justify="left" if title in _WORD_COLUMNS else "right", no_wrap=True)
    for row in rows:
        styles = {
            "Verdict": VERDICT_STYLES.get(row["Verdict"], ""),
            "Gate": OUTCOME_STYLES.get(row["Gate"].partition(" ")[0], ""),
        }
        table.add_row(*(Text(row[title], styles.get(title, "")) for title in titles))
    return table


def _rows(rounds: Sequence[HistoryRow]) -> list[dict[str, str]]:
    """`Since` is left out where every change is from the row above."""
    rows = [_cells(row) for row in rounds]
    if all(row["Since"] in ("", above["Round"]) for above, row in pairwise(rows)):
        return [{**row, "Since": ""} for row in rows]
    return rows


def _cells(row: HistoryRow) -> dict[str, str]:
    evaluation, total, step = row.evaluation, row.total, row.step
    speed = speed_cells(evaluation, row.speed or Speed())
    chance = total.figures.get("f1_chance") if total else None
    partial = total.partial_matches if total else None
    return {
        "Round": evaluation.system if row.status == "not evaluated" else evaluation.name,
        "Parent": evaluation.parent or "",
        "Score": points(total.value) if total else row.status,
        "95% interval": " to ".join(map(points, total.interval or ())) if total else "",
        "Chance": "" if chance is None else points(chance),
        "Partial": "" if partial is None else f"{partial:,}",
        "Unanswered": f"{row.unanswered:,}" if row.unanswered else "",
        "Change": signed_points(step.contrast.change) if step else "",
        "Since": step.since if step else "",
        "Verdict": step.contrast.verdict if step else "",
        "Gate": _gate_cell(row),
        "Trend": (step.trend or "") if step else "",
        **(speed if row.speed else dict.fromkeys(speed, "")),
    }


def _gate_cell(row: HistoryRow) -> str:
    """Name the baseline where the outcome is not against the one that the change is since."""
    if not row.standing or not (deciding := row.standing.deciding):
        return "error" if row.standing and row.standing.error else ""
    against = deciding.baseline.name
    return deciding.gate.outcome + (
        "" if row.step and row.step.since == against else f" ({against})"
    )


def _gate_json(standing: Standing) -> dict[str, Any] | None:
    deciding = standing.deciding
    if not (deciding or standing.error):
        return None
    return {
        "outcome": deciding and deciding.gate.outcome,
        "passed": bool(deciding and deciding.gate.passed),
        "against": deciding and deciding.baseline.name,
        "error": standing.error,
    }


def _round_json(row: HistoryRow) -> dict[str, Any]:
    evaluation, total, step = row.evaluation, row.total, row.step
    ran = row.status != "not evaluated"
    return {
        "system": evaluation.system,
        "evaluation": evaluation.number if ran else None,
        "parent": evaluation.parent,
        "started_at": evaluation.started_at.isoformat(timespec="seconds") if ran else None,
        "status": row.status,
        "score": total and total.value,
        "interval": total and total.interval,
        "figures": total and dict(total.figures),
        "unanswered": row.unanswered if row.speed else None,
        "since": step and step.since,
        "change": step and step.contrast.change,
        "p": step and step.contrast.p,
        "verdict": step and step.contrast.verdict,
        "gate": row.standing and _gate_json(row.standing),
        "trend": step and step.trend,
        "hardware": evaluation.hardware if ran else None,
        **asdict(row.speed or Speed()),
    }
