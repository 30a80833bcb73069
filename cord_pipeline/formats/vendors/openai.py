"""OpenAI and the services that follow it: Chat Completions, Responses, and lines of a batch."""

from collections.abc import Mapping

from cord_pipeline.formats.vendors.layout import (
    LayoutError,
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
    return part(content, "object") == "response" or any(
        isinstance(choice.get("message"), Mapping) or "finish_reason" in choice
        for choice in objects(content, "choices")
    )


def _read_response(response: object) -> Record:
    choices = objects(response, "choices")
    if error := part(response, "error") or (choices and part(choices[0], "error")):
        answer = provider_error(error, part(error, "code"))
    else:
        answer = _read_choice(choices[0]) if choices else _read_output(response)
    return answer | read_usage(part(response, "usage"))


def _read_choice(choice: object) -> Record:
    ending, message = part(choice, "finish_reason"), part(choice, "message")
    if ending in ("error", "abort"):
        return provider_error(f"the completion ended in an {ending}")
    if ending == "length":
        return cut_off()
    if ending == "content_filter" or part(message, "refusal"):
        return refused(part(message, "refusal") or ending)
    calls = [call.get("function") for call in objects(message, "tool_calls")]
    if arguments := part(calls[-1] if calls else part(message, "function_call"), "arguments"):
        return {"prediction": arguments}
    pieces = [piece["text"] for piece in objects(message, "content") if "text" in piece]
    return {"prediction": "".join(pieces) or part(message, "content") or part(choice, "text")}


def _read_output(response: object) -> Record:
    status = part(response, "status")
    if status == "incomplete":
        reason = part(response, "incomplete_details", "reason")
        return refused(reason) if reason == "content_filter" else cut_off()
    if status not in (None, "completed"):
        return provider_error(f"the response is {status}")
    for item in reversed(objects(response, "output")):
        if item.get("type") == "function_call":
            return {"prediction": item.get("arguments")}
        if item.get("type") == "message":
            pieces = objects(item, "content")
            if reason := next((piece["refusal"] for piece in pieces if piece.get("refusal")), None):
                return refused(reason)
            return {"prediction": "".join(str(piece.get("text") or "") for piece in pieces)}
    return {"prediction": None}


def _is_batch_line(content: object) -> bool:
    if part(content, "custom_id") is None:
        return False
    if part(content, "response") is None:
        is_request = bool(part(content, "url") and part(content, "body"))
        return is_request or isinstance(part(content, "error"), Mapping)
    return part(content, "response", "status_code") is not None or _is_response(
        part(content, "response", "body")
    )


def _read_batch_line(line: object) -> Record:
    if part(line, "url") and not part(line, "response"):
        raise LayoutError("this is a request of a batch. Name the batch's output file.")
    status, body = part(line, "response", "status_code"), part(line, "response", "body")
    error = part(line, "error") or part(body, "error")
    if error or str(status or 200) != "200":
        return provider_error(error, status)
    return _read_response(body)


RESPONSE = Vendor("OpenAI responses", ("choices", "object"), _is_response, _read_response)
BATCH = Vendor(
    "an OpenAI batch",
    ("custom_id",),
    _is_batch_line,
    _read_batch_line,
    lambda line: part(line, "custom_id"),
)
