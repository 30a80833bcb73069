"""One system's answer for one document, in whatever shape it came."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from cord_pipeline.formats.answers.text.model_text import parse_model_text
from cord_pipeline.formats.records import parts
from cord_pipeline.formats.records.record import (
    ANSWER_BODY_KEYS,
    ANSWER_KEYS,
    Columns,
    read_record,
)
from cord_pipeline.formats.records.trees import (
    checked_types,
    clean_text,
    leaf_text,
    plain_object,
    read_tree,
)
from cord_pipeline.formats.records.value_paths import ValuePaths, by_path
from cord_pipeline.model.errors import InputError, some_of, suggest
from cord_pipeline.model.predictions import ERROR_KINDS, ErrorKind, Prediction, answer_record
from cord_pipeline.model.tree import Tree, typed_tree

Part = TypeVar("Part")

_VALUE_KEYS = ("prediction", "cells", "text_blocks")
_UNKNOWN = ("", "-", "n/a", "na", "nan", "none", "null")
_NO_ERROR = (*_UNKNOWN, "0", "false")


def unreadable(prediction: Prediction, error: InputError) -> Prediction:
    """Fail a document whose answer cannot be read, with the cause."""
    return replace(prediction, err=clean_text(str(error)), err_kind="unreadable answer")


def as_record(answer: object) -> Mapping[str, Any]:
    """A bare answer as the record that it is, or that would hold it."""
    if isinstance(answer, Prediction):
        return answer_record(answer) | ({"err": True} if answer.err == "" else {})
    repairs: list[str] = []
    if isinstance(answer, bytes):
        answer = answer.decode("utf-8", "replace")
    if isinstance(answer, str):
        answer, repairs = parse_model_text(answer)
    answer = plain_object(answer)
    if not isinstance(answer, Mapping) or not is_record(answer):
        return {"prediction": answer, "repairs": repairs}
    record = read_record(answer, ANSWER_KEYS)
    return {**record, "repairs": [*parts.read_list(record.get("repairs"), "repairs"), *repairs]}


def read_answer_record(id: str, input_path: str, record: Mapping[str, Any]) -> Prediction:
    """A broken `prediction` is the system's failure. A fault in the rest raises InputError."""
    known: dict[str, Any] = {
        "id": id,
        "input_path": input_path,
        "sec": _read_seconds(record.get("sec")),
        "input_tokens": parts.read_count(record.get("input_tokens"), "input_tokens"),
        "output_tokens": parts.read_count(record.get("output_tokens"), "output_tokens"),
        "cached_tokens": parts.read_count(record.get("cached_tokens"), "cached_tokens"),
        "cost": _read_cost(record.get("cost")),
        "repairs": tuple(map(leaf_text, parts.read_list(record.get("repairs"), "repairs"))),
        "err": _read_err(record.get("err")),
        "missing": parts.read_flag(record.get("missing")),
    }
    if known["err"] is not None:
        return Prediction(**known, err_kind=_read_err_kind(record.get("err_kind")))
    if known["missing"]:
        return Prediction(**known)
    has_answer = record.get("tags") is not None or not record.keys().isdisjoint(_VALUE_KEYS)
    if not has_answer and (unknown := record.keys() - ANSWER_KEYS):
        raise InputError(
            f"there is no 'prediction', 'cells' or 'text_blocks', only {some_of(sorted(unknown))}. "
            "Put the answer under 'prediction'."
        )
    try:
        raw, tree, repairs = _read_prediction(record.get("prediction"))
    except InputError as error:
        return unreadable(Prediction(**known), error)
    known["repairs"] += tuple(repairs)
    if tree and record.get("tree_types") is not None:
        tree = typed_tree(tree, checked_types(tree, parts.read_embedded(record["tree_types"])))
    prediction = Prediction(
        tree=tree,
        cells=parts.read_blocks(record["cells"], "cells") if "cells" in record else (),
        text_blocks=parts.read_blocks(record.get("text_blocks"), "text_blocks"),
        words=parts.read_words(record.get("words")),
        tags=parts.read_tags(record.get("tags")),
        **known,
    )
    if record.get("confidences") is None and record.get("boxes") is None:
        return prediction
    return _with_paths(prediction, raw, record)


def is_record(answer: Mapping[Any, Any]) -> bool:
    """Tell a record from a tree, which may well have a field called `id`, `tags` or `err`."""
    if "prediction" in answer:
        return True
    if any(isinstance(answer.get(key), list | tuple) for key in ("cells", "text_blocks")):
        return True
    telling = (*ANSWER_BODY_KEYS, "sec", "input_path")
    return ANSWER_KEYS.issuperset(answer) and not answer.keys().isdisjoint(telling)


def _read_prediction(raw: object) -> tuple[object, Tree | None, list[str]]:
    repairs: list[str] = []
    if raw is None:
        return None, None, repairs
    if isinstance(raw, str):
        raw, repairs = parse_model_text(raw)
    tree = read_tree(raw)
    return raw, Columns(tree) if isinstance(raw, Columns) else tree, repairs


def _with_paths(prediction: Prediction, raw: object, record: Mapping[str, Any]) -> Prediction:
    """Add the confidences and boxes, under the paths that their values have in the tree."""
    paths = ValuePaths(raw)
    of_blocks = {value.path for value in replace(prediction, tree=None).values()}
    repairs: dict[str, None] = {}

    def rekeyed(name: str, read: Callable[[Any], Part | None]) -> dict[str, Part]:
        given = parts.read_embedded(record.get(name))
        if given and not isinstance(given, Mapping):
            raise InputError(f"'{name}' must be an object. Key it by paths such as menu[0].nm.")
        found = {}
        for written, content in by_path(given or {}):
            if written not in paths and written not in of_blocks:
                repairs[f"dropped {name} that name no value"] = None
            elif (path := written if written in of_blocks else paths[written]) and (
                part := read(content)
            ):
                found[path] = part
        return found

    return replace(
        prediction,
        confidences=rekeyed("confidences", _read_confidences),
        boxes=rekeyed("boxes", parts.read_region),
        repairs=(*prediction.repairs, *repairs),
    )


def _read_confidences(raw: object) -> tuple[float, ...]:
    raw = plain_object(raw)
    confidences = map(parts.read_confidence, raw if isinstance(raw, list | tuple) else [raw])
    return tuple(confidence for confidence in confidences if confidence is not None)


def _read_seconds(raw: object) -> float | None:
    if isinstance(raw, str):
        raw = None if raw.lower() in _UNKNOWN else raw.replace(",", ".")
    seconds = parts.read_number(raw, "sec")
    if seconds is not None and seconds < 0:
        raise InputError(f"'sec' is {seconds:g}, but cannot be negative. Correct or remove it.")
    return seconds


def _read_cost(raw: object) -> float | None:
    """A system may keep anything under this name; only an amount is its cost."""
    with suppress(InputError):
        cost = parts.read_number(raw, "cost")
        return cost if cost is not None and cost >= 0 else None
    return None


def _read_err(raw: object) -> str | None:
    if isinstance(raw, Mapping) and raw.get("message"):
        raw = raw["message"]
    if isinstance(raw, Mapping | list | BaseException):
        raw = (str(raw) or type(raw).__name__) if raw else None
    text = "the system failed" if raw is True else leaf_text(raw)
    return None if text.lower() in _NO_ERROR else text


def _read_err_kind(raw: object) -> ErrorKind:
    kind = leaf_text(raw) or "error"
    if kind not in ERROR_KINDS:
        raise InputError(f"'err_kind' cannot be '{kind}'. {suggest(kind, ERROR_KINDS)}")
    return kind
