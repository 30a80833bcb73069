"""Where JSON objects stand in a model's text, stray and missing braces allowed for.

The text is scanned a fixed number of times, so the time is linear in its length.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cord_pipeline.formats.answers.text.loose_json import STRING_OR_COMMENT

_KEY = r"""(?:"[^"\n]{1,200}+"|'[^'\n]{1,200}+')\s*+:"""
FIELD = re.compile(_KEY + r"""(?=\s*+(?:["'\[{\d-]|null|true|false|None|True|False))""")
OBJECT_START = re.compile(r"""(?:\[\s*+)?\{\s*+(?:["'}]|/[/*]|\w++\s*+:|\Z)""")

_BRACKET = re.compile(STRING_OR_COMMENT + r"|[\[\]{}]", re.DOTALL)
_MORE_FIELDS = re.compile(rf"""[\s\]}}]*+(?=,\s*+(?:{_KEY}|\w++\s*+:\s*+["'\[{{\d]))""")
_STRAY_CLOSERS = re.compile(r"(?:\s*+[\]}])++")
_KEY_WITHOUT_QUOTE = re.compile(r'\w[^"\n{}]{0,200}+"\s*+:')
_FRESH_START = re.compile(r"(?:```\w{0,10}+|(?i:final answer|final json)\W{0,6}?)\s*+(?=[\[{])")
_CLOSERS = {"{": "}", "[": "]"}

ADDED_BRACE = "added opening brace"
DROPPED_BRACE = "dropped stray brace"


class Span(NamedTuple):
    start: int
    end: int
    json: str | None  # with its brackets mended; None where they are never closed
    repairs: tuple[str, ...] = ()


def find_spans(text: str) -> Iterator[Span]:
    """Yield the outermost objects and lists of objects, in order."""
    position = 0
    if headless := _without_first_brace(text):
        yield headless
        position = headless.end
    last_start = max((found.end() for found in _FRESH_START.finditer(text)), default=0)
    while opening := OBJECT_START.search(text, position):
        span = _scan(text, opening.start())
        if span.json is None and span.start < last_start:  # a draft that was given up
            span = span._replace(end=last_start)
        yield span
        position = span.end


def _without_first_brace(text: str) -> Span | None:
    """The answer to a prompt that ended in `{` or `{"`, which the reply does not repeat."""
    if _KEY_WITHOUT_QUOTE.match(text) and not text[: text.index('"')].count(":"):
        span = _scan('{"' + text, 0)
        if span.json is not None:
            return Span(0, span.end - 2, span.json, (ADDED_BRACE, *span.repairs))
    field, opening = FIELD.search(text), OBJECT_START.search(text)
    if not field or (opening and opening.start() < field.start()):
        return None
    if text[: field.start()].rstrip().endswith(","):  # earlier fields are lost too
        return None
    span = _scan("{" + text[field.start() :], 0)
    if span.json is None:
        return None
    end = field.start() + span.end - 1
    return Span(field.start(), end, span.json, (ADDED_BRACE, *span.repairs))


def _scan(text: str, start: int) -> Span:
    """Follow the bracket at `start` to its end, without the closers that fields follow."""
    expected: list[str] = []
    pieces: list[str] = []
    kept_from = position = start
    while token := _BRACKET.search(text, position):
        position = token.end()
        if token[0] in _CLOSERS:
            expected.append(_CLOSERS[token[0]])
        elif token[0] not in ("}", "]"):
            continue
        elif token[0] != expected[-1]:
            pieces.append(text[kept_from : token.start()])
            kept_from = position
        elif len(expected) > 1:
            expected.pop()
        elif token[0] == "}" and (more := _MORE_FIELDS.match(text, position)):
            pieces.append(text[kept_from : token.start()])
            kept_from = position = more.end()
        else:
            stray = _STRAY_CLOSERS.match(text, position)
            repairs = (DROPPED_BRACE,) if pieces or stray else ()
            mended = "".join([*pieces, text[kept_from:position]])
            return Span(start, stray.end() if stray else position, mended, repairs)
    return Span(start, len(text), None)
