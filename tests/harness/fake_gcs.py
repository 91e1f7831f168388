"""Google Cloud Storage's JSON API, written from its reference: as much as howdah and rclone use."""

import base64
import gzip
import hashlib
import itertools
import json
import urllib.parse
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.crc32c import crc32c
from harness.fake_server import FakeServer, Refusal, Reply, Request, json_reply, ranged_reply

MOST_COMPOSE_SOURCES = 32
#: What a client may set when it makes an object.
_WRITABLE = (
    "contentType",
    "contentEncoding",
    "cacheControl",
    "storageClass",
    "metadata",
    "customTime",
)
_generations = itertools.count(1_700_000_000_000_000)


def refusal(status: int, reason: str, message: str) -> Reply:
    detail = {"domain": "global", "reason": reason, "message": message}
    return json_reply({"error": {"code": status, "message": message, "errors": [detail]}}, status)


@dataclass
class GcsObject:
    data: bytes
    properties: dict[str, Any] = field(default_factory=dict)
    generation: int = field(default_factory=lambda: next(_generations))
    updated: datetime = field(default_factory=lambda: datetime.now(UTC))
    #: 0 unless it was composed. Such an object has no MD5.
    components: int = 0

    @cached_property
    def hashes(self) -> dict[str, str]:
        digests = {"crc32c": crc32c(self.data).to_bytes(4)}
        if not self.components:
            digests["md5Hash"] = hashlib.md5(self.data).digest()
        return {name: base64.b64encode(digest).decode() for name, digest in digests.items()}


