"""Which of the JSON objects in a model's text is its answer."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from cord_pipeline.formats.answers.text.json_spans import FIELD, Span
from cord_pipeline.formats.answers.text.loose_json import parse_loosely
from cord_pipeline.model.errors import InputError

_PLACEHOLDER = re.compile(
    r"""[:\[]\s*+["']?(?:<[^/<>\n]{1,200}+>|\.\.\.|…|(?:string|str|number|float|integer|int)\b"""
    r"""(?=\s*+["',|}\]]))"""
)
_VALUE = re.compile(r""":\s*+(?:\[\s*+)?(?![\s\[\]{]|null|None|""|'')""")
_JSON_SCHEMA = re.compile(r'"type"\s*+:\s*+"object"\s*+,\s*+"properties"|"\$schema"')
_ANNOUNCED = re.compile(r"(?i)\b(?:final|answer|corrected|revised|result|output)\b[^.\n]*\s*\Z")
_INSIDE_JSON = re.compile(r"""(?:["']\s*+:|["'\d\]}]\s*+,|\[)\s*+\Z""")
_WORDS = re.compile(r"[\w`]")
_LOOK_BACK = 200


class _Object(NamedTuple):
    span: Span
    before: str  # the text since the object before it
    after: str  # the text up to the next

    @property
    def stands_alone(self) -> bool:
        """Whether it begins a line or a fence, as against standing in a sentence."""
        line = self.before.rpartition("\n")[2].strip()
        return not line or "```" in line


def final_answer(text: str, spans: Sequence[Span]) -> tuple[object, list[str]]:
    """Parse the last object that is no template or remark, with the other parts of it."""
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    objects = [_Object(span, *around) for span, around in zip(spans, pairwise(gaps), strict=True)]
    answers = [found for found in objects if not _is_template(found.span)]
    if not answers:
        if len(objects) > 1 or not objects[0].stands_alone:
            raise InputError("the answer holds a template, and no JSON with values.")
        answers = objects
    last = answers[0]
    for found in answers[1:]:
        if not _is_remark(found, last):
            last = found
    raw, repairs, used = _with_earlier_parts(answers[: answers.index(last) + 1])
    left_over = [FIELD.search(gap) for gap in gaps]
    if _INSIDE_JSON.search(used[0].before[-_LOOK_BACK:]) or any(
        field and "}" in field.string[field.end() :]
        for field in left_over[objects.index(used[0]) :]
    ):
        raise InputError("the answer's JSON is broken: some of its fields stand outside it.")
    if len(used) < len(objects):
        repairs.append("took the final of several JSON objects")
    if any(left_over):
        repairs.append("passed over fields outside the JSON")
    return raw, list(dict.fromkeys(repairs))


def _is_template(span: Span) -> bool:
    """Whether it is a schema, or most of its values are such as `<total>` or `string`."""
    if span.json is None:
        return False
    placeholders = len(_PLACEHOLDER.findall(span.json))
    return placeholders * 2 > len(_VALUE.findall(span.json)) or bool(_JSON_SCHEMA.search(span.json))


def _is_remark(found: _Object, answer: _Object) -> bool:
    """Whether it is a small piece that a sentence after the answer quotes."""
    if found.stands_alone or found.span.json is None or answer.span.json is None:
        return False
    if not _WORDS.search(found.before) or _ANNOUNCED.search(found.before[-_LOOK_BACK:]):
        return False
    return found.span.json.count(":") * 2 <= answer.span.json.count(":")


def _with_earlier_parts(objects: Sequence[_Object]) -> tuple[object, list[str], list[_Object]]:
    """The last object, joined to the rows or the other keys that stand before it."""
    used = [objects[-1]]
    raw, repairs = _parse(used[0].span)
    parts = [raw]
    keys = set(raw) if isinstance(raw, dict) else None
    for earlier in reversed(objects[:-1]):
        touches = earlier.span.json is not None and not _WORDS.search(earlier.after)
        if not (touches or (keys and earlier.stands_alone and used[-1].stands_alone)):
            break
        try:
            part, mended = _parse(earlier.span)
        except InputError:
            if touches:
                raise
            break
        if keys is not None and isinstance(part, dict) and keys.isdisjoint(part):
            keys |= part.keys()
        elif touches and ("," in earlier.after or type(part) is not type(raw)):
            keys = None
        else:
            break
        used.append(earlier)
        parts.append(part)
        repairs += [*mended, "joined several JSON objects"]
    parts.reverse()
    if len(parts) > 1:
        raw = parts if keys is None else {key: part[key] for part in parts for key in part}
    return raw, repairs, used[::-1]


def _parse(span: Span) -> tuple[Any, list[str]]:
    if span.json is None:
        raise InputError("the answer's JSON is cut off, or leaves a bracket or quote open.")
    raw, repairs = parse_loosely(span.json)
    return raw, [*span.repairs, *repairs]
