"""JSON with the slips that models and Python's `repr` make."""

import json
import re

from cord_pipeline.formats.records.json_text import DECODER, describe_fault
from cord_pipeline.model.errors import InputError

STRING_OR_COMMENT = (
    r'"(?:[^"\\]|\\.)*+"?'
    r"|(?<!\w)'(?:[^'\\]|\\.)*+'?"
    r"|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?"
)
_TOKEN = re.compile(STRING_OR_COMMENT + r"|[\w.+-]++|\S", re.DOTALL)
_PYTHON_ESCAPE = re.compile(r'\\x([0-9a-fA-F]{2})|\\U([0-9a-fA-F]{8})|\\.|"', re.DOTALL)
_PYTHON_WORDS = {"None": "null", "True": "true", "False": "false"}


def parse_loosely(text: str) -> tuple[object, list[str]]:
    """Parse JSON, or what a few counted repairs make into JSON."""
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
