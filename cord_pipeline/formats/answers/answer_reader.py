"""Reads an answer as it lies: in a vendor's layout, in a wrapper, or under other keys."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from cord_pipeline.formats.answers.envelopes import find_places, may_wrap, value_at
from cord_pipeline.formats.answers.key_map import KeyMap
from cord_pipeline.formats.answers.label_keys import LabelKeys, Steps
from cord_pipeline.formats.answers.run_facts import RUN_KEYS, read_run_facts
from cord_pipeline.formats.answers.shapes import (
    as_record,
    is_record,
    read_answer_record,
    unreadable,
)
from cord_pipeline.formats.answers.text.model_text import parse_model_text
from cord_pipeline.formats.records import parts
from cord_pipeline.formats.records.json_text import TOO_DEEP
from cord_pipeline.formats.records.record import ANSWER_KEYS, read_record
from cord_pipeline.formats.records.trees import plain_object, read_tree
from cord_pipeline.formats.records.value_paths import by_path
from cord_pipeline.formats.vendors import LayoutError, Vendor
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions
from cord_pipeline.model.tree import BareRows

_MAX_WRAPPERS = 8


class Opened(NamedTuple):
    """An answer out of its wrappers."""

    record: Mapping[str, Any]  # a line of a predictions file, but for its id
    path: Steps = ()  # the wrappers that were found, as against named
    vendor: Vendor | None = None
    fits: bool = True  # False where nothing in it has a key of the labels
    may_wrap: bool = False  # it fits as it is, but may be a wrapper with a `date` of its own

    @property
    def is_outage(self) -> bool:
        """Whether a provider's error stands in place of the system's answer."""
        return self.vendor is not None and bool(self.record.get("outage"))


class AnswerReader:
    def __init__(self, labels: LabelKeys, options: ReadingOptions = AS_FOUND) -> None:
        self.labels, self._key_map = labels, KeyMap(options.map, labels)
        self._answer_key = options.answer_key
        steps = (options.answer_key or "").replace("[", ".").replace("]", "").split(".")
        self._named_path = tuple(filter(None, steps))

    def open(self, content: object, usual_path: Steps = ()) -> Opened:
        """Find the answer. Where nothing fits the labels' keys, look at `usual_path`."""
        if isinstance(content, Prediction):
            return Opened(as_record(content))
        return self._open(content, self._named_path if self._answer_key else usual_path, 0)

    def finish(self, prediction: Prediction) -> Prediction:
        """Put the values under the labels' keys."""
        prediction = self._key_map.apply(prediction)
        tree, wrapper = prediction.tree, self.labels.wrapper
        if tree and wrapper and not any(map(self.labels.has, tree)):
            inside = {key: f"{wrapper}.{key}" for key in tree}
            if any(map(self.labels.has, inside.values())) and not isinstance(tree, BareRows):
                return KeyMap(inside, self.labels).apply(prediction)
        return prediction

    def _open(self, content: object, usual_path: Steps, depth: int) -> Opened:
        if depth > _MAX_WRAPPERS:
            raise InputError(TOO_DEEP)
        try:
            raw, repairs = _decoded(content)
        except InputError:  # `read_answer_record` fails the document with the cause
            return Opened({"prediction": content})
        opened = self._open_decoded(raw, usual_path, depth)
        return opened._replace(record=_merged({"repairs": repairs}, opened.record))

    def _open_decoded(self, raw: Any, usual_path: Steps, depth: int) -> Opened:
        if self._answer_key and usual_path:
            with suppress(LookupError):
                return self._below(raw, usual_path, depth)
        if vendor := self.labels.vendor_of(raw):
            record = vendor.answer(raw)
            if "confidences" in record or vendor.is_labels:
                return Opened(record, vendor=vendor)
            return self._within(record, usual_path, depth)._replace(vendor=vendor)
        if isinstance(raw, Mapping) and is_record(raw):
            others = {key: value for key, value in raw.items() if key not in ANSWER_KEYS}
            rest = {k: v for k, v in raw.items() if k in ANSWER_KEYS or not _is_about_the_run(k)}
            facts = read_run_facts(others, has_answer=raw.get("prediction") is not None)
            return self._within(_merged(facts, read_record(rest, ANSWER_KEYS)), usual_path, depth)
        if self._answer_key:
            return self._unfound(raw) if usual_path else Opened({"prediction": raw})
        places = find_places(raw, self.labels, self._key_map)
        if places == [()]:
            with suppress(LookupError):
                if usual_path:
                    return self._one_of(raw, [usual_path], depth)
            return Opened({"prediction": raw}, may_wrap=may_wrap(raw, self.labels))
        with suppress(LookupError):
            if places or usual_path:
                return self._one_of(raw, places or [usual_path], depth)
        return self._unfound(raw)

    def _unfound(self, raw: object) -> Opened:
        """An error in place of the answer, or else something that has none of the labels' keys."""
        named = raw.items() if isinstance(raw, Mapping) else ()
        beside = {key: value for key, value in named if not self.labels.has(str(key))}
        facts = read_run_facts(beside, has_answer=False)
        if facts.get("err"):
            return Opened(facts, fits=False)
        if self._answer_key is None:
            return Opened({"prediction": raw}, fits=False)
        seen = some_of(str(key) for key, _ in named) or repr(raw)[:60]
        reason = f"the answer has no '{self._answer_key}', only {seen}."
        return Opened(facts | {"err": reason, "err_kind": "unreadable answer"})

    def _within(self, record: Mapping[str, Any], usual_path: Steps, depth: int) -> Opened:
        """A record's `prediction` may be wrapped in its turn."""
        if record.get("prediction") is None or record.get("tree_types") is not None:
            return Opened(record)
        inner = self._open(record["prediction"], usual_path, depth + 1)
        outer = {key: value for key, value in record.items() if key != "prediction"}
        for name in ("confidences", "boxes") if inner.path else ():
            given, prefix = parts.read_embedded(outer.get(name)), ".".join(inner.path) + "."
            if isinstance(given, Mapping):
                outer[name] = {at.removeprefix(prefix): part for at, part in by_path(given)}
        return inner._replace(record=_merged(outer, inner.record))

    def _one_of(self, raw: object, places: list[Steps], depth: int) -> Opened:
        """Several places will do only if they hold the same, as raw and parsed output do."""
        first, *others = (self._below(raw, place, depth) for place in places)
        if any(_tree_of(other) != _tree_of(first) for other in others):
            names = [".".join(place) for place in places]
            raise LayoutError(
                f"the labels' keys fit more than one place: {some_of(names)}. Name the answer's "
                f"with --answer-key, as in --answer-key {names[0]}."
            )
        return first._replace(path=(*places[0], *first.path))

    def _below(self, raw: object, path: Steps, depth: int) -> Opened:
        """The answer at a path, with what each wrapper on the way says about the run."""
        answer = value_at(raw, path)
        inner = self._open(answer, (), depth + 1)
        record = inner.record
        for end in reversed(range(len(path))):
            try:
                wrapper = _decoded(value_at(raw, path[:end]))[0]
            except LookupError:  # half of a header that holds a dot
                continue
            if isinstance(wrapper, Mapping):
                beside = {key: value for key, value in wrapper.items() if key != path[end]}
                has_answer = answer not in (None, "", {}, [])
                record = _merged(read_run_facts(beside, has_answer=has_answer), record)
                record = _merged(_reserved(beside), record)
        return inner._replace(record=record)


