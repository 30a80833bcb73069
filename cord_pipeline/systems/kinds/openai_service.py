"""The `openai` kind: any OpenAI-compatible vision endpoint."""

import asyncio
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.interface import NOT_HASHED, Kind, Task
from cord_pipeline.systems.kinds import services
from cord_pipeline.systems.kinds.openai_reply import read_completion
from cord_pipeline.systems.kinds.openai_request import document_parts
from cord_pipeline.systems.kinds.openai_schema import response_format, schema_of_keys
from cord_pipeline.systems.secrets import check_variable_name, read_secret

PROMPT = (
    "Extract the fields of this document. Copy each value exactly as it is printed. "
    "Use null for a field that the document does not show."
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
        self._settings = settings
        base = urlsplit(settings.base_url)  # Azure's has a query
        self._url = base._replace(path=f"{base.path.rstrip('/')}/chat/completions").geturl()
        key = read_secret(settings.api_key_env) if settings.api_key_env else "EMPTY"
        headers = {"Authorization": f"Bearer {key}", **account_headers(settings.base_url)}
        self._client = services.open_client(self._url, headers)

    async def read(self, task: Task) -> object:
        request = await asyncio.to_thread(self._request, task)
        reply = await services.post(self._client, self._url, task, json=request)
        return read_completion(task, reply)

    async def close(self) -> None:
        await self._client.aclose()

    def _request(self, task: Task) -> dict[str, Any]:
        assert task.file is not None
        settings, schema = self._settings, task.schema or schema_of_keys(task.keys)
        shape = "array" if "items" in schema else "object"
        instruction = (
            f"{settings.prompt}\n\nAnswer with one JSON {shape} of this schema:\n"
            + json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
        )
        pages = document_parts(task.file, settings.max_pages, settings.longest_side)
        formats = {"json_schema": response_format(schema), "json_object": {"type": "json_object"}}
        optional = {
            "response_format": formats.get(settings.response_format),
            "temperature": settings.temperature,
            "max_tokens": settings.max_tokens,
        }
        content = [{"type": "text", "text": instruction}, *pages]
        return {
            "model": settings.model,
            "messages": [{"role": "user", "content": content}],
            **{name: value for name, value in optional.items() if value is not None},
            **settings.parameters,
        }


def account_headers(base_url: str) -> dict[str, str]:
    """Return the headers that OpenAI's variables ask for, which no other host may see."""
    address = urlsplit(base_url)
    if address.scheme != "https" or not f".{address.hostname}".endswith(".api.openai.com"):
        return {}
    custom = (line.partition(":") for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines())
    headers = {
        "OpenAI-Organization": os.getenv("OPENAI_ORG_ID", ""),
        "OpenAI-Project": os.getenv("OPENAI_PROJECT_ID", ""),
        **{name.strip(): value.strip() for name, _, value in custom},
    }
    return {name: v for name, v in headers.items() if v and name.lower() != "authorization"}


def _secrets(settings: OpenAISettings) -> list[str]:
    return [settings.api_key_env] if settings.api_key_env else []


KIND = Kind(OpenAISettings, OpenAIReader, secrets=_secrets, asynchronous=True, remote=True)
