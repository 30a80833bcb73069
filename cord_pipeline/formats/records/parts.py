"""The parts of a record besides its tree: blocks, words, boxes, tags and numbers."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from cord_pipeline.formats.limits import MAX_BLOCKS, MAX_VALUE_CHARACTERS
from cord_pipeline.formats.records.json_text import parse_json
from cord_pipeline.formats.records.trees import leaf_text, plain_object
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Block, Box, Region, Word

_ROUNDING = 1e-4  # a softmax in single precision can pass 1
_TAG = re.compile(r"O|[BIES](-.+)?")


def read_blocks(raw: object, name: str) -> tuple[Block, ...]:
    blocks = (_read_block(element, name) for element in read_list(raw, name))
    return tuple(block for block in blocks if block.text)


def read_words(raw: object) -> tuple[Word, ...]:
    """Blank words stay, because tags are counted against them."""
    return tuple(map(_read_word, read_list(raw, "words")))


def read_tags(raw: object) -> tuple[str, ...] | None:
    if (raw := read_embedded(raw)) is None:
        return None
    if isinstance(raw, str):
        raw = raw.split()
    tags = tuple(map(leaf_text, read_list(raw, "tags")))
    for tag in dict.fromkeys(tags):
        if not _TAG.fullmatch(tag):
            raise InputError(
                f"the tag {tag[:40]!r} is not BIO or BIOES. Write O, B-total, I-total and the like."
            )
    return tags


def read_region(raw: Any) -> Region | None:
    box_record = raw if isinstance(raw, Mapping) else {"box": raw}
    box = _read_box(box_record.get("box"))
    return None if box is None else Region(box, read_count(box_record.get("page"), "page") or 0)


def read_list(raw: object, name: str) -> Sequence[Any]:
    listed = raw if type(raw) is list else read_embedded(raw)
    if listed is None:
        return ()
    if not isinstance(listed, list | tuple):
        raise InputError(f"'{name}' must be a list. Write it in [brackets].")
    if len(listed) > MAX_BLOCKS:
        raise InputError(f"'{name}' is over the limit of {MAX_BLOCKS:,}. Split the document.")
    return listed


def read_embedded(raw: object) -> Any:
    """A list or object, which a table's cell holds as JSON."""
    if isinstance(raw, str) and raw.lstrip().startswith(("[", "{")):
        return parse_json(raw)
    return None if isinstance(raw, float) and math.isnan(raw) else plain_object(raw)


def read_number(raw: object, name: str) -> float | None:
    if raw is None or not (text := raw if type(raw) is str else leaf_text(raw)):
        return None
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"'{name}' must be a number, not {text[:40]!r}. Write one such as 1.5.")
    return number


def read_count(raw: object, name: str) -> int | None:
    number = read_number(raw, name)
    if number is not None and not (number.is_integer() and 0 <= number < 2**31):
        raise InputError(f"'{name}' must be a whole number from 0, not {number:g}. Correct it.")
    return None if number is None else int(number)


def read_confidence(raw: object) -> float | None:
    confidence = read_number(raw, "confidence")
    if confidence is not None and not 0 <= confidence <= 1 + _ROUNDING:
        raise InputError(
            f"a confidence is {confidence:g}, but must be from 0 to 1. Divide percentages by 100."
        )
    return confidence and min(confidence, 1.0)


def read_flag(raw: object) -> bool:
    return raw is not None and leaf_text(raw).lower() not in ("", "false", "0", "no")


def _read_block(raw: Any, name: str) -> Block:
    if not isinstance(raw, dict | Mapping):
        return Block(_read_text(raw, name))
    words = read_words(raw.get("words"))
    if "text" not in raw and not words:
        raise InputError(f"an item of '{name}' has no 'text'. Put its text under that key.")
    text = raw["text"] if "text" in raw else " ".join(word.text for word in words)
    return Block(
        text=_read_text(text, name),
        box=_read_box(raw.get("box")),
        page=read_count(raw.get("page"), "page") or 0,
        row=read_count(raw.get("row"), "row"),
        header=read_flag(raw.get("header")),
        words=words,
    )


def _read_word(raw: Any) -> Word:
    if not isinstance(raw, dict | Mapping):
        return Word(_read_text(raw, "words"))
    if "text" not in raw:
        raise InputError("an item of 'words' has no 'text'. Put its text under that key.")
    return Word(
        text=_read_text(raw["text"], "words"),
        confidence=read_confidence(raw.get("confidence")),
        box=_read_box(raw.get("box")),
        page=read_count(raw.get("page"), "page") or 0,
    )


def _read_text(raw: object, name: str) -> str:
    if isinstance(raw, list):
        raise InputError(f"'{name}' holds a list in a list. Write one flat list of texts.")
    text = leaf_text(raw)
    if len(text) > MAX_VALUE_CHARACTERS:
        raise InputError(
            f"a text is over the limit of {MAX_VALUE_CHARACTERS:,} characters. Split it."
        )
    return text


def _read_box(raw: object) -> Box | None:
    """Two corners, or the four that OCR engines give, flat or as points."""
    flat: list[Any] = []
    for edge in read_list(raw, "box"):
        flat += edge if isinstance(edge, list | tuple) else [edge]
    if not flat:
        return None
    numbers = [number for element in flat if (number := read_number(element, "box")) is not None]
    if len(numbers) != len(flat) or len(numbers) not in (4, 8):
        raise InputError("a box needs four numbers. Write [left, top, right, bottom].")
    xs, ys = numbers[::2], numbers[1::2]
    return (xs[0], ys[0], xs[1], ys[1]) if len(xs) == 2 else (min(xs), min(ys), max(xs), max(ys))
