"""From what a reader returned or raised to a prediction that holds no secret."""

import re
from collections.abc import Iterable
from functools import lru_cache

from cord_pipeline.formats.answers.answer_reader import read_answer
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.predictions import ErrorKind, Prediction
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions
from cord_pipeline.model.tree import Tree, tree_values
from cord_pipeline.systems.config import System
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.registry import find_kind
from cord_pipeline.systems.secrets import Scrubber

_MAX_MESSAGE = 1000
_WEB_PAGE = re.compile(
    r"\s*(?:(?:<\?xml[^>]*>|<!--.*?-->)\s*)*+<(?:!doctype html|html|head|body)\b", re.I | re.S
)


def scrubber_for(system: System) -> Scrubber:
    secrets = find_kind(system.kind).secrets
    return Scrubber(secrets(system.settings) if secrets else ())


def to_prediction(
    task: Task, answer: object, scrub: Scrubber, options: ReadingOptions = AS_FOUND
) -> Prediction:
    """Read a reply. A web page, or an error in place of the fields, is a failure."""
    # Before, since an error quotes part of the answer; after, since reading decodes escapes.
    answer = scrub(answer)
    if isinstance(answer, str) and _WEB_PAGE.match(answer):  # its scripts can look like JSON
        text = " ".join(re.sub(r"<[^<>]*>", " ", answer).split())
        return failure(task, "error", f"The reply is a web page: {text}")
    return scrub(read_answer(task.id, task.input_path, answer, task.keys, options))


def has_known_key(tree: Tree, keys: tuple[str, ...]) -> bool:
    """Tell whether any value lies under the last name of one of the benchmark's keys."""
    return not _known_names(keys).isdisjoint(_last_names(v.key for v in tree_values(tree)))


def failure(task: Task, kind: ErrorKind, message: str, seconds: float | None = None) -> Prediction:
    return Prediction(task.id, task.input_path, err=message, err_kind=kind, sec=seconds)


def safe_message(message: str, scrub: Scrubber) -> str:
    """Scrubbed before it is shortened, so that no part of a secret is left at the cut."""
    text = scrub(message).replace("\0", "").encode(errors="replace").decode()
    half = _MAX_MESSAGE // 2
    return text if len(text) <= _MAX_MESSAGE else f"{text[:half]} … {text[-half:]}"


@lru_cache(maxsize=16)
def _known_names(keys: tuple[str, ...]) -> frozenset[str]:
    return frozenset(_last_names(keys))


def _last_names(keys: Iterable[str]) -> Iterable[str]:
    return (fold_key(key.rpartition(".")[2].removesuffix("[]")) for key in keys)
