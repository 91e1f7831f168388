"""A loopback front for MinIO that records requests, and can spoil them."""

import http.client
import urllib.parse
from contextlib import closing
from pathlib import Path

from harness.fake_server import FakeServer, Reply, Request
from harness.minio import Minio
from harness.profiles import LOOPBACK


def s3_error(status: int, code: str, headers: dict[str, str] | None = None) -> Reply:
    body = f"<Error><Code>{code}</Code><Message>as the test says</Message></Error>"
    return Reply(status, body.encode(), headers or {})


class S3Front(FakeServer):
    def __init__(self, server: Minio, certificate: Path | None = None) -> None:
        super().__init__(certificate)
        self._port = server.port

    def serve(self, request: Request) -> Reply:
        query = urllib.parse.urlencode(request.query, quote_via=urllib.parse.quote)
        with closing(http.client.HTTPConnection(LOOPBACK, self._port, timeout=60)) as behind:
            behind.request(request.method, f"{request.path}?{query}", request.body, request.headers)
            reply = behind.getresponse()
            headers = {name.title(): value for name, value in reply.getheaders()}
            headers.pop("Transfer-Encoding", None)
            return Reply(reply.status, reply.read(), headers)

    def count(self, method: str, parameter: str = "") -> int:
        """How many requests had this method and, if one is given, this parameter."""
        found = (each for each in self.requests if each.method == method)
        return sum(1 for each in found if not parameter or parameter in each.query)
