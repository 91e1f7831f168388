"""An Azure account with a hierarchical namespace, written from the REST reference.

One port serves both of its APIs: Data Lake for names, and Blob for content. It checks that a
request has credentials, not its signature: Azurite does that.
"""

import itertools
import posixpath
import time
import urllib.parse
from dataclasses import dataclass, field
from email.utils import formatdate
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from harness.azurite import ACCOUNT, KEY
from harness.fake_server import FakeServer, Refusal, Reply, Request, json_reply, ranged_reply

OWNER, GROUP = "etl", "data"
_etags = itertools.count(0x8DC000000000000)


def refusal(status: int, code: str) -> Reply:
    reply = json_reply({"error": {"code": code, "message": f"The service says {code}."}}, status)
    reply.headers["x-ms-error-code"] = code
    return reply


@dataclass
class Node:
    #: None for a directory.
    data: bytes | None = None
    mode: int = 0o640
    #: Empty unless it was written by Put Block List.
    blocks: list[tuple[str, bytes]] = field(default_factory=list)
    #: As headers.
    metadata: dict[str, str] = field(default_factory=dict)
    modified: float = field(default_factory=time.time)
    etag: str = field(default_factory=lambda: f"0x{next(_etags):X}")

    @property
    def permissions(self) -> str:
        return "".join(c if self.mode & 0o400 >> i else "-" for i, c in enumerate("rwx" * 3))

    def headers(self) -> dict[str, str]:
        date = formatdate(self.modified, usegmt=True)
        return {
            "ETag": f'"{self.etag}"',
            "Last-Modified": date,
            "x-ms-creation-time": date,
            "x-ms-blob-type": "BlockBlob",
            "x-ms-server-encrypted": "true",
            "x-ms-request-server-encrypted": "true",
            "x-ms-owner": OWNER,
            "x-ms-group": GROUP,
            "x-ms-permissions": self.permissions,
            "x-ms-resource-type": "directory" if self.data is None else "file",
        } | ({"x-ms-meta-hdi_isfolder": "true"} if self.data is None else self.metadata)