def read_answer(
    id: str,
    input_path: str,
    answer: object,
    keys: Iterable[str] = (),
    options: ReadingOptions = AS_FOUND,
) -> Prediction:
    """Read what a running system returned, which was asked for `keys`. A fault gives `err`."""
    reader = AnswerReader(LabelKeys.of_task(keys), options)
    try:
        opened = reader.open(answer)
        prediction = reader.finish(read_answer_record(id, input_path, opened.record))
    except InputError as error:
        return unreadable(Prediction(id, input_path), error)
    found = (f"took the answer from '{'.'.join(opened.path)}'",) if opened.path else ()
    return replace(prediction, repairs=(*prediction.repairs, *found))


def _decoded(content: Any) -> tuple[Any, list[str]]:
    if isinstance(content, bytes):
        content = content.decode("utf-8", "replace")
    if isinstance(content, str):
        return parse_model_text(content)
    content = plain_object(content)
    # The results of Google's and Azure's SDKs. Google's have this method only on their class.
    to_dict = getattr(type(content), "to_dict", None)
    return (to_dict(content) if to_dict and not hasattr(content, "keys") else content), []


def _merged(outer: Mapping[str, Any], inner: Mapping[str, Any]) -> dict[str, Any]:
    """The inner record wins where both say something. Repairs add up."""
    merged = {**inner, **outer, **{key: v for key, v in inner.items() if v is not None}}
    if outer.get("repairs") is not None and inner.get("repairs") is not None:
        lists = (parts.read_list(record["repairs"], "repairs") for record in (inner, outer))
        merged["repairs"] = [repair for listed in lists for repair in listed]
    return merged


def _reserved(wrapper: Mapping[str, Any]) -> dict[str, Any]:
    """A wrapper may use a record's own names for what they mean."""
    names = ("sec", "err", "err_kind", "missing", "input_path", "confidences", "boxes")
    return {name: wrapper[name] for name in names if name in wrapper}


def _is_about_the_run(key: object) -> bool:
    return fold_key(str(key)) in RUN_KEYS


def _tree_of(opened: Opened) -> object:
    try:
        return read_tree(opened.record.get("prediction"))
    except InputError:
        return None
