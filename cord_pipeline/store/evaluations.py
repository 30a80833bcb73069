"""Evaluations and their answers."""

import json
import shlex
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from cord_pipeline.model.documents import DEFAULT_PATH, DocumentKey
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.predictions import Prediction, answer_record, restore_answer
from cord_pipeline.model.reading import ReadingOptions
from cord_pipeline.model.versions import Evaluation, EvaluationName, Prices
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.lineage.pages import AMONG_IDS
from cord_pipeline.store.tables import Row, now
from cord_pipeline.store.withdrawals import Subject, load_withdrawals

OF_EVALUATION = "version = ? AND system = ? AND evaluation = ?"

_COMPUTED = ("doc_scores", "judgements", "value_breakdown", "summary", "disputes", "comparison")


def key_of(evaluation: Evaluation) -> list[object]:
    """The parameters of `OF_EVALUATION`."""
    return [evaluation.version, evaluation.system, evaluation.number]


def key_columns(evaluation: Evaluation) -> dict[str, object]:
    return dict(zip(("version", "system", "evaluation"), key_of(evaluation), strict=True))


@reads
def list_evaluations(
    db: Database,
    version: str | None = None,
    system: str | None = None,
    *,
    with_withdrawn: bool = False,
) -> list[Evaluation]:
    """In the order in which they began, unfinished ones included."""
    rows = db.rows(
        "SELECT * FROM evaluations "
        "WHERE version = coalesce(?, version) AND system = coalesce(?, system) ORDER BY sequence",
        [version, system],
    )
    reasons = load_withdrawals(db)
    evaluations = [_evaluation(row, reasons) for row in rows]
    return [found for found in evaluations if with_withdrawn or found.withdrawn is None]


@reads
def find_evaluation(
    db: Database, version: str, name: str, input_path: str | None = None
) -> Evaluation:
    """`SYSTEM@2`, or for a bare name the latest that is usable and ran `input_path`."""
    wanted = EvaluationName.parse(name)
    system = wanted.system
    again = evaluate_command(version, system)
    of_system = list_evaluations(db, version, system, with_withdrawn=True)
    if not of_system:
        systems = {evaluation.system for evaluation in list_evaluations(db, version)}
        hint = f" {suggest(system, systems)}" if systems else ""
        raise InputError(f"'{system}' was not evaluated on {version}. Run `{again}`.{hint}")
    named = wanted.among(of_system)
    if not named:
        known = ", ".join(evaluation.name for evaluation in of_system)
        raise InputError(f"{version} has no evaluation {name}. Choose from: {known}.")
    on_path = [
        evaluation
        for evaluation in named
        if input_path is None or input_path in evaluation.input_paths
    ]
    if not on_path:
        raise InputError(
            f"{name} was not evaluated on the input path '{input_path}' of {version}. "
            f"Run `{again} --input-path {input_path}`."
        )
    if usable := [evaluation for evaluation in on_path if evaluation.usable]:
        return usable[-1]
    last = on_path[-1]
    if last.withdrawn:
        subject = Subject(version, system, last.number)
        undo = (subject if subject in load_withdrawals(db) else Subject(version)).undo_command
        raise InputError(
            f"{last.name} on {version} is withdrawn ({last.withdrawn}). "
            f"Evaluate the system again, or put it back with `{undo}`."
        )
    raise InputError(
        f"{last.name} on {version} is unfinished. Go on with `{resume_command(last)}`."
    )


def usable_paths(db: Database, version: str, name: str) -> set[str]:
    """List the input paths on which `SYSTEM[@N]` is usable. With none, the error says why."""
    system = find_evaluation(db, version, name).system
    named = EvaluationName.parse(name).among(list_evaluations(db, version, system))
    return {path for evaluation in named if evaluation.usable for path in evaluation.input_paths}


def evaluate_command(version: str, system: str) -> str:
    return shlex.join(["cord-pipeline", "evaluate", version, system])


def resume_command(evaluation: Evaluation) -> str:
    """Without its input path, the command would begin another evaluation on all of them."""
    command = evaluate_command(evaluation.version, evaluation.system)
    path, *others = evaluation.input_paths
    return (
        command if others or path == DEFAULT_PATH else f"{command} --input-path {shlex.quote(path)}"
    )


def add_evaluation(db: Database, evaluation: Evaluation) -> Evaluation:
    """Store it under its system's next number."""
    earlier = list_evaluations(db, evaluation.version, evaluation.system, with_withdrawn=True)
    evaluation = replace(
        evaluation, number=max((evaluation.number for evaluation in earlier), default=0) + 1
    )
    row = asdict(evaluation)
    del row["withdrawn"]
    row["evaluation"] = row.pop("number")
    row["sequence"] = db.value("SELECT coalesce(max(sequence), 0) + 1 FROM evaluations")
    db.insert("evaluations", [row])
    return evaluation


