"""A relay on the loopback, between a browser and the app, that drops, delays and repeats."""

import http.client
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Relay(ThreadingHTTPServer):
    """Only changes meet faults, so a page still loads while they cannot be saved.

    Each change takes the next of `faults`, and then `usual`: `pass`, `drop request`,
    `drop reply`, `repeat`, or `delay`, which lasts until `release` is set.
    """

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.target, self.faults, self.usual = target, [], "pass"
        self.release, self.forwarded = threading.Event(), threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        relay, fault = self.server, "pass"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if is_change := "Change-Id" in self.headers:
            fault = relay.faults.pop(0) if relay.faults else relay.usual
        if fault == "drop request":
            return
        if fault == "delay":
            relay.release.wait(60)
        with suppress(OSError, http.client.HTTPException):  # either side may have gone
            for _ in range(2 if fault == "repeat" else 1):
                connection = http.client.HTTPConnection(urlsplit(relay.target).netloc, timeout=60)
                connection.request(self.command, self.path, body, dict(self.headers))
                response = connection.getresponse()
                content = response.read()
                connection.close()
            if is_change:
                relay.forwarded.set()
            if fault != "drop reply":
                self.send_response_only(response.status)
                for header in response.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(content)

    do_POST = do_GET


@contextmanager
def relaying(target):
    with Relay(target) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.release.set()
            relay.shutdown()