class FakeGcs(FakeServer):
    def __init__(self, certificate: Path | None = None, page_size: int = 50) -> None:
        self.buckets: dict[str, dict[str, GcsObject]] = {}
        self.page_size = page_size
        #: If there are any, each request must bear one.
        self.tokens: set[str] = set()
        super().__init__(certificate)

    def rclone_environment(self, remote: str) -> dict[str, str]:
        """Variables that make `remote:BUCKET/PATH` lead here."""
        settings = {"TYPE": "gcs", "ANONYMOUS": "true", "ENDPOINT": f"{self.endpoint}/storage/v1/"}
        return {f"RCLONE_CONFIG_{remote.upper()}_{name}": each for name, each in settings.items()}

    def serve(self, request: Request) -> Reply:
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self.tokens and token not in self.tokens:
            return refusal(401, "authError", "Invalid Credentials")
        parts = [urllib.parse.unquote(part) for part in request.path.split("/")]
        bucket, *rest = parts[parts.index("b") + 1 :]
        if bucket not in self.buckets:
            return refusal(404, "notFound", "The specified bucket does not exist.")
        match request.method, rest:
            case "GET", []:
                return json_reply({"kind": "storage#bucket", "name": bucket})
            case "GET", ["o"]:
                return self._list(bucket, request.query)
            case "POST", ["o"]:
                return self._insert(bucket, request)
            case "GET", ["o", name] if request.query.get("alt") == "media":
                return _download(self._find(bucket, name, request.query), request)
            case "GET", ["o", name]:
                self._find(bucket, name, request.query)
                return json_reply(self._resource(bucket, name))
            case "DELETE", ["o", name]:
                self._find(bucket, name, request.query)
                del self.buckets[bucket][name]
                return Reply(204)
            case "POST", ["o", name, "compose"]:
                return self._compose(bucket, name, request)
            case "POST", ["o", source, "rewriteTo", "b", _, "o", name]:
                return self._rewrite(bucket, source, name, request)
        return refusal(400, "invalid", f"the fake has no {request.method} {request.path}")

    def _find(self, bucket: str, name: str, query: dict[str, Any]) -> GcsObject:
        found = self.buckets[bucket].get(name)
        if not found or int(query.get("generation", found.generation)) != found.generation:
            raise Refusal(refusal(404, "notFound", f"No such object: {bucket}/{name}"))
        _require_generation(found, query.get("ifGenerationMatch"))
        return found

    def _resource(self, bucket: str, name: str) -> dict[str, Any]:
        stored = self.buckets[bucket][name]
        updated = stored.updated.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        link = f"{self.endpoint}/download/storage/v1/b/{bucket}/o/{urllib.parse.quote(name, '')}"
        return {
            "kind": "storage#object",
            "bucket": bucket,
            "name": name,
            "size": str(len(stored.data)),
            "generation": str(stored.generation),
            "metageneration": "1",
            "updated": updated,
            "mediaLink": f"{link}?generation={stored.generation}&alt=media",
            **({"componentCount": stored.components} if stored.components else {}),
            **stored.hashes,
            **stored.properties,
        }

    def _list(self, bucket: str, query: dict[str, str]) -> Reply:
        prefix, delimiter = query.get("prefix", ""), query.get("delimiter")
        after = bytes.fromhex(query.get("pageToken", "")).decode()
        is_prefix: dict[str, bool] = {}
        for name in self.buckets[bucket]:
            if name.startswith(prefix) and name >= query.get("startOffset", ""):
                cut = name.find(delimiter, len(prefix)) + 1 if delimiter else 0
                is_prefix[name[:cut] or name] = cut > 0
        names = sorted(name for name in is_prefix if name > after)
        page = names[: min(self.page_size, int(query.get("maxResults", 1000)))]
        content: dict[str, Any] = {
            "kind": "storage#objects",
            "items": [self._resource(bucket, name) for name in page if not is_prefix[name]],
            "prefixes": [name for name in page if is_prefix[name]],
            "nextPageToken": page[-1].encode().hex() if len(page) < len(names) else "",
        }
        return json_reply({key: value for key, value in content.items() if value})

    def _store(
        self, bucket: str, name: str, made: GcsObject, given: dict[str, Any], query: dict[str, str]
    ) -> dict[str, Any]:
        if len(name.encode()) > 1024 or "\n" in name or "\r" in name:
            raise Refusal(refusal(400, "invalid", "The specified object name is not valid."))
        _require_generation(self.buckets[bucket].get(name), query.get("ifGenerationMatch"))
        for key, digest in made.hashes.items():
            if given.get(key, digest) != digest:
                raise Refusal(refusal(400, "invalid", f"Provided {key} doesn't match calculated"))
        made.properties |= {key: given[key] for key in _WRITABLE if key in given}
        if kms_key := query.get("kmsKeyName") or query.get("destinationKmsKeyName"):
            made.properties["kmsKeyName"] = f"{kms_key}/cryptoKeyVersions/1"
        self.buckets[bucket][name] = made
        return self._resource(bucket, name)

    def _insert(self, bucket: str, request: Request) -> Reply:
        given, data = {}, request.body
        if request.query["uploadType"] == "multipart":
            boundary = request.headers["content-type"].partition("boundary=")[2].strip('"')
            parts = (b"\r\n" + data).split(f"\r\n--{boundary}".encode())[1:3]
            description, data = (part.partition(b"\r\n\r\n")[2] for part in parts)
            given = json.loads(description)
        name = request.query.get("name") or given["name"]
        return json_reply(self._store(bucket, name, GcsObject(data), given, request.query))

    def _compose(self, bucket: str, name: str, request: Request) -> Reply:
        asked = json.loads(request.body)
        if not 0 < len(asked["sourceObjects"]) <= MOST_COMPOSE_SOURCES:
            return refusal(400, "invalid", "The number of source components is out of range.")
        sources = [
            self._find(bucket, each["name"], each | each.get("objectPreconditions", {}))
            for each in asked["sourceObjects"]
        ]
        made = GcsObject(b"".join(each.data for each in sources))
        made.components = sum(each.components or 1 for each in sources)
        given = asked.get("destination") or {}
        return json_reply(self._store(bucket, name, made, given, request.query))

    def _rewrite(self, bucket: str, source: str, name: str, request: Request) -> Reply:
        found = self._find(bucket, source, {})
        _require_generation(found, request.query.get("ifSourceGenerationMatch"))
        size = str(len(found.data))
        progress = {"kind": "storage#rewriteResponse", "objectSize": size, "done": False}
        if "rewriteToken" not in request.query:  # The service may take several calls.
            return json_reply(progress | {"totalBytesRewritten": "0", "rewriteToken": "more"})
        made = GcsObject(found.data, components=found.components)
        given = json.loads(request.body or "{}") or found.properties
        resource = self._store(bucket, name, made, given, request.query)
        done = {"totalBytesRewritten": size, "done": True, "resource": resource}
        return json_reply(progress | done)


def _require_generation(found: GcsObject | None, wanted: str | int | None) -> None:
    if wanted is not None and int(wanted) != (found.generation if found else 0):
        message = "At least one of the pre-conditions you specified did not hold."
        raise Refusal(refusal(412, "conditionNotMet", message))


def _download(found: GcsObject, request: Request) -> Reply:
    hashes = ",".join(f"{key.removesuffix('Hash')}={each}" for key, each in found.hashes.items())
    headers = {"x-goog-generation": str(found.generation), "x-goog-hash": hashes}
    if found.properties.get("contentEncoding") == "gzip":
        if "gzip" not in request.headers.get("accept-encoding", ""):
            # Decompressive transcoding, which ignores a range.
            changed = {"x-guploader-response-body-transformations": "gunzipped"}
            return Reply(200, gzip.decompress(found.data), headers | changed)
        headers["Content-Encoding"] = "gzip"
    return ranged_reply(found.data, request.headers.get("range"), headers)
