"""What the kinds that call a service share: addresses, sending, and what a reply means."""

import ipaddress
import math
import re
import socket
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlsplit
from urllib.request import getproxies

import httpx

from cord_pipeline.formats.text import encoding_of
from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.faults import (
    MAX_ANSWER_BYTES,
    DocumentFailed,
    RateLimited,
    TurnedAway,
    Unreachable,
    Unreadable,
    answer_too_long,
)
from cord_pipeline.systems.interface import SystemUnavailable, Task, TryAgain

_CONNECT_SECONDS = 10.0
_CREDENTIAL = re.compile(r"authorization|cookie|(.*[-_])?(api)?(key|token|secret|password)", re.I)
_KEY_REMEDY = "Check the key, and that api_key_env names its variable."
_TURNED_AWAY = {
    202: "It only queued the job. Use an address, or a function, that waits for the answer.",
    402: "Check the account's credit.",
    413: "Raise the service's limit on a request's size, or send smaller pages.",
}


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


def open_client(url: str, headers: Mapping[str, str]) -> httpx.AsyncClient:
    """Return a client that uses the environment's proxy, unless `url` is on this machine."""
    by_proxy = bool(getproxies()) and not _is_loopback(urlsplit(url).hostname or "")
    return httpx.AsyncClient(headers=headers, verify=_tls_context(), trust_env=by_proxy)


async def post(client: httpx.AsyncClient, url: str, task: Task, **parts: Any) -> str:
    """Send one document and return the reply's text, or raise the fault that the reply means."""
    # Inside the document's limit, so that a silent host is not taken for a slow document.
    connect = min(_CONNECT_SECONDS, 0.9 * (task.timeout or math.inf))
    timeout = httpx.Timeout(None, connect=connect)
    request = client.build_request("POST", url, timeout=timeout, **parts)
    request.read()  # joins a form's parts, which would each be a write of their own
    try:
        async with aclosing(await client.send(request, stream=True)) as reply:
            body = await _read_body(reply.aiter_bytes())
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise Unreachable(
            f"{url} cannot be reached: {_root_cause(error)}. Start the service, or mend the "
            "address."
        ) from error
    except httpx.TransportError as error:
        raise TryAgain(f"The connection to the service broke: {_root_cause(error)}") from error
    if not reply.is_success or reply.status_code == httpx.codes.ACCEPTED:
        raise status_fault(reply.status_code, reply.headers, body.decode(errors="replace"))
    if reply.status_code != httpx.codes.NO_CONTENT and not body.strip():
        raise TryAgain(f"The service answered {reply.status_code} with no body.")
    return _decode(body, reply.charset_encoding)


def status_fault(status: int, headers: Mapping[str, str], body: str) -> Exception:
    """Return the fault that a status stands for. Stored messages name no address."""
    said = f"The service answered {status}: {' '.join(body.split())}".removesuffix(": ")
    if 300 <= status < 400:
        place = headers.get("location", "another place")
        return SystemUnavailable(f"The service redirects to {place}. Set the final address.")
    if status in (401, 407, 511):
        return SystemUnavailable(f"{said}\n{_KEY_REMEDY}")
    if status in _TURNED_AWAY:
        return TurnedAway(f"{said}\n{_TURNED_AWAY[status]}")
    if status == 403:
        return DocumentFailed(f"{said}\n{_KEY_REMEDY}")
    if status in (404, 405, 501):
        return DocumentFailed(f"{said}\nCheck the address, and the model's name if there is one.")
    if status == 429:
        return RateLimited(said, asked_wait(headers))
    if status >= 500 or status == 408:
        return TryAgain(said, asked_wait(headers))
    return DocumentFailed(said)


def asked_wait(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a reply asks to wait. `retry-after-ms` is the more exact."""
    with suppress(KeyError, ValueError):
        if 0 <= (milliseconds := float(headers["retry-after-ms"])) < math.inf:
            return milliseconds / 1000
    return retry_after(headers.get("retry-after"))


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


@cache
def _tls_context() -> ssl.SSLContext:
    """One for all clients: reading the certificates takes longer than a fast service does."""
    return httpx.create_ssl_context()


def _is_loopback(host: str) -> bool:
    """Ask the resolver, since `127.1` and this machine's own name can mean it too."""
    if f".{host}".rstrip(".").endswith(".localhost"):
        return True
    try:
        found = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError):  # a name that only the proxy knows
        return False
    addresses = (ipaddress.ip_address(place[0]) for *_, place in found)
    unmapped = (getattr(address, "ipv4_mapped", None) or address for address in addresses)
    return any(address.is_loopback or address.is_unspecified for address in unmapped)


async def _read_body(chunks: AsyncIterator[bytes]) -> bytes:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > MAX_ANSWER_BYTES:
            raise answer_too_long()
    return bytes(body)


def _decode(body: bytes, charset: str | None) -> str:
    """JSON is Unicode whatever the header says, so that counts only where the bytes are not."""
    try:
        return body.decode(encoding_of(body, charset or "utf-8"))
    except (UnicodeError, LookupError):
        raise Unreadable(f"The reply is not text in {charset or 'UTF-8'}.") from None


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
