"""Secrets come from the environment, and are removed from all that a system sends back."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any, TypeVar
from urllib.parse import quote

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.systems.interface import SystemUnavailable

REDACTED = "[redacted]"

# Shorter keys are placeholders, such as vLLM's EMPTY; removing them would damage answers.
_SHORTEST_SECRET = 8
# Programs and functions read keys that no setting names, so these are removed as well.
_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|(ACCESS|SECRET)_KEY|TOKEN|SECRET|PASSWORD)$", re.I)
_SHORTEST_UNNAMED_SECRET = 12

Content = TypeVar("Content")


def check_variable_name(name: str | None, setting: str) -> None:
    # The message leaves the value out, because it is probably the key itself.
    if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+[0-9]?", name):
        raise InputError(
            f"{setting} takes the name of an environment variable, such as MY_API_KEY, "
            "and never the key itself."
        )


def read_secret(variable: str) -> str:
    secret = os.environ.get(variable, "").strip()
    if not secret:
        raise SystemUnavailable(f"The environment variable {variable} is not set. Export the key.")
    if not (secret.isascii() and secret.isprintable()):
        raise SystemUnavailable(
            f"The environment variable {variable} holds a character that no key has. Set it again."
        )
    return secret


class Scrubber:
    """Removes the values of the named variables, and of those whose names say they are secret."""

    def __init__(self, variables: Iterable[str] = ()) -> None:
        named = [os.environ.get(variable, "").strip() for variable in variables]
        named += [secret.rpartition(" ")[2] for secret in named]  # without `Bearer` or `Basic`
        secrets = {secret for secret in named if len(secret) >= _SHORTEST_SECRET}
        secrets |= {
            secret_value.strip()
            for name, secret_value in os.environ.items()
            if _is_secret(name, secret_value)
        }
        spellings = {spelling for secret in secrets for spelling in _spellings(secret)}
        self._spellings = sorted(spellings, key=lambda text: (-len(text), text))

    def __call__(self, content: Content) -> Content:
        return self._scrub(content) if self._spellings else content

    def _scrub(self, content: Any) -> Any:
        if isinstance(content, str):
            for spelling in self._spellings:
                content = content.replace(spelling, REDACTED)
            return content
        if isinstance(content, dict):
            return {self._scrub(key): self._scrub(member) for key, member in content.items()}
        if isinstance(content, list):
            return [self._scrub(item) for item in content]
        if isinstance(content, tuple):
            return getattr(content, "_make", tuple)(self._scrub(item) for item in content)
        if isinstance(content, Prediction):
            parts = {data_field.name for data_field in fields(content)} - {"id", "input_path"}
            return replace(content, **{name: self._scrub(getattr(content, name)) for name in parts})
        return content


def _is_secret(name: str, variable_value: str) -> bool:
    # SORT_KEY=total.total_price is no secret, and removing it would change a score.
    random_key = name.upper().endswith("_KEY") and any(map(str.isdigit, variable_value))
    long_enough = len(variable_value.strip()) >= _SHORTEST_UNNAMED_SECRET
    return long_enough and (random_key or bool(_SECRET_NAME.search(name)))


def _spellings(secret: str) -> set[str]:
    """As it is, and as a server may echo it in JSON or in an address."""
    in_json = json.dumps(secret)[1:-1]
    return {secret, in_json, in_json.replace("/", "\\/"), quote(os.fsencode(secret), safe="")}
