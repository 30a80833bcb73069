"""Where in a wrapper the answer lies: the places whose keys are the labels'."""

from collections.abc import Iterator, Mapping
from typing import Any

from cord_pipeline.formats.answers.key_map import KeyMap
from cord_pipeline.formats.answers.label_keys import LabelKeys, Steps
from cord_pipeline.formats.answers.run_facts import RUN_KEYS
from cord_pipeline.formats.answers.text.model_text import parse_model_text
from cord_pipeline.formats.records.record import LABEL_TREE_KEYS
from cord_pipeline.formats.records.trees import plain_object
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.keys import fold_key

_MAX_DEPTH = 6
# A saved run often keeps these beside its answer, with the answer's keys.
_NEVER_THE_ANSWER = frozenset(
    {*map(fold_key, LABEL_TREE_KEYS), "label", "gt", "gold", "truth", "target", "reference"}
    | {"expected", "expectedoutput", "expectedresult", "annotation", "annotations"}
    | {"prompt", "request", "input", "schema", "example", "examples", "template"}
    | {"confidence", "confidences", "scores", "boxes", "slices", "meta", "metadata", "usage"}
)


def find_places(content: object, labels: LabelKeys, key_map: KeyMap) -> list[Steps]:
    """Return the places that fit best. `()` is the content itself; none fits a foreign answer."""

    def shared(raw: object) -> set[str]:
        keys = set()
        for item in raw if isinstance(raw, list | tuple) else [raw]:
            for name, value in item.items() if isinstance(item, Mapping) else ():
                key = fold_key(str(name))
                known = labels.branches if _holds_objects(value) else labels.leaves
                if key in known or key_map.reads(key) or (not value and labels.has(key)):
                    keys.add(key)
        return keys

    def below(raw: object, path: Steps, fitting: set[str]) -> Iterator[tuple[Steps, set[str]]]:
        for name, value in _children(raw) if len(path) < _MAX_DEPTH else ():
            if fold_key(name) in _NEVER_THE_ANSWER or fold_key(name) in fitting - RUN_KEYS:
                continue
            if (inner := _structure(value)) is None:
                continue
            if labels.vendor_of(inner) or _is_whole_record(inner):
                yield (*path, name), set(labels.leaves)
            elif (keys := shared(inner)) - RUN_KEYS:
                yield (*path, name), keys
            else:
                yield from list(below(inner, (*path, name), keys)) or [((*path, name), keys)]

    at_top = shared(content)
    places = {path: keys for path, keys in below(content, (), at_top) if keys}
    # A wrapper may have a `status` or a `date` of its own, but no field that the answer lacks.
    fields = at_top - RUN_KEYS
    places = {path: keys for path, keys in places.items() if fields < keys}
    if not places:
        return [()] if fields else []
    return list(_best(places))


def may_wrap(content: object, labels: LabelKeys) -> bool:
    """Tell whether what fits as it is also has a place for an answer, be it an empty one."""
    return isinstance(content, Mapping) and any(
        (not value or _structure(value) is not None) and not labels.has(str(name))
        for name, value in content.items()
    )


def _best(places: Mapping[Steps, set[str]]) -> Iterator[Steps]:
    most = max(map(len, places.values()))
    return (path for path, keys in places.items() if len(keys) * 2 > most)


def value_at(content: Any, path: Steps) -> Any:
    """Follow a path through objects, lists and JSON in texts. Raises LookupError."""
    if not path:
        return content
    content = _structure(content)
    if isinstance(content, list | tuple) and path[0].isdecimal():
        return value_at(content[int(path[0])], path[1:])
    if isinstance(content, Mapping):
        names = {fold_key(str(name)): name for name in content}
        for end in range(1, len(path) + 1):  # a table's header may hold dots
            key = ".".join(path[:end])
            if (name := key if key in content else names.get(fold_key(key))) is not None:
                return value_at(content[name], path[end:])
    raise LookupError(path[0])


def _is_whole_record(raw: object) -> bool:
    return isinstance(raw, Mapping) and any(map(raw.get, ("prediction", "cells", "text_blocks")))


def _children(raw: object) -> Iterator[tuple[str, object]]:
    if isinstance(raw, Mapping):
        yield from ((str(name), value) for name, value in raw.items())
    elif isinstance(raw, list | tuple) and len(raw) == 1:
        yield "0", raw[0]


def _structure(value: object) -> object:
    """The object or list that a value is or, as a text, holds."""
    if isinstance(value, str):
        try:
            value = parse_model_text(value)[0] if "{" in value or "<s_" in value else None
        except InputError:
            return None
    value = plain_object(value)
    return value if isinstance(value, Mapping | list | tuple) else None


def _holds_objects(value: object) -> bool:
    first = value[0] if isinstance(value, list | tuple) and value else value
    return not isinstance(first, str) and isinstance(plain_object(first), Mapping)
