"""Rulings on disputes, and the unlabelled documents that each round was trained on."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from cord_pipeline.model.disputes import Question, Ruling
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.evaluations import key_of
from cord_pipeline.store.tables import now

FileHashes = Mapping[str, str | None]
"""The SHA-256 of each document's file, by its id."""


@reads
def load_rulings(
    db: Database, benchmark: str, files: FileHashes, *, by_model: bool = False
) -> list[Ruling]:
    """List the rulings on these documents that were not taken back, oldest first."""
    rows = db.stream(
        "SELECT * FROM rulings WHERE model_labelled = ? AND (benchmark = ? OR source_hash NOTNULL) "
        "ORDER BY sequence",
        [by_model, benchmark],
    )
    standing: dict[int, Ruling] = {}
    made: dict[tuple[str, str], list[int]] = {}
    for row in rows:
        if row["idx"] in files and files[row["idx"]] == row["source_hash"]:
            earlier = made.setdefault((row["dispute"], row["judge"]), [])
            if row["ruling"]:
                earlier.append(row["sequence"])
                standing[row["sequence"]] = _ruling(row)
            elif earlier:
                del standing[earlier.pop()]
    return list(standing.values())


def append_rulings(
    db: Database,
    benchmark: str,
    files: FileHashes,
    rulings: Iterable[Ruling],
    *,
    taken_back: bool = False,
) -> None:
    """Append the rulings, or with `taken_back` the word that they no longer stand."""
    first = db.value("SELECT coalesce(max(sequence), 0) + 1 FROM rulings")
    rows = (
        {
            "sequence": sequence,
            "benchmark": benchmark,
            "idx": ruling.document,
            "source_hash": files[ruling.document],
            "dispute": ruling.dispute,
            "question": ruling.question._asdict(),
            "ruling": None if taken_back else ruling.choice,
            "right_value": None if taken_back else ruling.right_value,
            "judge": ruling.judge,
            "model_labelled": ruling.by_model,
            "ruled_at": now() if taken_back else ruling.ruled_at,
        }
        for sequence, ruling in enumerate(rulings, first)
    )
    db.insert("rulings", rows)


@reads
def judged_files(db: Database) -> set[str]:
    """Return the hashes of the documents that a person has ruled on."""
    rows = db.tuples("SELECT DISTINCT source_hash FROM rulings WHERE NOT model_labelled")
    return {source_hash for (source_hash,) in rows if source_hash}


@reads
def training_files(db: Database, systems: Collection[str]) -> set[str]:
    """Return the hashes of the unlabelled documents that any of these systems was trained on."""
    rows = db.tuples("SELECT system, source_hash FROM trained_on")
    return {source_hash for system, source_hash in rows if system in systems}


@reads
def count_trained_on(db: Database) -> int:
    """Count the findings, which are only ever added to."""
    return int(db.value("SELECT count(*) FROM trained_on"))


def record_training(db: Database, system: str, source_hashes: Collection[str]) -> None:
    new = sorted(set(source_hashes) - training_files(db, [system]))
    db.insert("trained_on", ({"system": system, "source_hash": h, "found_at": now()} for h in new))


@reads
def earlier_changes(db: Database, evaluation: Evaluation, input_path: str) -> list[float]:
    """List the share of its values that each of the system's earlier evaluations changed."""
    rows = db.tuples(
        "SELECT coalesce((report ->> 'changed_share')::DOUBLE, 0) "
        "FROM comparison WHERE version = ? AND system = ? AND evaluation < ? AND input_path = ? "
        "AND relation = 'previous evaluation'",
        [*key_of(evaluation), input_path],
    )
    return [share for (share,) in rows]


def _ruling(row: dict[str, Any]) -> Ruling:
    stored = row["question"]
    a, b, marks = (tuple(map(tuple, stored[part])) for part in ("a", "b", "row"))
    return Ruling(
        dispute=row["dispute"],
        document=row["idx"],
        question=Question(stored["key"], a, b, marks, stored["copy"]),
        choice=row["ruling"],
        judge=row["judge"],
        ruled_at=row["ruled_at"],
        right_value=row["right_value"],
        by_model=row["model_labelled"],
    )
