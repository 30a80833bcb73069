"""What the kinds that call a service share: addresses, and what a reply's status means."""

import math
import re
import ssl
from collections.abc import AsyncIterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.faults import (
    MAX_ANSWER_BYTES,
    DocumentFailed,
    Outage,
    Refusal,
    Unreachable,
    answer_too_long,
)
from cord_pipeline.systems.interface import SystemUnavailable, Task, TryAgain

_CONNECT_SECONDS = 10.0
_CREDENTIAL = re.compile(r"authorization|cookie|(.*[-_])?(api)?(key|token|secret|password)", re.I)
_NEVER_CONNECTED = frozenset({"ConnectError", "ConnectTimeout", "ProxyError"})
_KEY_REMEDY = "Check the key, and that api_key_env names its variable."


def check_url(url: str, setting: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable():
        raise InputError(f"{setting} must be an address that starts with http:// or https://.")
    if parts.username or parts.password:
        raise _secret_in(setting)
    check_no_credential(dict(parse_qsl(parts.query)), setting)


def check_no_credential(table: Mapping[str, str], setting: str) -> None:
    if any(_CREDENTIAL.fullmatch(name) for name in table):
        raise _secret_in(setting)


@cache
def tls_context() -> ssl.SSLContext:
    """One for all clients: reading the certificates takes longer than a fast service does."""
    import httpx

    return httpx.create_ssl_context()


def connect_seconds(task: Task) -> float:
    """Inside the document's limit, so that a silent host is not taken for a slow document."""
    return min(_CONNECT_SECONDS, 0.9 * (task.timeout or math.inf))


async def read_body(chunks: AsyncIterator[bytes]) -> bytes:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > MAX_ANSWER_BYTES:
            raise answer_too_long()
    return bytes(body)


def status_fault(status: int, headers: Mapping[str, str], body: str) -> Exception:
    """The fault that a status outside 2xx stands for. Stored messages name no address."""
    said = f"The service answered {status}: {' '.join(body.split())}".removesuffix(": ")
    wait = retry_after(headers.get("retry-after"))
    if status < 400:
        place = headers.get("location", "another place")
        return SystemUnavailable(f"The service redirects to {place}. Set the final address.")
    if status in (401, 407):
        return SystemUnavailable(f"{said}\n{_KEY_REMEDY}")
    if status in (402, 403):
        return Refusal(f"{said}\n{_KEY_REMEDY}")
    if status in (404, 405, 501):
        return Refusal(f"{said}\nCheck the address, and the model's name if there is one.")
    if status in (429, 502, 503, 529):
        return Outage(said, wait)
    return TryAgain(said, wait) if status >= 500 or status == 408 else DocumentFailed(said)


def transport_fault(error: BaseException, url: str) -> Exception:
    # By name, because the OpenAI client brings its own copy of the HTTP library.
    if type(error).__name__ not in _NEVER_CONNECTED:
        return Outage(f"The connection to the service broke: {_root_cause(error)}")
    return Unreachable(
        f"{url} cannot be reached: {_root_cause(error)}. Start the service, or mend the address."
    )


def retry_after(header: str | None) -> float | None:
    """Seconds to wait, from a number or a date. None where the header says neither."""
    if header is None:
        return None
    try:
        seconds = float(header)
    except ValueError:
        try:
            moment = parsedate_to_datetime(header)
        except (ValueError, OverflowError):
            return None
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return max(seconds, 0.0) if math.isfinite(seconds) else None


def _root_cause(error: BaseException) -> str:
    said = str(error) or type(error).__name__
    cause: BaseException | None = error
    while cause := cause and (cause.__cause__ or cause.__context__):
        if isinstance(cause, ConnectionRefusedError):
            return "connection refused"
    return said.removesuffix(".")


def _secret_in(setting: str) -> InputError:
    return InputError(
        f"{setting} holds a credential. Put it in an environment variable, and name that in "
        "api_key_env."
    )
