"""What `evaluate` and `history` show of a version without labels, in the place of scores."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.text import Text

from cord_pipeline.comparison.disputes.history import JudgedHistory, JudgedRound
from cord_pipeline.comparison.disputes.wording import judged_json
from cord_pipeline.evaluation.summaries import status_counts
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.predictions import RunFacts
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.scoring.score_text import counted, points
from cord_pipeline.store.evaluations import evaluate_command
from cord_pipeline.systems.speed_columns import speed_cells
from cord_pipeline.terminal.explain.style import shown
from cord_pipeline.terminal.history_table import rounds_table

_LONGEST_LINE = 1000


def print_unscored(
    console: Console,
    evaluation: Evaluation,
    answers: Sequence[RunFacts],
    broken: Mapping[str, int] | None,
    reports: Sequence[Mapping[str, Any]],
) -> None:
    """Print the failures and broken rules, and what changed since each baseline."""
    title = f"{evaluation.full_name}, which has no labels and so no score"
    console.print(Text(title, "bold"), soft_wrap=True)
    statuses = ", ".join(f"{n:,} {status}" for status, n in status_counts(answers).items() if n)
    lines = [("answers", f"{counted(len(answers), 'document')}: {statuses}")]
    if broken is not None:
        rules = some_of(f"{rule} in {times:,}" for rule, times in broken.items())
        lines.append(("broken rules", rules or "none"))
    for report in reports:
        (subject, line), *parts = report["changes"].items()
        lines += [(subject, f"{line}, since {report['baseline']['name']}"), *parts]
    width = max(len(subject) for subject, _ in lines)
    for subject, line in lines:
        start = Text(f" {subject:{width}}  ", "dim")
        console.print(Text.assemble(start, shown(line, "", _LONGEST_LINE)), soft_wrap=True)


def print_judged_history(console: Console, tables: Sequence[JudgedHistory]) -> None:
    for signature, rounds in tables:
        path = (
            "" if signature.input_path == DEFAULT_PATH else f", input path {signature.input_path}"
        )
        title = f"{signature.version}{path}: no labels; corrections saved per 100 documents"
        console.print(Text(title, "bold"), soft_wrap=True)
        if rounds:
            console.print(rounds_table([_cells(row) for row in rounds]), crop=False)
        else:
            console.print(f"No rounds yet. Run `{evaluate_command(signature.version, 'SYSTEM')}`.")
        for error in filter(None, (row.error for row in rounds)):
            console.print(Text(error, "red"), soft_wrap=True)
        console.print(Text(f"signature {signature}\n", "dim"), soft_wrap=True)


def judged_history_json(tables: Sequence[JudgedHistory]) -> list[dict[str, Any]]:
    return [
        {
            "version": signature.version,
            "input_path": signature.input_path,
            "protocol": signature.protocol,
            "figure": "saved_per_100_documents",
            "signature": str(signature),
            "rounds": [_round_json(row) for row in rounds],
        }
        for signature, rounds in tables
    ]


def _cells(row: JudgedRound) -> dict[str, str]:
    cells = dict.fromkeys(
        ("Since", "Changed", "Open", "Saved", "95% interval", "Verdict", "Gate"), ""
    )
    if row.step:
        assessment, overall = row.step.assessment, row.step.assessment.overall
        ends = [f"{overall.per_100_documents(end):+.1f}" for end in overall.interval or ()]
        cells |= {
            "Since": row.step.baseline,
            "Changed": f"{points(overall.part.disputed_share)}%",
            "Open": f"{assessment.open:,}",
            "Saved": f"{overall.per_100_documents(overall.saved or 0):+.1f}" if ends else "",
            "95% interval": " to ".join(ends),
            "Verdict": assessment.verdict,
            "Gate": assessment.outcome,
        }
    unanswered = f"{row.unanswered:,}" if row.unanswered else ""
    first = {"Round": row.evaluation.name, "Unanswered": unanswered}
    return first | cells | speed_cells(row.evaluation, row.speed)


def _round_json(row: JudgedRound) -> dict[str, Any]:
    evaluation, report = row.evaluation, judged_json(row.step) if row.step else {}
    shared = ("verdict", "saved_per_100_documents", "interval", "gate", "disputes", "changed_share")
    return {
        "system": evaluation.system,
        "evaluation": evaluation.number,
        "parent": evaluation.parent,
        "started_at": evaluation.started_at.isoformat(timespec="seconds"),
        "score": None,
        "unanswered": row.unanswered,
        "since": row.step and row.step.baseline,
        **{name: report.get(name) for name in shared},
        "error": row.error,
        "hardware": evaluation.hardware,
        **asdict(row.speed),
    }
