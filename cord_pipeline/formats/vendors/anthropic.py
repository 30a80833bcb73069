"""Anthropic: a message, and a line of a message batch's results."""

from cord_pipeline.formats.vendors.layout import (
    Record,
    Vendor,
    cut_off,
    objects,
    part,
    provider_error,
    refused,
)
from cord_pipeline.formats.vendors.usage import read_usage


def _is_response(content: object) -> bool:
    if part(content, "type") == "error":
        return bool(part(content, "error", "type"))
    is_message = part(content, "type") == "message" or part(content, "stop_reason")
    return bool(is_message) and isinstance(part(content, "content"), list)


def _read_response(message: object) -> Record:
    if error := part(message, "error"):
        return _read_error(error)
    ending, blocks = part(message, "stop_reason"), objects(message, "content")
    if ending in ("max_tokens", "model_context_window_exceeded"):
        answer = cut_off()
    elif ending == "refusal":
        answer = refused(ending)
    elif calls := [block for block in blocks if block.get("type") == "tool_use"]:
        answer = {"prediction": calls[-1].get("input")}
    else:
        texts = (str(block.get("text")) for block in blocks if block.get("type") == "text")
        answer = {"prediction": "".join(texts)}
    return answer | read_usage(part(message, "usage"))


def _read_error(error: object) -> Record:
    return provider_error(error, 400 if part(error, "type") == "invalid_request_error" else None)


def _is_batch_line(content: object) -> bool:
    outcomes = ("succeeded", "errored", "canceled", "expired")
    return part(content, "custom_id") is not None and part(content, "result", "type") in outcomes


def _read_batch_line(line: object) -> Record:
    result = part(line, "result")
    if part(result, "type") == "succeeded":
        return _read_response(part(result, "message"))
    error = part(result, "error", "error") or part(result, "error")
    return _read_error(error or f"the request was {part(result, 'type')}")


RESPONSE = Vendor(
    "Anthropic messages", ("stop_reason", "role", "error"), _is_response, _read_response
)
BATCH = Vendor(
    "an Anthropic batch",
    ("custom_id",),
    _is_batch_line,
    _read_batch_line,
    lambda line: part(line, "custom_id"),
)
