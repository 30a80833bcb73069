"""JSON, read so that nothing written in it is lost."""

import json
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from cord_pipeline.formats.limits import MAX_NESTING
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import Number

TOO_DEEP = f"the nesting is over the limit of {MAX_NESTING} levels. Flatten it."

_EXPONENT = re.compile(r"[Ee][+-]?[0-9]{1,2}$")
_TEXT_OR_LAST_COMMA = re.compile(r"""("(?:[^"\\\n]++|\\.)*+"?)|,(?=\s*+[\]}])""")


class Repeated(list[Any]):
    """The values of a key that one object holds more than once."""


def _keep_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    grouped: dict[str, Repeated] = {key: Repeated() for key in members}
    for key, value in pairs:
        grouped[key].append(value)
    return {key: values if len(values) > 1 else values[0] for key, values in grouped.items()}


def _read_float(written: str) -> Number:
    """A number keeps the text that it was written as, but for an exponent: `4.5E3` is `4500`."""
    return Number(f"{Decimal(written):f}" if _EXPONENT.search(written) else written)


def without_last_commas(text: str) -> str:
    """Blank each comma before a closing bracket, which can mean nothing else."""
    return _TEXT_OR_LAST_COMMA.sub(lambda found: found[1] or " ", text)


DECODER = json.JSONDecoder(
    object_pairs_hook=_keep_repeats,
    parse_float=_read_float,
    parse_int=Number,
    parse_constant=lambda name: None if name == "NaN" else name,  # pandas writes NaN for absent
    strict=False,  # a raw line break inside a text can mean only itself
)


def parse_json(text: str) -> Any:
    try:
        with suppress(json.JSONDecodeError):
            return DECODER.decode(text)
        return DECODER.decode(without_last_commas(text))
    except json.JSONDecodeError as error:
        raise InputError(f"{describe_fault(error)}.", "Mend it there.") from error
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def describe_fault(error: json.JSONDecodeError, *, in_lines: bool = False) -> str:
    line = f"line {error.lineno}, " if in_lines or error.lineno > 1 else ""
    fault = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"the JSON is not valid at {line}column {error.colno} ({fault})"
