"""From what a reader returned or raised to a prediction that holds no secret."""

from cord_pipeline.formats.answers import read_answer
from cord_pipeline.model.predictions import ErrorKind, Prediction
from cord_pipeline.systems.config import System
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.registry import find_kind
from cord_pipeline.systems.secrets import Scrubber

_MAX_MESSAGE = 1000


def scrubber_for(system: System) -> Scrubber:
    secrets = find_kind(system.kind).secrets
    return Scrubber(secrets(system.settings) if secrets else ())


def to_prediction(task: Task, answer: object, scrub: Scrubber) -> Prediction:
    # Before, since an error quotes part of the answer; after, since reading decodes escapes.
    return scrub(read_answer(task.id, task.input_path, scrub(answer)))


def failure(task: Task, kind: ErrorKind, message: str, seconds: float | None = None) -> Prediction:
    return Prediction(task.id, task.input_path, err=message, err_kind=kind, sec=seconds)


def safe_message(message: str, scrub: Scrubber) -> str:
    """Scrubbed before it is shortened, so that no part of a secret is left at the cut."""
    text = scrub(message).replace("\0", "").encode(errors="replace").decode()
    half = _MAX_MESSAGE // 2
    return text if len(text) <= _MAX_MESSAGE else f"{text[:half]} … {text[-half:]}"
