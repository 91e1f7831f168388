"""A web server that stands in front of a real KMS: for TLS, and for what a KMS will not do."""

import http.client
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness.profiles import LOOPBACK

type Headers = list[tuple[str, str]]
type Reply = tuple[int, Headers, bytes]


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]
    #: Tells connections apart.
    client_port: int


class KmsFront(ThreadingHTTPServer):
    """Passes requests on to `kms_port` and records them, until it is closed."""

    def __init__(self, kms_port: int, certificate: Path | None = None) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.kms_port = kms_port
        self.requests: list[Request] = []
        #: What the client gets in place of the KMS's reply.
        self.alter: Callable[[Reply], Reply] = lambda reply: reply
        self.uri = f"kms://{'https' if certificate else 'http'}@{LOOPBACK}:{self.server_port}/kms"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: KmsFront

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.path, dict(self.headers), self.client_address[1])
        self.server.requests.append(request)
        kms = http.client.HTTPConnection(LOOPBACK, self.server.kms_port)
        kms.request(self.command, self.path, body, request.headers)
        answer = kms.getresponse()
        status, headers, content = self.server.alter(
            (answer.status, answer.getheaders(), answer.read())
        )
        kms.close()
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self) -> None:
        self.do_POST()
