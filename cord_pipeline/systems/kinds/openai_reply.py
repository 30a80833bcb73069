"""What a chat completion holds: an answer, the model's failure, or its provider's."""

import json
from collections.abc import Mapping
from typing import Any

from cord_pipeline.model.predictions import Prediction, answer_record
from cord_pipeline.systems.faults import DocumentFailed
from cord_pipeline.systems.interface import Task, TryAgain
from cord_pipeline.systems.kinds.services import status_fault
from cord_pipeline.systems.runner.answers import failure

# As OpenRouter, vLLM and DeepSeek end a completion that the server gave up on.
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


def read_completion(task: Task, text: str) -> dict[str, Any]:
    """Record the model's answer or failure, with its tokens. Raise for its provider's faults."""
    try:
        reply = json.loads(text)
        if error := reply.get("error") or reply["choices"][0].get("error"):
            raise _provider_fault(error)
        usage = reply.get("usage") or {}
        prompt, completion, total = (
            _count(usage.get(f"{part}_tokens")) for part in ("prompt", "completion", "total")
        )
        reasoning = _count((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
        # OpenAI counts reasoning among the completion's tokens; Gemini and xAI only in the total.
        unlisted = (
            0 if None in (prompt, total) else (total or 0) - (prompt or 0) - (completion or 0)
        )
        has_reasoned = bool(reasoning) or unlisted > 0
        answer = _read_choice(task, reply["choices"][0], has_reasoned=has_reasoned)
        return (answer_record(answer) if isinstance(answer, Prediction) else answer) | {
            "input_tokens": prompt,
            "output_tokens": (completion or 0) + unlisted if unlisted > 0 else completion,
            "cached_tokens": _count(cached or usage.get("prompt_cache_hit_tokens")),
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise DocumentFailed(f"The reply is no chat completion. Check base_url. {text}") from None


def _provider_fault(error: object) -> Exception:
    """A gateway that has sent 200 already puts the status that it means into the body."""
    said = json.dumps(error, ensure_ascii=False)
    code = error.get("code") if isinstance(error, Mapping) else None
    if code in (402, 413, 429):
        return status_fault(code, {}, said)
    return TryAgain(f"The reply is an error: {said}")


def _read_choice(
    task: Task, choice: Mapping[str, Any], *, has_reasoned: bool
) -> Prediction | dict[str, Any]:
    ending = choice.get("finish_reason")
    if ending in _BROKEN_OFF:
        raise TryAgain(f"The service broke the completion off, with the reason '{ending}'.")
    if ending == "content_filter":
        return failure(task, "refused", "The service's content filter refused the answer.")
    message = choice["message"]
    if message.get("refusal"):
        return failure(task, "refused", f"The model refused: {message['refusal']}")
    if ending == "length":
        remedy = (
            "Reasoning counts towards it. In parameters, raise max_completion_tokens or lower "
            "reasoning_effort."
            if has_reasoned or message.get("reasoning") or message.get("reasoning_content")
            else "Raise max_tokens."
        )
        return failure(task, "cut off", f"The answer was cut off by the token limit. {remedy}")
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return {"prediction": content}


def _count(tokens: object) -> int | None:
    return tokens if type(tokens) is int and 0 <= tokens < 2**31 else None
