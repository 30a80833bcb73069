"""What a vendor's module provides, and how it reads names that its SDKs spell in several ways."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from cord_pipeline.formats.records.parts import read_number
from cord_pipeline.model.errors import InputError

Record = dict[str, Any]

# The statuses that blame the request's content. Every other is the provider's or the account's.
_DOCUMENT_AT_FAULT = (400, 415, 422)


class LayoutError(InputError):
    """A layout that is not understood. It stops the reading, and never fails just one document."""


@dataclass(frozen=True)
class Vendor:
    name: str  # as in "Read as …"
    telling_keys: tuple[str, ...]  # it has at least one of them, in wire or SDK spelling
    recognises: Callable[[Any], bool]
    read: Callable[[Any], Record]  # to a line of a predictions file, but for its id
    document_id: Callable[[Any], object] | None = None
    is_labels: bool = False  # people's annotations, which may serve as labels

    def answer(self, content: object) -> Record:
        """Read content that it recognises, and refuse one whose inside is not as documented."""
        try:
            return self.read(content)
        except (TypeError, LookupError, AttributeError, ArithmeticError) as error:
            raise LayoutError(
                f"this looks like {self.name}, but a part of it has another shape than its maker "
                "documents. Save it unchanged."
            ) from error


def part(content: object, *names: str) -> Any:
    """Follow `names` down, each as `camelCase`, `PascalCase` or `snake_case`. None if absent."""
    for name in names:
        if not isinstance(content, Mapping):
            return None
        if name in content:
            content = content[name]
        else:
            wanted = _plain(name)
            content = next((content[key] for key in content if _plain(key) == wanted), None)
    return content


def objects(content: object, *names: str) -> list[Mapping[str, Any]]:
    """Return the objects of the list under `names`."""
    listed = part(content, *names)
    return [item for item in listed if isinstance(item, Mapping)] if type(listed) is list else []


def number(content: object, *names: str) -> float:
    """Return the number under `names`. Protocol buffers leave a zero out."""
    return read_number(part(content, *names), names[-1]) or 0.0


def provider_error(error: object, status: object = None) -> Record:
    """Record an error that stands in place of a response, with whether the provider is at fault."""
    message = part(error, "message") or part(error, "code") or error or "the request failed"
    code = read_number(status, "status") if str(status).isdecimal() else None
    return {
        "err": f"{code:.0f}: {message}" if code else str(message),
        "outage": code not in _DOCUMENT_AT_FAULT,
    }


def cut_off() -> Record:
    return {"err": "the answer was cut off at the limit of output tokens.", "err_kind": "cut off"}


def refused(reason: object) -> Record:
    return {"err": f"the model refused: {reason}", "err_kind": "refused"}


def _plain(name: object) -> str:
    return str(name).replace("_", "").lower()
