"""Places on Azurite and on the fakes of Data Lake and Google Cloud Storage, and their fixtures."""

import os
import subprocess
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

import pytest

from harness.azurite import ACCOUNT, Azurite
from harness.fake_data_lake import FakeDataLake, Node
from harness.fake_gcs import FakeGcs, GcsObject
from harness.object_place import OBJECT_SETTINGS, ObjectPlace
from harness.site_files import write_settings
from tools.workspace import tool

FOLDER = {"x-ms-meta-hdi_isfolder": "true"}
_NOT_ON_AZURE = r"(?s).*([\x00-\x1f\\].*|\.)"


class CloudPlace(ObjectPlace):
    """In a bucket of its own. Its site file names the endpoint, so no run can go elsewhere."""

    def __init__(self, origin: str, conf: Path, settings: Mapping[str, str]) -> None:
        self.bucket = f"bucket-{uuid.uuid4().hex[:12]}"
        super().__init__(origin.format(self.bucket))
        write_settings(conf, {**OBJECT_SETTINGS, **settings})
        self._conf = conf

    def environment(self) -> dict[str, str]:
        return {"HADOOP_CONF_DIR": str(self._conf)}


def run_rclone(remote: Mapping[str, str], *arguments: str | Path) -> str:
    """Its standard output. `remote` is the variables that configure one."""
    command = [tool("rclone"), f"--config={os.devnull}", "--retries=1", *arguments]
    done = subprocess.run(command, env=remote, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


class AzurePlace(CloudPlace):
    kind = "azure"
    refused_names = _NOT_ON_AZURE

    def __init__(self, server: Azurite, conf: Path) -> None:
        settings = {"howdah.azure.endpoint": server.endpoint}
        super().__init__(f"wasb://{{}}@{ACCOUNT}.blob.core.windows.net", conf, settings)
        self.server = server
        server.create_container(self.bucket)
        self.mkdir("")

    def environment(self) -> dict[str, str]:
        login = {"AZURE_STORAGE_CONNECTION_STRING": self.server.connection_string}
        return super().environment() | login

    def blob(self, name: str) -> str:
        """The path that `server` takes."""
        return f"{self.bucket}/{self.key(name)}"

    def put(self, key: str, data: bytes = b"") -> None:
        headers = FOLDER if key.endswith("/") else {}
        self.server.put(f"{self.bucket}/{key.removesuffix('/')}", data, headers)

    def get(self, key: str) -> bytes:
        reply = self.server.request("GET", f"{self.bucket}/{key}")
        assert reply.status == 200, key
        return reply.body

    def delete(self, key: str) -> None:
        self.server.request("DELETE", f"{self.bucket}/{key.removesuffix('/')}")

    def keys(self, prefix: str) -> list[str]:
        blobs = self.server.blobs(self.bucket, prefix)
        return sorted(name + "/" * is_folder for name, is_folder in blobs)


class DataLakePlace(CloudPlace):
    kind = "data_lake"
    refused_names = _NOT_ON_AZURE

    def __init__(self, server: FakeDataLake, conf: Path) -> None:
        settings = {"howdah.azure.endpoint": server.endpoint}
        super().__init__(f"abfss://{{}}@{ACCOUNT}.dfs.core.windows.net", conf, settings)
        self.server = server
        self.mkdir("")

    def environment(self) -> dict[str, str]:
        login = {"AZURE_STORAGE_CONNECTION_STRING": self.server.connection_string}
        return super().environment() | login

    def put(self, key: str, data: bytes = b"") -> None:
        with self.server.lock:
            self.server.make_directories(os.path.dirname(f"{self.bucket}/{key}"))
            if not key.endswith("/"):
                self.server.nodes[f"{self.bucket}/{key}"] = Node(data)

    def get(self, key: str) -> bytes:
        data = self.server.nodes[f"{self.bucket}/{key}"].data
        assert data is not None, key
        return data

    def delete(self, key: str) -> None:
        del self.server.nodes[f"{self.bucket}/{key.removesuffix('/')}"]

    def keys(self, prefix: str) -> list[str]:
        with self.server.lock:
            paths = self.server.below(self.bucket)
            marked = (path + "/" * (self.server.nodes[path].data is None) for path in paths)
            keys = (path.partition("/")[2] for path in marked)
            return sorted(key for key in keys if key.startswith(prefix))


class GcsPlace(CloudPlace):
    kind = "gcs"
    refused_names = r"(?s).*[\r\n].*"

    def __init__(self, server: FakeGcs, conf: Path) -> None:
        settings = {"fs.gs.storage.root.url": server.endpoint, "fs.gs.auth.type": "UNAUTHENTICATED"}
        super().__init__("gs://{}", conf, settings)
        self.server = server
        self.objects = server.buckets.setdefault(self.bucket, {})
        self.mkdir("")

    def put(self, key: str, data: bytes = b"") -> None:
        with self.server.lock:
            self.objects[key] = GcsObject(data)

    def get(self, key: str) -> bytes:
        return self.objects[key].data

    def delete(self, key: str) -> None:
        del self.objects[key]

    def keys(self, prefix: str) -> list[str]:
        return sorted(key for key in list(self.objects) if key.startswith(prefix))


def _used[P: CloudPlace](place: P, request: pytest.FixtureRequest) -> P:
    if "howdah" in request.fixturenames:
        request.getfixturevalue("howdah").environment |= place.environment()
    return place


@pytest.fixture(scope="session")
def azurite(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Azurite]:
    with closing(Azurite(tmp_path_factory.mktemp("azurite"))) as server:
        yield server


@pytest.fixture
def azure(
    azurite: Azurite, tmp_path_factory: pytest.TempPathFactory, request: pytest.FixtureRequest
) -> Iterator[AzurePlace]:
    place = AzurePlace(azurite, tmp_path_factory.mktemp("conf"))
    yield _used(place, request)
    azurite.request("DELETE", place.bucket, {"restype": "container"})


@pytest.fixture
def data_lake(
    tmp_path_factory: pytest.TempPathFactory, request: pytest.FixtureRequest
) -> Iterator[DataLakePlace]:
    with closing(FakeDataLake()) as server:
        yield _used(DataLakePlace(server, tmp_path_factory.mktemp("conf")), request)


@pytest.fixture
def gcs(
    tmp_path_factory: pytest.TempPathFactory, request: pytest.FixtureRequest
) -> Iterator[GcsPlace]:
    with closing(FakeGcs()) as server:
        yield _used(GcsPlace(server, tmp_path_factory.mktemp("conf")), request)
