"""The answers of the demo's two rounds, saved as files so that the user's config stays theirs."""

import json
from collections.abc import Sequence
from pathlib import Path

from cord_pipeline.demo.answers import write_answers
from cord_pipeline.files import write_atomically
from cord_pipeline.formats.config import Config
from cord_pipeline.model.config import RunConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction, answer_record
from cord_pipeline.model.progress import Progress
from cord_pipeline.systems.config import configured_systems
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline.systems.tasks import make_tasks

ROUNDS = ("round-1", "round-2")

CLOSE_ROUNDS = ("prompt-a", "prompt-b")

_CLOSE_DAMAGE = {"prompt-a": (0.1, 1), "prompt-b": (0.08, 6)}  # each with its seed
_READERS = {
    "round-1": {"kind": "ocr"},
    "round-2": {"kind": "python", "function": "cord_pipeline.demo.degraded:read"},
}
_DAMAGE = {"round-1": 0.08, "round-2": 0.35}


def read_receipts(
    folder: Path, documents: Sequence[Document], name: str, progress: Progress
) -> Path:
    """Run the round's reader, unless an earlier demo did."""
    file = folder / f"{name}-ocr.jsonl"
    if file.exists():
        return file
    system = configured_systems(Config(folder / "config.toml", {"systems": _READERS}))[name]
    answers: dict[str, Prediction] = {}

    def keep(answer: Prediction) -> None:
        answers[answer.id] = answer
        progress(f"Reading receipts, {name}", len(answers), len(documents))

    progress(f"Reading receipts, {name}", 0, len(documents))
    run_system(system, make_tasks(documents, RunConfig()), keep)
    lines = (json.dumps(answer_record(answers[document.id])) + "\n" for document in documents)
    write_atomically(file, "".join(lines).encode())
    return file


def generate_answers(labels: Path, name: str) -> Path:
    """For an install without the `ocr` extra."""
    out = labels.with_name(f"{name}-generated.jsonl")
    return write_answers(labels, out, damage=_DAMAGE[name], seed=0)


def write_close_round(labels: Path, name: str) -> Path:
    """Generate answers of one of two rounds that err about as often, in different places."""
    damage, seed = _CLOSE_DAMAGE[name]
    return write_answers(labels, labels.with_name(f"{name}.jsonl"), damage=damage, seed=seed)
