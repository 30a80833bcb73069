"""Keeps other sites, and other names for this machine, away from the review screen."""

import re
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

MAX_BODY_BYTES = 1_000_000

# Any port, so that an SSH tunnel works. A rebound DNS name arrives as itself, and is refused.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


async def guard(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    response = _refusal(request) or await respond(request)
    response.headers.update(_HEADERS)
    is_static = request.scope["path"].startswith("/static/")
    response.headers.setdefault("Cache-Control", "no-cache" if is_static else "no-store")
    return response


def _refusal(request: Request) -> Response | None:
    headers = request.headers
    host = headers.get("host", "")
    if not _LOCAL_HOST.fullmatch(host):
        return PlainTextResponse("Open this page as 127.0.0.1 or localhost.", 403)
    is_followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    is_same_origin = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    if headers.get("origin", f"http://{host}") != f"http://{host}" or not (
        is_same_origin or is_followed_link
    ):
        return PlainTextResponse("Requests from other sites are refused.", 403)
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return PlainTextResponse(f"Send at most {MAX_BODY_BYTES:,} bytes, with their length.", 413)
    return None
