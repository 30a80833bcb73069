"""From what a reader returned or raised to a prediction that holds no secret."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from cord_pipeline.formats.answer_reader import read_answer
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
_ERROR_MEMBERS = ("error", "errors")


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
    prediction = scrub(read_answer(task.id, task.input_path, answer, task.keys, options))
    if said := _error_in(prediction.tree or {}, task.keys):
        return replace(prediction, tree=None, err=f"The reply is an error: {said}")
    return prediction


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


def _error_in(tree: Tree, keys: tuple[str, ...]) -> str:
    """Return what a reply's `error` member says, unless there is an answer beside it."""
    errors = {name: items for name, items in tree.items() if name in _ERROR_MEMBERS}
    if not errors or any(re.split(r"[.\[]", key)[0] in errors for key in keys):
        return ""
    rest = {name: items for name, items in tree.items() if name not in errors}
    if has_known_key(rest, keys) if keys else rest:
        return ""
    return "; ".join(v.text for v in tree_values(errors) if v.text.lower() not in ("false", "0"))


@lru_cache(maxsize=16)
def _known_names(keys: tuple[str, ...]) -> frozenset[str]:
    return frozenset(_last_names(keys))


def _last_names(keys: Iterable[str]) -> Iterable[str]:
    return (re.sub(r"[\W_]", "", key.rpartition(".")[2]).casefold() for key in keys)
