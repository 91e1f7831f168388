"""MinIO, a server of the S3 protocol, on a loopback port; and the fixtures that use it."""

import hashlib
import hmac
import http.client
import shutil
import sys
import time
import urllib.parse
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.daemon import Daemon
from harness.isolation import NO_LOOK_UPS
from harness.object_place import OBJECT_SETTINGS, ObjectPlace
from harness.profiles import LOOPBACK
from harness.site_files import free_ports, write_settings
from harness.waiting import wait_until
from tools.workspace import tool

ACCESS_KEY = "howdah-tests"
SECRET_KEY = "a+secret/that-exists-only-in-tests"
REGION = "us-east-1"
BUCKET = "howdah"
# Has the kernel end the server when the process that started it ends.
_WITH_PARENT = (
    "import ctypes,os,sys; ctypes.CDLL(None).prctl(1, 9); os.execv(sys.argv[1], sys.argv[1:])"
)


def _signed(method: str, host: str, path: str, query: str) -> dict[str, str]:
    """The headers of AWS's Signature Version 4."""
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    headers = {"host": host, "x-amz-content-sha256": "UNSIGNED-PAYLOAD", "x-amz-date": now}
    names = ";".join(headers)
    lines = [method, path, query, *(f"{name}:{value}" for name, value in headers.items())]
    digest = hashlib.sha256("\n".join([*lines, "", names, "UNSIGNED-PAYLOAD"]).encode())
    scope = f"{now[:8]}/{REGION}/s3/aws4_request"
    key = f"AWS4{SECRET_KEY}".encode()
    for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{digest.hexdigest()}"]:
        key = hmac.digest(key, part.encode(), "sha256")
    proof = f"Credential={ACCESS_KEY}/{scope}, SignedHeaders={names}, Signature={key.hex()}"
    return headers | {"authorization": f"AWS4-HMAC-SHA256 {proof}"}


class Minio:
    """One drive below `directory`, with the bucket BUCKET."""

    def __init__(self, directory: Path) -> None:
        (directory / "certs").mkdir(parents=True, exist_ok=True)
        self.port = next(free_ports())
        self.endpoint = f"http://{LOOPBACK}:{self.port}"
        self.daemon = Daemon(directory, self.port)
        command = [tool("minio"), "server", "--quiet", f"--address={LOOPBACK}:{self.port}"]
        command += [f"--certs-dir={directory / 'certs'}", str(directory / "drive")]
        variables = {
            "HOME": str(directory),
            "MINIO_ROOT_USER": ACCESS_KEY,
            "MINIO_ROOT_PASSWORD": SECRET_KEY,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
            "MINIO_CALLHOME_ENABLE": "off",
            "MINIO_SCANNER_SPEED": "slowest",
            "MINIO_CI_CD": "on",  # Lets the drive share a disk with the system.
        }
        self.daemon.spawn([sys.executable, "-c", _WITH_PARENT, *command], variables, detached=False)
        self.daemon.wait_until_listening()
        wait_until(lambda: self._send("PUT", BUCKET, {}, b"")[0] == 200, "MinIO to make a bucket")

    def close(self) -> None:
        self.daemon.kill()

    def environment(self, endpoint: str = "") -> dict[str, str]:
        """The AWS variables that lead here, or to a front at `endpoint`."""
        return NO_LOOK_UPS | {
            "AWS_ENDPOINT_URL": endpoint or self.endpoint,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": REGION,
        }

    def rclone_environment(self, remote: str) -> dict[str, str]:
        """Variables that make `remote:BUCKET/PATH` lead here."""
        settings = {"TYPE": "s3", "PROVIDER": "Minio", "ENDPOINT": self.endpoint, "REGION": REGION}
        settings |= {"ACCESS_KEY_ID": ACCESS_KEY, "SECRET_ACCESS_KEY": SECRET_KEY}
        return {f"RCLONE_CONFIG_{remote.upper()}_{name}": each for name, each in settings.items()}

    def request(
        self, method: str, path: str, query: Mapping[str, str] | None = None, body: bytes = b""
    ) -> bytes:
        """`path` is BUCKET or BUCKET/KEY. The request must succeed."""
        status, answer = self._send(method, path, query or {}, body)
        if status == 404:
            raise FileNotFoundError(path)
        assert status // 100 == 2, answer
        return answer

    def keys(self, bucket: str, prefix: str = "") -> Iterator[str]:
        query = {"list-type": "2", "prefix": prefix, "encoding-type": "url"}
        while True:
            page = ElementTree.fromstring(self.request("GET", bucket, query))
            for key in page.iterfind("{*}Contents/{*}Key"):
                yield urllib.parse.unquote_plus(key.text or "")
            if not (token := page.findtext("{*}NextContinuationToken")):
                return
            query["continuation-token"] = token

    def unfinished_uploads(self, bucket: str, key: str) -> int:
        page = ElementTree.fromstring(self.request("GET", bucket, {"uploads": "", "prefix": key}))
        return len(page.findall("{*}Upload"))

    def _send(
        self, method: str, path: str, query: Mapping[str, str], body: bytes
    ) -> tuple[int, bytes]:
        target = "/" + urllib.parse.quote(path)
        parameters = urllib.parse.urlencode(sorted(query.items()), quote_via=urllib.parse.quote)
        headers = _signed(method, f"{LOOPBACK}:{self.port}", target, parameters)
        with closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=60)) as connection:
            connection.request(method, f"{target}?{parameters}", body, headers)
            reply = connection.getresponse()
            return reply.status, reply.read()


class S3Place(ObjectPlace):
    kind = "s3"

    def __init__(self, server: Minio, conf: Path) -> None:
        super().__init__(f"s3a://{BUCKET}")
        self.server = server
        self._conf = conf
        write_settings(conf, OBJECT_SETTINGS)

    def environment(self) -> dict[str, str]:
        return self.server.environment() | {"HADOOP_CONF_DIR": str(self._conf)}

    def put(self, key: str, data: bytes = b"") -> None:
        self.server.request("PUT", f"{BUCKET}/{key}", body=data)

    def get(self, key: str) -> bytes:
        return self.server.request("GET", f"{BUCKET}/{key}")

    def delete(self, key: str) -> None:
        self.server.request("DELETE", f"{BUCKET}/{key}")

    def keys(self, prefix: str) -> list[str]:
        return list(self.server.keys(BUCKET, prefix))


@pytest.fixture(scope="session")
def minio(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Minio]:
    directory = tmp_path_factory.mktemp("minio")
    with closing(Minio(directory)) as server:
        yield server
    shutil.rmtree(directory / "drive")


@pytest.fixture
def s3(
    minio: Minio, tmp_path_factory: pytest.TempPathFactory, request: pytest.FixtureRequest
) -> S3Place:
    """A fresh, empty directory on MinIO. The test's `howdah` is configured for it."""
    place = S3Place(minio, tmp_path_factory.mktemp("s3-conf"))
    place.mkdir("")
    if "howdah" in request.fixturenames:
        request.getfixturevalue("howdah").environment |= place.environment()
    return place
