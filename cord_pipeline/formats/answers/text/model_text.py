"""What a model wrote: JSON or Donut's tags, after whatever prompt and reasoning it repeats."""

import json
import re
from bisect import bisect
from contextlib import suppress

from cord_pipeline.formats.answers.text.donut_tags import OPENING_TAG, parse_tags
from cord_pipeline.formats.answers.text.final_answer import final_answer
from cord_pipeline.formats.answers.text.json_spans import FIELD, OBJECT_START, find_spans
from cord_pipeline.formats.limits import MAX_ANSWER_CHARACTERS
from cord_pipeline.formats.records.json_text import DECODER, TOO_DEEP
from cord_pipeline.model.errors import InputError

_THOUGHT = "(?:think|thinking|thought|reasoning|scratchpad)"
_THOUGHT_START = re.compile(rf"\s*+(?:<{_THOUGHT}>|\[THINK\]|<\|channel\|>analysis)")
_THOUGHT_END = re.compile(rf"</{_THOUGHT}>|\[/THINK\]|<\|channel\|>final|assistantfinal")
# How chat templates begin the model's turn, with their special tokens and without.
_MODEL_TURN = re.compile(
    r"<\|im_start\|>assistant|assistant<\|end_header_id\|>|<\|assistant\|>|<start_of_turn>model"
    r"|\[/INST\]|\bASSISTANT:|^### (?:Response|Assistant):|^Assistant:|^model\r?$"
    r"|(?:^|(?<=[^\w\s]))assistant(?::|\r?$)",
    re.MULTILINE,
)


def parse_model_text(text: str) -> tuple[object, list[str]]:
    """Return what `read_tree` takes, and the repairs that it needed."""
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
    prompt, text = _split_at_last(_MODEL_TURN, text)
    _, text = _split_at_last(_THOUGHT_END, text)
    if _THOUGHT_START.match(text):
        raise InputError("the answer is cut off inside its <think> block.")
    raw, repairs = _parse_reply(text)
    return raw, ["dropped echoed prompt"] * bool(prompt) + repairs


def _split_at_last(marker: re.Pattern[str], text: str) -> tuple[str, str]:
    """The text before and after the last marker that is not within a JSON value."""
    found = list(marker.finditer(text))
    if not found:
        return "", text
    spans = [span for span in find_spans(text) if span.json and not span.repairs]
    edges = [edge for span in spans for edge in (span.start, span.end)]
    for last in reversed(found):
        if bisect(edges, last.start()) % 2 == 0:
            return text[: last.start()].strip(), text[last.end() :].strip()
    return "", text


def _parse_reply(text: str) -> tuple[object, list[str]]:
    tag, brace = OPENING_TAG.search(text), OBJECT_START.search(text)
    if tag and not (brace and brace.start() < tag.start()):
        return parse_tags(text)
    if spans := list(find_spans(text)):
        return final_answer(text, spans)
    if FIELD.search(text):
        raise InputError("the answer's JSON is cut off, or lacks its braces.")
    raise InputError(f"the answer holds no JSON object and no tags: {text[:60]!r}")
