"""What a model wrote: JSON, bare or amid prose, or Donut's tags.

Every pattern here consumes what it scans, so the time is linear in the text.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from cord_pipeline.formats.donut_tags import OPENING_TAG, parse_tags
from cord_pipeline.formats.json_text import DECODER, TOO_DEEP, describe_fault
from cord_pipeline.formats.limits import MAX_ANSWER_CHARACTERS
from cord_pipeline.model.errors import InputError

_THOUGHT_START = re.compile(r"\s*<think(?:ing)?>")
_THOUGHT_END = re.compile(r"</think(?:ing)?>")
_FENCE = re.compile(r"```[a-zA-Z0-9]{0,10}\s*+(?=[\[{])")
_OBJECT_START = re.compile(r"""(?:\[\s*+)?\{\s*+(?:["'}]|/[/*]|\w++\s*+:|\Z)""")
_STRING_OR_COMMENT = (
    r'"(?:[^"\\]|\\.)*+"?'
    r"|(?<!\w)'(?:[^'\\]|\\.)*+'?"
    r"|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?"
)
_BRACKET = re.compile(_STRING_OR_COMMENT + r"|[\[\]{}]", re.DOTALL)
_TOKEN = re.compile(_STRING_OR_COMMENT + r"|[\w.+-]++|\S", re.DOTALL)
_PYTHON_ESCAPE = re.compile(r'\\x([0-9a-fA-F]{2})|\\U([0-9a-fA-F]{8})|\\.|"', re.DOTALL)
_PYTHON_WORDS = {"None": "null", "True": "true", "False": "false"}


def parse_model_text(text: str) -> tuple[object, list[str]]:
    """What `read_tree` takes, and the repairs that it needed."""
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise InputError(f"the answer is over the limit of {MAX_ANSWER_CHARACTERS:,} characters.")
    try:
        return _parse(text.lstrip("\ufeff").strip(), may_be_quoted=True)
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def _parse(text: str, *, may_be_quoted: bool = False) -> tuple[object, list[str]]:
    with suppress(json.JSONDecodeError):
        whole = DECODER.decode(text or "null")
        if not isinstance(whole, str):
            return whole, []
        if may_be_quoted:
            return _parse(whole.strip())
    if ended := _THOUGHT_END.search(text):
        text = text[ended.end() :].strip()
    elif _THOUGHT_START.match(text):
        raise InputError("the answer is cut off inside its <think> block.")
    tag, brace = OPENING_TAG.search(text), _OBJECT_START.search(text)
    if tag and not (brace and brace.start() < tag.start()):
        return parse_tags(text)
    spans = _fenced_spans(text) or list(_bare_spans(text))
    if not spans:
        raise InputError(f"the answer holds no JSON object and no tags: {text[:60]!r}")
    # Prose may quote the schema or a fragment; the answer is the longest, and of those the last.
    start, end = max(reversed(spans), key=lambda span: (span[1] or len(text)) - span[0])
    if end is None:
        raise InputError("the answer's JSON is cut off, or leaves a bracket or quote open.")
    raw, repairs = parse_loosely(text[start:end])
    return raw, repairs + ["took the longest of several JSON objects"] * (len(spans) > 1)


def _fenced_spans(text: str) -> list[tuple[int, int | None]]:
    spans: list[tuple[int, int | None]] = []
    end: int | None = 0
    while end is not None and (fence := _FENCE.search(text, end)):
        end = _closing(text, fence.end())
        spans.append((fence.end(), end))
        # What follows inside the fence is more of the answer, and must not vanish unremarked.
        while end is not None and (more := _next_in_fence(text, end)) is not None:
            end = _closing(text, more)
            spans.append((more, end))
    return spans


def _next_in_fence(text: str, position: int) -> int | None:
    while position < len(text) and (text[position].isspace() or text[position] == ","):
        position += 1
    return position if _OBJECT_START.match(text, position) else None


def _bare_spans(text: str) -> Iterator[tuple[int, int | None]]:
    end: int | None = 0
    while end is not None and (opening := _OBJECT_START.search(text, end)):
        end = _closing(text, opening.start())
        yield opening.start(), end


def _closing(text: str, start: int) -> int | None:
    """Where the bracket at `start` is closed."""
    depth = 0
    for token in _BRACKET.finditer(text, start):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth == 0:
            return token.end()
    return None


def parse_loosely(text: str) -> tuple[object, list[str]]:
    """JSON, or what a few counted repairs make into JSON."""
    try:
        return DECODER.decode(text), []
    except json.JSONDecodeError as error:
        fault = describe_fault(error)
    mended, repairs = _mend(text)
    try:
        return DECODER.decode(mended), repairs
    except json.JSONDecodeError:
        raise InputError(f"{fault}.") from None


def _mend(text: str) -> tuple[str, list[str]]:
    """Rewrite the slips that have just one reading. No value's text is touched."""
    tokens: list[str] = []
    repairs: dict[str, None] = {}
    for token in _TOKEN.findall(text):
        last = tokens[-1] if tokens else ""
        if token.startswith(("//", "/*")):
            repairs["dropped comment"] = None
            continue
        if token in ("}", "]") and last == ",":
            tokens.pop()
            repairs["dropped trailing comma"] = None
        elif token == ":" and last.isidentifier():
            tokens[-1] = f'"{last}"'
            repairs["quoted key"] = None
        elif token in _PYTHON_WORDS or token[0] == "'":
            token = _PYTHON_WORDS.get(token) or _json_string(token[1:-1])
            repairs["read Python literal"] = None
        elif token[0] == '"' and (escaped := _json_string(token[1:-1])) != token:
            token = escaped
            repairs["read Python literal"] = None
        tokens.append(token)
    return " ".join(tokens), list(repairs)


def _json_string(python_string: str) -> str:
    return f'"{_PYTHON_ESCAPE.sub(_json_escape, python_string)}"'


def _json_escape(escape: re.Match[str]) -> str:
    if (code := escape[1] or escape[2]) and int(code, 16) <= 0x10FFFF:
        return json.dumps(chr(int(code, 16)))[1:-1]
    return {'"': '\\"', "\\'": "'"}.get(escape[0], escape[0])
