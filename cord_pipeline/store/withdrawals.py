"""Withdrawing an evaluation or a version. Decisions are appended, and nothing is deleted."""

import shlex
from typing import NamedTuple

from cord_pipeline.model.versions import EvaluationName
from cord_pipeline.store.database import Database
from cord_pipeline.store.tables import now


class Subject(NamedTuple):
    """What a decision is about: one evaluation, or without a system the whole version."""

    version: str
    system: str | None = None
    evaluation: int | None = None

    @property
    def undo_command(self) -> str:
        evaluation = [str(EvaluationName(self.system, self.evaluation))] if self.system else []
        return shlex.join(["cord-pipeline", "withdraw", self.version, *evaluation, "--undo"])


def load_withdrawals(db: Database) -> dict[Subject, str]:
    """The reason for each withdrawal that has not been undone."""
    rows = db.rows("SELECT version, system, evaluation, why FROM withdrawals ORDER BY sequence")
    latest = {Subject(row["version"], row["system"], row["evaluation"]): row["why"] for row in rows}
    return {subject: why for subject, why in latest.items() if why is not None}


def record_withdrawal(db: Database, subject: Subject, why: str | None) -> None:
    """Append a decision. Without a reason, it takes the withdrawal back."""
    sequence = db.value("SELECT coalesce(max(sequence), 0) + 1 FROM withdrawals")
    row = {"sequence": sequence, **subject._asdict(), "why": why, "decided_at": now()}
    db.insert("withdrawals", [row])