def describe_evaluation(db: Database, stored: Evaluation, given: Evaluation) -> Evaluation:
    """Take what the user now says about the same answers, and keep what they leave unsaid."""
    said = {name: getattr(given, name) for name in ("origin", "encoding", "parent", "hardware")}
    if given.prices != Prices():
        said["prices"] = json.dumps(asdict(given.prices))
    if given.reading_options != stored.reading_options:
        said["reading_options"] = json.dumps(asdict(given.reading_options))
    if changes := {name: fact for name, fact in said.items() if fact is not None}:
        update_evaluation(db, stored, **changes)
    return reload_evaluation(db, stored)


def update_evaluation(db: Database, evaluation: Evaluation, **columns: object) -> None:
    settings = ", ".join(f"{name} = ?" for name in columns)
    db.execute(
        f"UPDATE evaluations SET {settings} WHERE {OF_EVALUATION}",
        [*columns.values(), *key_of(evaluation)],
    )


def mark_answered(db: Database, evaluation: Evaluation) -> None:
    db.execute(
        f"UPDATE evaluations SET answered_at = coalesce(answered_at, ?) WHERE {OF_EVALUATION}",
        [now(), *key_of(evaluation)],
    )


def reopen(db: Database, evaluation: Evaluation) -> None:
    """New attempts outdate whatever was computed from the earlier ones."""
    update_evaluation(db, evaluation, answered_at=None, complete=False)
    for table in _COMPUTED:
        db.execute(f"DELETE FROM {table} WHERE {OF_EVALUATION}", key_of(evaluation))


def discard_if_unstarted(db: Database, evaluation: Evaluation) -> None:
    """A run that stopped before its first answer leaves no evaluation behind."""
    if not last_attempt(db, evaluation):
        db.execute(f"DELETE FROM evaluations WHERE {OF_EVALUATION}", key_of(evaluation))


@reads
def reload_evaluation(db: Database, evaluation: Evaluation) -> Evaluation:
    (row,) = db.rows(f"SELECT * FROM evaluations WHERE {OF_EVALUATION}", key_of(evaluation))
    return _evaluation(row, load_withdrawals(db))


@reads
def last_attempt(db: Database, evaluation: Evaluation) -> int:
    sql = f"SELECT coalesce(max(attempt), 0) FROM attempts WHERE {OF_EVALUATION}"
    return int(db.value(sql, key_of(evaluation)))


def append_attempts(
    db: Database,
    evaluation: Evaluation,
    predictions: Iterable[Prediction],
    carried_from: str | None = None,
) -> None:
    numbered = enumerate(predictions, last_attempt(db, evaluation) + 1)
    key = {**key_columns(evaluation), "carried_from": carried_from}
    db.insert(
        "attempts", ({**key, **_attempt(number, evaluation)} for number, evaluation in numbered)
    )


@reads
def load_answers(
    db: Database, evaluation: Evaluation, input_path: str | None = None, *ids: str
) -> dict[DocumentKey, Prediction]:
    """Return the last attempt at each document that has one, or only at those with these ids."""
    rows = db.stream(
        f"SELECT attempt, answer, err_kind FROM attempts WHERE {OF_EVALUATION} "
        f"AND input_path = coalesce(?, input_path) AND {AMONG_IDS if ids else 'true'}",
        [*key_of(evaluation), input_path, *([json.dumps(ids)] if ids else [])],
    )
    attempts = {
        # An answer that format 1 stored has its error's kind only in the column.
        row["attempt"]: restore_answer({**row["answer"], "err_kind": row["err_kind"] or "error"})
        for row in rows
    }
    # Sorted here, since DuckDB runs out of memory when it sorts large answers.
    return {answer.key: answer for _, answer in sorted(attempts.items())}


def _attempt(number: int, prediction: Prediction) -> Row:
    return {
        "input_path": prediction.input_path,
        "idx": prediction.id,
        "attempt": number,
        "status": prediction.status,
        "sec": prediction.sec,
        "err": prediction.err,
        "err_kind": None if prediction.err is None else prediction.err_kind,
        "input_tokens": prediction.input_tokens,
        "output_tokens": prediction.output_tokens,
        "cached_tokens": prediction.cached_tokens,
        "answer": answer_record(prediction),
    }


def _evaluation(row: dict[str, Any], reasons: dict[Subject, str]) -> Evaluation:
    subject = Subject(row["version"], row["system"], row["evaluation"])
    row["withdrawn"] = reasons.get(subject) or reasons.get(Subject(subject.version))
    del row["sequence"]
    row["number"] = row.pop("evaluation")
    row["input_paths"] = tuple(row["input_paths"])
    row["prices"] = Prices(**row["prices"])
    row["reading_options"] = ReadingOptions(**row["reading_options"] or {})
    return Evaluation(**row)
