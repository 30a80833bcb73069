"""The `http` kind: posts the file to the team's own service."""

import mimetypes
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.interface import NOT_HASHED, Kind, Task
from cord_pipeline.systems.kinds import services
from cord_pipeline.systems.secrets import check_variable_name, read_secret
from cord_pipeline.systems.tasks import fill_in


@dataclass(frozen=True)
class HttpSettings:
    url: str
    body: Literal["multipart", "raw"] = "multipart"
    file_field: str = "file"
    form: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    api_key_env: str | None = field(default=None, metadata=NOT_HASHED)
    api_key_header: str | None = field(default=None, metadata=NOT_HASHED)

    def __post_init__(self) -> None:
        services.check_url(self.url, "url")
        services.check_no_credential(self.headers, "headers")
        services.check_no_credential(self.form, "form")
        check_variable_name(self.api_key_env, "api_key_env")
        if self.form and self.body == "raw":
            raise InputError('form needs body = "multipart". Put the fields in the url instead.')
        for name, header_value in {
            self.api_key_header or "Authorization": "",
            **self.headers,
        }.items():
            if (
                not re.fullmatch(r"[\w.-]+:(\S([ -~]*\S)?)?", f"{name}:{header_value}")
                or not (name + header_value).isascii()
            ):
                raise InputError(f"The header {name!r} cannot be sent. Use plain ASCII in it.")


class HttpReader:
    def __init__(self, settings: HttpSettings, _folder: Path) -> None:
        self._settings = settings
        headers = {**settings.headers, **_key_header(settings)}
        self._client = services.open_client(settings.url, headers)

    async def read(self, task: Task) -> object:
        assert task.file is not None
        content = task.file.read_bytes()
        task = replace(task, file=Path(task.file.name))  # the service learns of no local folder
        url = fill_in(self._settings.url, task, escape=quote)
        return await services.post(self._client, url, task, **self._body(task, content))

    async def close(self) -> None:
        await self._client.aclose()

    def _body(self, task: Task, content: bytes) -> dict[str, Any]:
        name = str(task.file)
        suffix = Path(name).suffix
        media_type = mimetypes.guess_type(f"file{suffix}")[0] or "application/octet-stream"
        if self._settings.body == "raw":
            disposition = f"attachment; filename*=UTF-8''{quote(name)}"
            headers = {"Content-Type": media_type, "Content-Disposition": disposition}
            return {"content": content, "headers": headers}
        return {
            "files": {self._settings.file_field: (name, content, media_type)},
            "data": {key: fill_in(template, task) for key, template in self._settings.form.items()},
        }


def _key_header(settings: HttpSettings) -> dict[str, str]:
    if settings.api_key_env is None:
        return {}
    key = read_secret(settings.api_key_env)
    if settings.api_key_header:
        return {settings.api_key_header: key}
    return {"Authorization": f"Bearer {key}"}


def _secrets(settings: HttpSettings) -> list[str]:
    return [settings.api_key_env] if settings.api_key_env else []


KIND = Kind(
    HttpSettings, HttpReader, secrets=_secrets, asynchronous=True, remote=True, uses_keys=False
)
