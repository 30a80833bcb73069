"""Gemini: a response of generateContent, and a line of a batch's output, Vertex AI's too."""

from collections.abc import Mapping
from pathlib import PurePosixPath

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

_INVALID_ARGUMENT = "3"  # gRPC's code for HTTP 400


def _is_response(content: object) -> bool:
    return bool(part(content, "promptFeedback", "blockReason")) or any(
        part(candidate, "content", "parts") or part(candidate, "finishReason")
        for candidate in objects(content, "candidates")
    )


def _read_response(response: object) -> Record:
    candidate = next(iter(objects(response, "candidates")), None)
    ending = part(candidate, "finishReason") or part(response, "promptFeedback", "blockReason")
    ending = str(getattr(ending, "name", ending) or "STOP")  # an enum in the SDK
    pieces = [piece for piece in objects(candidate, "content", "parts") if not piece.get("thought")]
    if ending in ("MAX_TOKENS", "2"):
        answer = cut_off()
    elif ending not in ("STOP", "1"):
        answer = refused(ending)
    elif calls := [call for piece in pieces if (call := part(piece, "functionCall"))]:
        answer = {"prediction": part(calls[-1], "args")}
    else:
        answer = {"prediction": "".join(str(piece.get("text") or "") for piece in pieces)}
    return answer | read_usage(part(response, "usageMetadata"))


def _is_batch_line(content: object) -> bool:
    if part(content, "request", "contents") is not None:
        return part(content, "status") is not None or _is_response(part(content, "response"))
    return part(content, "key") is not None and (
        _is_response(part(content, "response"))
        or any(isinstance(part(content, name), Mapping) for name in ("error", "status"))
    )


def _read_batch_line(line: object) -> Record:
    if _is_response(response := part(line, "response")):
        return _read_response(response)
    error = part(line, "error") or part(line, "status")
    code = str(part(error, "code"))
    return provider_error(error, 400 if code == _INVALID_ARGUMENT else code)


def _document_id(line: object) -> object:
    """Vertex AI repeats the request, whose file names the document where no key does."""
    files = (
        part(piece, "fileData", "fileUri")
        for content in objects(line, "request", "contents")
        for piece in objects(content, "parts")
    )
    names = [PurePosixPath(str(file)).stem for file in files if file]
    key = part(line, "key")
    return names[0] if key is None and len(names) == 1 else key


RESPONSE = Vendor(
    "Gemini responses",
    ("candidates", "promptFeedback", "prompt_feedback"),
    _is_response,
    _read_response,
)
BATCH = Vendor("a Gemini batch", ("key", "request"), _is_batch_line, _read_batch_line, _document_id)
