"""A service on the loopback interface whose replies a test scripts."""

import json
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes
    at: float

    @property
    def parts(self):
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        parts = BytesParser(policy=HTTP).parsebytes(head + self.body).iter_parts()
        return {part.get_param("name", header="content-disposition"): part for part in parts}

    @property
    def document(self):
        return self.parts["file"].get_payload(decode=True).decode()


@dataclass
class Reply:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    drips: bool = False  # a space every 20 ms, for ever
    breaks_off: bool = False  # the connection closes inside the body


class Service(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, respond, port):
        super().__init__(("127.0.0.1", port), _Handler)
        self.respond = respond
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def stop_listening(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(self.path, self.headers, body, time.monotonic())
        self.server.requests.append(request)
        if (reply := self.server.respond(request)) is not None:  # None hangs up
            with suppress(OSError):
                self._send(reply if isinstance(reply, Reply) else Reply(reply))

    def _send(self, reply):
        body = json.dumps(reply.body) if isinstance(reply.body, dict) else reply.body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        length = 10**6 if reply.drips or reply.breaks_off else len(body)
        for name, held in {"Content-Length": length, **reply.headers}.items():
            self.send_header(name, held)
        self.end_headers()
        self.wfile.write(body)
        while reply.drips:
            self.wfile.write(b" ")
            time.sleep(0.02)

    def log_message(self, *_):
        pass


@contextmanager
def serving(respond, port=0):
    service = Service(respond, port)
    threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield service
    finally:
        service.stop_listening()


@contextmanager
def closed_port():
    """A port that is ours and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
