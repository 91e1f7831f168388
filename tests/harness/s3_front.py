"""A loopback front for MinIO that records requests, and can spoil them."""

import http.client
import urllib.parse
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import pytest

from harness.fake_server import FakeServer, Interceptor, Reply, Request
from harness.minio import Minio, S3Place
from harness.profiles import LOOPBACK


def s3_error(status: int, code: str, headers: dict[str, str] | None = None) -> Reply:
    body = f"<Error><Code>{code}</Code><Message>as the test says</Message></Error>"
    return Reply(status, body.encode(), headers or {})


def first(
    count: int,
    wanted: Callable[[Request], bool],
    act: Callable[[Callable[[], Reply]], Reply | None],
) -> Interceptor:
    """An interceptor that gives the first few of the wanted requests to `act`."""
    left = iter(range(count))
    return lambda request, serve: (
        act(serve) if wanted(request) and next(left, None) is not None else serve()
    )


def is_commit(request: Request) -> bool:
    """Whether it makes an object, other than one on which howdah tests the server."""
    if "partNumber" in request.query or request.path.endswith(".condition._COPYING_"):
        return False
    return request.method == ("POST" if "uploadId" in request.query else "PUT")


def lose_reply(serve: Callable[[], Reply]) -> None:
    serve()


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


@pytest.fixture
def s3_front(s3: S3Place, request: pytest.FixtureRequest) -> Iterator[S3Front]:
    """The test's `howdah` reaches `s3` through it."""
    with closing(S3Front(s3.server)) as server:
        request.getfixturevalue("howdah").environment["AWS_ENDPOINT_URL"] = server.endpoint
        yield server
