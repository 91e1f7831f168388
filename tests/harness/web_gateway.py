"""A gateway in front of a real WebHDFS: as Knox's guide describes one, and for injecting faults."""

import base64
import http.client
import urllib.parse
from contextlib import closing
from pathlib import Path

from harness.fake_server import FakeServer, Reply, Request
from harness.profiles import USER

PREFIX = "/gateway/sandbox"
PASSWORD = "pass word:7f3a"
_DATA = "/webhdfs/data/v1"


class Gateway(FakeServer):
    """Takes Basic authentication below PREFIX, and hides each DataNode behind an opaque URL."""

    def __init__(self, namenode: str, certificate: Path | None = None) -> None:
        """`namenode` is host:port."""
        super().__init__(certificate)
        self._namenode = namenode
        self._locations: list[str] = []
        #: Where redirects point. Another gateway stands in for a DataNode, and asks for no login.
        self.data_gateway = self
        self.is_open = False

    @property
    def origin(self) -> str:
        return self.endpoint.replace("https", "swebhdfs").replace("http", "webhdfs")

    def ops(self, op: str) -> list[Request]:
        return [each for each in self.requests if each.query.get("op") == op]

    @staticmethod
    def carries_data(request: Request) -> bool:
        return request.path.startswith(PREFIX + _DATA)

    def serve(self, request: Request) -> Reply:
        login = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if not request.path.startswith(PREFIX + "/"):
            return Reply(404, b"<html>Not Found</html>")
        if not self.is_open and request.headers.get("authorization") != login:
            return Reply(401, b"", {"WWW-Authenticate": 'BASIC realm="application"'})
        if self.carries_data(request):
            url = self._locations[int(request.query["_"])]
        else:
            query = urllib.parse.urlencode(request.query | {"user.name": USER})
            url = f"http://{self._namenode}{request.path.removeprefix(PREFIX)}?{query}"
        return self._forward(request, urllib.parse.urlsplit(url))

    def _forward(self, request: Request, url: urllib.parse.SplitResult) -> Reply:
        with closing(http.client.HTTPConnection(url.netloc, timeout=60)) as connection:
            connection.request(request.method, f"{url.path}?{url.query}", request.body)
            response = connection.getresponse()
            reply = Reply(response.status, response.read())
        if response.status == 307:
            data = self.data_gateway
            data._locations.append(response.headers["Location"])
            query = f"op={request.query['op']}&_={len(data._locations) - 1}"
            reply.headers["Location"] = f"{data.endpoint}{PREFIX}{_DATA}?{query}"
        return reply
