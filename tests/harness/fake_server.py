"""The frame of a fake web service: a loopback port, a record of requests, and faults."""

import json
import ssl
import threading
import urllib.parse
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness.profiles import LOOPBACK


@dataclass(frozen=True)
class Request:
    method: str
    #: Still percent-encoded.
    path: str
    query: dict[str, str]
    #: Names are in lower case.
    headers: dict[str, str]
    body: bytes

    def form(self) -> dict[str, str]:
        return dict(urllib.parse.parse_qsl(self.body.decode()))


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


class Refusal(Exception):
    """Ends a request with this reply."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


#: Takes a request and the call that serves it. Giving None hangs up without a reply.
type Interceptor = Callable[[Request, Callable[[], Reply]], Reply | None]


def json_reply(content: Any, status: int = 200) -> Reply:
    return Reply(status, json.dumps(content).encode(), {"Content-Type": "application/json"})


def page_reply(status: int = 200, size: int = 20) -> Reply:
    """What a proxy sends in its own name."""
    return Reply(status, b"<html>Sign in".ljust(size), {"Content-Type": "text/html"})


def ranged_reply(data: bytes, wanted: str | None, headers: dict[str, str]) -> Reply:
    """All of `data`, or the part that a Range header asks for."""
    if not wanted:
        return Reply(200, data, headers)
    first, _, last = wanted.removeprefix("bytes=").partition("-")
    if not (part := data[int(first) : int(last) + 1 if last else None]):
        return Reply(416)
    span = f"bytes {first}-{int(first) + len(part) - 1}/{len(data)}"
    return Reply(206, part, headers | {"Content-Range": span})


class FakeServer(ABC):
    """Serves one request at a time, so that each is atomic. With a certificate, over HTTPS."""

    def __init__(self, certificate: Path | None = None) -> None:
        self.requests: list[Request] = []
        self.intercept: Interceptor = lambda _, serve: serve()
        self.lock = threading.RLock()
        self._server = _Server((LOOPBACK, 0), _Handler)
        self._server.fake = self
        scheme = "https" if certificate else "http"
        self.endpoint = f"{scheme}://{LOOPBACK}:{self._server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request: Request) -> Reply | None:
        def serve() -> Reply:
            try:
                with self.lock:
                    return self.serve(request)
            except Refusal as refusal:
                return refusal.reply

        self.requests.append(request)
        return self.intercept(request, serve)

    @abstractmethod
    def serve(self, request: Request) -> Reply: ...


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    fake: FakeServer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def _read_body(self) -> bytes | None:
        """None if the client left before its end."""
        if self.headers["Transfer-Encoding"] != "chunked":
            size = int(self.headers["Content-Length"] or 0)
            return body if len(body := self.rfile.read(size)) == size else None
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _exchange(self) -> None:
        path, _, query = self.path.partition("?")
        parameters = dict(urllib.parse.parse_qsl(query, keep_blank_values=True))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = None
        if (body := self._read_body()) is not None:
            reply = self.server.fake.answer(Request(self.command, path, parameters, headers, body))
        if reply is None:
            self.close_connection = True
            return
        self.send_response_only(reply.status)
        for name, value in ({"Content-Length": str(len(reply.body))} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_HEAD = do_PUT = do_POST = do_PATCH = do_DELETE = _exchange