class FakeDataLake(FakeServer):
    def __init__(self, certificate: Path | None = None, page_size: int = 50) -> None:
        #: By "FILESYSTEM/PATH"; a file system's root is by its name alone.
        self.nodes: dict[str, Node] = {}
        self.page_size = page_size
        #: The bearer tokens that it takes.
        self.tokens: set[str] = set()
        self._staged: dict[tuple[str, str], bytes] = {}
        super().__init__(certificate)
        self.connection_string = (
            f"AccountName={ACCOUNT};AccountKey={KEY};BlobEndpoint={self.endpoint}"
        )

    def make_directories(self, path: str, mode: int = 0o750) -> None:
        if path not in self.nodes:
            if "/" in path:
                self.make_directories(posixpath.dirname(path))
            self.nodes[path] = Node(mode=mode)
        elif self.nodes[path].data is not None:
            raise Refusal(refusal(409, "PathConflict"))

    def below(self, path: str) -> list[str]:
        return sorted(name for name in list(self.nodes) if name.startswith(path + "/"))

    def serve(self, request: Request) -> Reply:
        kind, _, proof = request.headers.get("authorization", "").partition(" ")
        if not (kind == "SharedKey" or proof in self.tokens or "sig" in request.query):
            return refusal(401, "InvalidAuthenticationInfo")
        path, query = urllib.parse.unquote(request.path).strip("/"), request.query
        if query.get("restype") == "account":
            account = {"x-ms-sku-name": "Standard_LRS", "x-ms-account-kind": "StorageV2"}
            return Reply(headers=account | {"x-ms-is-hns-enabled": "true"})
        if path.partition("/")[0] not in self.nodes:
            return refusal(404, "FilesystemNotFound")
        match request.method, query.get("comp") or query.get("resource") or query.get("action"):
            case "GET", "filesystem":
                return self._list(path, query)
            case "PUT", "directory":
                return self._create_directory(path, request)
            case "PUT", None if "x-ms-rename-source" in request.headers:
                return self._rename(path, request)
            case "DELETE", None:
                return self._delete(path, request)
            case (("GET" | "HEAD"), (None | "getAccessControl")):
                node = self._find(path, request)
                wanted = request.headers.get("x-ms-range")
                acl = {"x-ms-acl": "user::rwx,group::r-x,other::---"}
                return ranged_reply(node.data or b"", wanted, node.headers() | acl)
            case "GET", "blocklist":
                return _block_list(self._find(path, request))
            case "PUT", "block":
                self._staged[path, query["blockid"]] = request.body
                return Reply(201, headers={"x-ms-request-server-encrypted": "true"})
            case "PUT", "blocklist":
                return self._commit_blocks(path, request)
            case "PUT", None if "x-ms-copy-source" in request.headers:
                return self._copy(path, request)
            case "PUT", None:
                return self._put(path, Node(request.body), request)
        return refusal(400, "UnsupportedRestVersion")

    def _find(self, path: str, request: Request) -> Node:
        if path not in self.nodes:
            raise Refusal(refusal(404, "PathNotFound"))
        self._check_conditions(path, request)
        return self.nodes[path]

    def _check_conditions(self, path: str, request: Request) -> None:
        node = self.nodes.get(path)
        if node and request.headers.get("if-none-match") == "*":
            raise Refusal(refusal(409, "PathAlreadyExists"))
        wanted = request.headers.get("if-match")
        if wanted and not (node and node.etag == wanted.strip('"')):
            raise Refusal(refusal(412, "ConditionNotMet"))

    def _list(self, system: str, query: dict[str, str]) -> Reply:
        path = f"{system}/{query.get('directory', '').strip('/')}".rstrip("/")
        if path not in self.nodes:
            return refusal(404, "PathNotFound")
        names = [name for name in self.below(path) if posixpath.dirname(name) == path]
        if self.nodes[path].data is not None:  # A file lists itself.
            names = [path]
        after = bytes.fromhex(query.get("continuation", "")).decode()
        names = [name for name in names if name > after]
        page = names[: min(self.page_size, int(query.get("maxResults", 5000)))]
        reply = json_reply({"paths": [self._listed(name) for name in page]})
        if len(page) < len(names):
            reply.headers["x-ms-continuation"] = page[-1].encode().hex()
        return reply

    def _listed(self, path: str) -> dict[str, str]:
        node = self.nodes[path]
        return {
            "name": path.partition("/")[2],
            "contentLength": str(len(node.data or b"")),
            "etag": node.etag,
            "lastModified": formatdate(node.modified, usegmt=True),
            "owner": OWNER,
            "group": GROUP,
            "permissions": node.permissions,
        } | ({"isDirectory": "true"} if node.data is None else {})

    def _create_directory(self, path: str, request: Request) -> Reply:
        self._check_conditions(path, request)
        mode = int(request.headers.get("x-ms-permissions", "0777"), 8)
        self.make_directories(path, mode & ~int(request.headers.get("x-ms-umask", "0027"), 8))
        return Reply(201, headers=self.nodes[path].headers())

    def _rename(self, path: str, request: Request) -> Reply:
        source = request.headers["x-ms-rename-source"].partition("?")[0]
        source = urllib.parse.unquote(source).strip("/")
        if source not in self.nodes:
            return refusal(404, "SourcePathNotFound")
        if path.startswith(source + "/"):
            return refusal(400, "InvalidDestinationPath")
        parent = self.nodes.get(posixpath.dirname(path))
        if not parent:
            return refusal(404, "RenameDestinationParentPathNotFound")
        if parent.data is not None:
            return refusal(409, "PathConflict")
        self._check_conditions(path, request)
        if path in self.nodes and None in (self.nodes[path].data, self.nodes[source].data):
            return refusal(409, "InvalidSourceOrDestinationResourceType")
        for name in [source, *self.below(source)]:
            self.nodes[path + name.removeprefix(source)] = self.nodes.pop(name)
        return Reply(201, headers=self.nodes[path].headers())

    def _delete(self, path: str, request: Request) -> Reply:
        self._find(path, request)
        below = self.below(path)
        if below and request.query.get("recursive") != "true":
            return refusal(409, "DirectoryNotEmpty")
        # Access to a large tree is checked over several calls, and only the last deletes.
        is_first = "paginated" in request.query and "continuation" not in request.query
        if is_first and len(below) > self.page_size:
            return Reply(202, headers={"x-ms-continuation": "checked"})
        for name in [path, *below]:
            del self.nodes[name]
        return Reply(200 if "recursive" in request.query else 202)

    def _copy(self, path: str, request: Request) -> Reply:
        url = urllib.parse.urlsplit(request.headers["x-ms-copy-source"])
        if not (source := self.nodes.get(urllib.parse.unquote(url.path).strip("/"))):
            return refusal(404, "CannotVerifyCopySource")
        if request.headers.get("x-ms-source-if-match", source.etag).strip('"') != source.etag:
            return refusal(412, "SourceConditionNotMet")
        reply = self._put(path, Node(source.data, blocks=source.blocks), request)
        if reply.status != 201:
            return reply
        done = {"x-ms-copy-id": "copy", "x-ms-copy-status": "success"}
        return Reply(202, headers=reply.headers | done)

    def _commit_blocks(self, path: str, request: Request) -> Reply:
        committed = dict(self.nodes[path].blocks) if path in self.nodes else {}
        self._check_conditions(path, request)
        blocks = []
        for each in ElementTree.fromstring(request.body):
            name = each.text or ""
            if (data := self._staged.get((path, name), committed.get(name))) is None:
                return refusal(400, "InvalidBlockList")
            blocks.append((name, data))
        return self._put(path, Node(b"".join(data for _, data in blocks), blocks=blocks), request)

    def _put(self, path: str, node: Node, request: Request) -> Reply:
        self._check_conditions(path, request)
        if path in self.nodes and self.nodes[path].data is None:
            return refusal(409, "PathConflict")
        self.make_directories(posixpath.dirname(path))
        node.metadata = {k: v for k, v in request.headers.items() if k.startswith("x-ms-meta-")}
        self.nodes[path] = node
        self._staged = {key: data for key, data in self._staged.items() if key[0] != path}
        return Reply(201, headers=node.headers())


def _block_list(node: Node) -> Reply:
    blocks = "".join(
        f"<Block><Name>{escape(name)}</Name><Size>{len(data)}</Size></Block>"
        for name, data in node.blocks
    )
    body = f"<BlockList><CommittedBlocks>{blocks}</CommittedBlocks></BlockList>"
    size = {"x-ms-blob-content-length": str(len(node.data or b""))}
    return Reply(200, body.encode(), node.headers() | size)
