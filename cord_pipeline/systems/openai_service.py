"""The `openai` kind: any OpenAI-compatible vision endpoint, through the official client."""

import asyncio
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from cord_pipeline.extras import require
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.systems import services
from cord_pipeline.systems.answers import failure, to_prediction
from cord_pipeline.systems.faults import DocumentFailed, Refusal
from cord_pipeline.systems.interface import NOT_HASHED, Kind, Task
from cord_pipeline.systems.openai_request import answer_schema, document_parts
from cord_pipeline.systems.secrets import Scrubber, check_variable_name, read_secret

PROMPT = (
    "Extract the fields of this document. Copy each value exactly as it is printed. "
    "Use null for a field that the document does not show."
)

# Endpoints answer 400 both for one bad document and for settings that no document can get past.
_BAD_SETTINGS = re.compile(
    r"response_format|schema|api.key|unsupported.(parameter|value)|not support|multimodal", re.I
)


@dataclass(frozen=True)
class OpenAISettings:
    base_url: str
    model: str
    api_key_env: str | None = field(default=None, metadata=NOT_HASHED)
    prompt: str = PROMPT
    response_format: Literal["json_schema", "json_object", "text"] = "json_schema"
    temperature: float | None = None
    max_tokens: int | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    max_pages: int = 20
    longest_side: int | None = None

    def __post_init__(self) -> None:
        services.check_url(self.base_url, "base_url")
        check_variable_name(self.api_key_env, "api_key_env")
        sizes = (self.max_tokens, self.max_pages, self.longest_side)
        if any(size is not None and size < 1 for size in sizes):
            raise InputError("max_tokens, max_pages and longest_side must be at least 1.")
        if fixed := sorted({"messages", "model", "stream"} & self.parameters.keys()):
            raise InputError(f"parameters cannot set '{fixed[0]}'. Remove it.")


class OpenAIReader:
    def __init__(self, settings: OpenAISettings, _folder: Path) -> None:
        self._openai = require("openai", "openai")
        self._settings = settings
        self._scrub = Scrubber(_secrets(settings))
        self._client = self._openai.AsyncOpenAI(
            base_url=settings.base_url,
            # Left to itself, the client would send OPENAI_API_KEY to whatever host is named.
            api_key=read_secret(settings.api_key_env) if settings.api_key_env else "EMPTY",
            max_retries=0,
            http_client=self._openai.DefaultAsyncHttpxClient(
                verify=services.tls_context(), follow_redirects=False
            ),
        )
        # The client imports on first use, which must not count as a document's time.
        self._create = self._client.chat.completions.with_streaming_response.create

    async def read(self, task: Task) -> Prediction:
        request = await asyncio.to_thread(self._request, task)
        body = await self._send(request, services.connect_seconds(task))
        try:
            reply = json.loads(body)
            choice, usage = reply["choices"][0], reply.get("usage") or {}
            return replace(
                self._read_choice(task, choice),
                input_tokens=_count(usage.get("prompt_tokens")),
                output_tokens=_count(usage.get("completion_tokens")),
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            text = body.decode(errors="replace")
            raise Refusal(f"The reply is no chat completion. Check base_url. {text}") from None

    async def close(self) -> None:
        await self._client.close()

    def _request(self, task: Task) -> dict[str, Any]:
        assert task.file is not None
        settings, schema = self._settings, answer_schema(task.keys)
        instruction = (
            f"{settings.prompt}\n\nAnswer with one JSON object of this schema:\n"
            + json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
        )
        pages = document_parts(task.file, settings.max_pages, settings.longest_side)
        formats = {
            "json_schema": {
                "type": "json_schema",
                "json_schema": {"name": "document", "strict": True, "schema": schema},
            },
            "json_object": {"type": "json_object"},
        }
        optional = {
            "response_format": formats.get(settings.response_format),
            "temperature": settings.temperature,
            "max_tokens": settings.max_tokens,
        }
        content = [{"type": "text", "text": instruction}, *pages]
        return {
            "model": settings.model,
            "messages": [{"role": "user", "content": content}],
            "extra_body": dict(settings.parameters),
            **{name: held for name, held in optional.items() if held is not None},
        }

    async def _send(self, request: dict[str, Any], connect_seconds: float) -> bytes:
        timeout = self._openai.Timeout(None, connect=connect_seconds)
        try:
            async with self._create(**request, timeout=timeout) as reply:
                return await services.read_body(reply.iter_bytes())
        except self._openai.APIStatusError as error:
            said = error.response.text
            fault = services.status_fault(error.status_code, error.response.headers, said)
            if isinstance(fault, DocumentFailed) and _BAD_SETTINGS.search(said):
                raise Refusal(str(fault)) from None
            raise fault from None
        except self._openai.APIConnectionError as error:
            cause = error.__cause__ or error
            raise services.transport_fault(cause, self._settings.base_url) from None
        except Exception as error:
            # The client does not wrap what goes wrong once the body has begun.
            if "TransportError" in (base.__name__ for base in type(error).__mro__):
                raise services.transport_fault(error, self._settings.base_url) from None
            raise

    def _read_choice(self, task: Task, choice: Mapping[str, Any]) -> Prediction:
        message, ending = choice["message"], choice.get("finish_reason")
        if message.get("refusal"):
            return failure(task, "refused", f"The model refused: {message['refusal']}")
        if ending == "content_filter":
            return failure(task, "refused", "The service's content filter refused the answer.")
        if ending == "length":
            return failure(
                task, "cut off", "The answer was cut off by the token limit. Raise max_tokens."
            )
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        # A reasoning model that is served without a parser puts its thoughts first.
        return to_prediction(task, content.rpartition("</think>")[2], self._scrub)


def _count(tokens: object) -> int | None:
    return tokens if type(tokens) is int and 0 <= tokens < 2**31 else None


def _secrets(settings: OpenAISettings) -> list[str]:
    return [settings.api_key_env] if settings.api_key_env else []


KIND = Kind(
    OpenAISettings, OpenAIReader, secrets=_secrets, asynchronous=True, remote=True, uses_keys=True
)
