"""Azure Data Lake Storage Gen1, which has closed, and its OAuth server. From the REST reference."""

import posixpath
import time
import urllib.parse
import uuid
from dataclasses import dataclass, field
from typing import Any, NoReturn

from harness.fake_server import FakeServer, Refusal, Reply, Request, json_reply

CLIENT_ID = "howdah-tests"
SECRET = "s3cret&+=of the client"
REFRESH_TOKEN = "a-refresh-token-7f3a"
PAGE_SIZE = 50
_LARGEST_BODY = 4 << 20


def _now() -> int:
    return time.time_ns() // 1_000_000


@dataclass
class Node:
    #: None for a directory.
    data: bytes | None = None
    permission: str = "770"
    modified: int = field(default_factory=_now)


def _refuse(status: int, exception: str, message: str) -> NoReturn:
    thrown = {"exception": exception, "javaClassName": f"java.io.{exception}", "message": message}
    raise Refusal(json_reply({"RemoteException": thrown}, status))


class FakeAdl(FakeServer):
    def __init__(self) -> None:
        super().__init__()
        self.nodes = {"/": Node()}
        #: The access tokens that count. Clearing it makes them expire.
        self.tokens: set[str] = set()

    def settings(self) -> dict[str, str]:
        return {
            "fs.adl.endpoint": self.endpoint,
            "fs.adl.oauth2.refresh.url": f"{self.endpoint}/tenant/oauth2/token",
            "fs.adl.oauth2.client.id": CLIENT_ID,
            "fs.adl.oauth2.credential": SECRET,
        }

    def below(self, path: str) -> list[str]:
        with self.lock:
            return sorted(each for each in self.nodes if each.startswith(path.rstrip("/") + "/"))

    def add(self, path: str, node: Node) -> None:
        """With its parents."""
        parent = posixpath.dirname(path)
        if parent not in self.nodes:
            self.add(parent, Node())
        if self.nodes[parent].data is not None:
            _refuse(403, "ParentNotDirectoryException", parent)
        self.nodes[path] = node

    def serve(self, request: Request) -> Reply:
        if request.path.endswith("/oauth2/token"):
            return self._grant(request.form())
        if request.headers.get("authorization", "").removeprefix("Bearer ") not in self.tokens:
            return json_reply({"error": {"code": "ExpiredAuthenticationToken"}}, 401)
        if "api-version" not in request.query or len(request.body) > _LARGEST_BODY:
            return Reply(400)
        path = urllib.parse.unquote(request.path.removeprefix("/webhdfs/v1"))
        method = f"_{request.method}_{request.query['op']}".lower()
        if not hasattr(self, method):
            _refuse(400, "IllegalArgumentException", "Invalid value for webhdfs parameter op")
        reply: Reply = getattr(self, method)(path, request)
        return reply

    def _grant(self, form: dict[str, str]) -> Reply:
        proofs = {
            "client_credentials": form.get("client_secret") == SECRET,
            "refresh_token": form.get("refresh_token") == REFRESH_TOKEN,
        }
        asked = (form["client_id"], form["resource"])
        if not proofs[form["grant_type"]] or asked != (CLIENT_ID, "https://datalake.azure.net/"):
            return json_reply({"error": "invalid_client", "error_description": str(form)}, 401)
        self.tokens.add(token := uuid.uuid4().hex)
        return json_reply({"token_type": "Bearer", "expires_in": "3599", "access_token": token})

    def _node(self, path: str) -> Node:
        if path not in self.nodes:
            _refuse(404, "FileNotFoundException", f"File/Folder does not exist: {path}")
        return self.nodes[path]

    def _status(self, path: str, suffix: str = "") -> dict[str, Any]:
        node = self._node(path)
        return {
            "length": len(node.data or b""),
            "pathSuffix": suffix,
            "type": "DIRECTORY" if node.data is None else "FILE",
            "blockSize": 0 if node.data is None else 256 << 20,
            "accessTime": node.modified,
            "modificationTime": node.modified,
            "replication": int(node.data is not None),
            "permission": node.permission,
            "owner": CLIENT_ID,
            "group": CLIENT_ID,
            "aclBit": False,
        }

    def _get_getfilestatus(self, path: str, _: Request) -> Reply:
        return json_reply({"FileStatus": self._status(path)})

    def _get_liststatus(self, path: str, request: Request) -> Reply:
        if self._node(path).data is not None:
            return json_reply({"FileStatuses": {"FileStatus": [self._status(path)]}})
        children = (posixpath.split(each) for each in self.below(path))
        after = request.query.get("listAfter", "")
        names = [name for parent, name in children if parent == path and name > after]
        page = names[: min(int(request.query["listSize"]), PAGE_SIZE)]
        statuses = [self._status(posixpath.join(path, name), name) for name in page]
        token = page[-1] if page != names else ""
        return json_reply({"FileStatuses": {"continuationToken": token, "FileStatus": statuses}})

    def _get_open(self, path: str, request: Request) -> Reply:
        assert request.query["read"] == "true"
        rest = (self._node(path).data or b"")[int(request.query.get("offset", 0)) :]
        return Reply(200, rest[: int(request.query.get("length", len(rest)))])

    def _put_mkdirs(self, path: str, request: Request) -> Reply:
        if path not in self.nodes:
            self.add(path, Node(permission=request.query["permission"]))
        if self.nodes[path].data is not None:
            _refuse(403, "FileAlreadyExistsException", path)
        return json_reply({"boolean": True})

    def _put_create(self, path: str, request: Request) -> Reply:
        assert (request.query["write"], request.query["overwrite"]) == ("true", "false")
        if path in self.nodes:
            _refuse(403, "FileAlreadyExistsException", path)
        self.add(path, Node(request.body, request.query["permission"]))
        return Reply(201)

    def _post_append(self, path: str, request: Request) -> Reply:
        assert (request.query["append"], request.query["syncFlag"]) == ("true", "CLOSE")
        node = self._node(path)
        assert node.data is not None
        node.data, node.modified = node.data + request.body, _now()
        return Reply()

    def _put_rename(self, path: str, request: Request) -> Reply:
        target = request.query["destination"]
        if target in self.nodes and self.nodes[target].data is None:
            target = posixpath.join(target, posixpath.basename(path))
        parent = self.nodes.get(posixpath.dirname(target))
        is_free = target not in self.nodes or request.query.get("renameoptions") == "OVERWRITE"
        if not (path in self.nodes and parent and parent.data is None and is_free):
            return json_reply({"boolean": False})
        for each in (path, *self.below(path)):
            self.nodes[target + each.removeprefix(path)] = self.nodes.pop(each)
        return json_reply({"boolean": True})

    def _delete_delete(self, path: str, request: Request) -> Reply:
        if path not in self.nodes or (self.below(path) and request.query["recursive"] != "true"):
            return json_reply({"boolean": False})
        for each in (path, *self.below(path)):
            del self.nodes[each]
        return json_reply({"boolean": True})
