"""Row 15 on object stores: walking, deleting and copying on MinIO and on Azurite."""

import itertools
import tempfile
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.contestant import Run
from bench.jobs import Job, Kind
from bench.stage import Stage
from bench.targets import Faster
from bench.terms import RCLONE_REMOTE
from bench.trees import Tree
from bench.workload import Row, Workload, expect
from bench.workloads.transfers import contents, expect_same_files, small_files
from harness import azurite, minio
from harness.daemon import Daemon


@dataclass(frozen=True)
class Bucket:
    """A running server with one empty bucket. Paths in it start with `/`."""

    label: str
    url: str
    #: For howdah and for rclone.
    environment: Mapping[str, str]
    daemon: Daemon
    put: Callable[[str, bytes], object]
    get: Callable[[str], bytes]
    #: The files below a directory.
    files: Callable[[str], list[str]]
    #: Of the usual number of files.
    share: float = 1


def _minio(directory: Path) -> Bucket:
    server, name = minio.Minio(directory), minio.BUCKET
    return Bucket(
        "S3",
        f"s3a://{name}",
        server.environment() | server.rclone_environment(RCLONE_REMOTE),
        server.daemon,
        lambda path, data: server.request("PUT", name + path, body=data),
        lambda path: server.request("GET", name + path),
        lambda path: [f"/{key}" for key in server.keys(name, f"{path[1:]}/") if key[-1] != "/"],
    )


def _azurite(directory: Path) -> Bucket:
    server, name = azurite.Azurite(directory), "bench"
    server.create_container(name)
    variables = {"AZURE_STORAGE_CONNECTION_STRING": server.connection_string}
    return Bucket(
        "Azure",
        f"wasb://{name}@{azurite.ACCOUNT}",
        variables | server.rclone_environment(RCLONE_REMOTE),
        server.daemon,
        lambda path, data: server.put(name + path, data),
        lambda path: server.request("GET", name + path).body,
        lambda path: [f"/{key}" for key, marks in server.blobs(name, f"{path[1:]}/") if not marks],
        share=1 / 2,
    )


def _small_files(stage: Stage) -> Path:
    """More than on HDFS, since these servers are through with them so soon."""
    return small_files(stage if stage.quick else stage.shrunk(3 * stage.share))


class OnBucket(Workload):
    """Each has a server of its own, so that none pays for what another left there."""

    targets = (Faster(2),)
    repeats = 3

    def __init__(self, start: Callable[[Path], Bucket], stage: Stage) -> None:
        self.bucket = start(Path(tempfile.mkdtemp(dir=stage.scratch)))
        super().__init__(stage.shrunk(self.bucket.share).beside(self.bucket.daemon))
        self.title = f"{self.set_up()}, {self.bucket.label}"

    @abstractmethod
    def set_up(self) -> str:
        """Makes the inputs, and gives the title."""

    def put(self, files: Iterable[tuple[str, bytes]]) -> None:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda file: self.bucket.put(*file), files))

    def job(self, source: object, target: object = "", local_copy: object = "") -> Job:
        bucket = self.bucket
        return Job(self.kind, bucket.url, str(source), str(target), environment=bucket.environment)

    def close(self) -> None:
        self.bucket.daemon.kill()


class Walk(OnBucket):
    kind = Kind.WALK

    def set_up(self) -> str:
        self._tree = Tree(self.stage.size(8000, 80))
        self.put((path, b"") for path in self._tree.paths("/tree"))
        return f"walk {self._tree.description}"

    def prepare(self) -> Job:
        return self.job("/tree")

    def check(self, job: Job, run: Run) -> None:
        self._tree.check(run)


class Delete(OnBucket):
    kind = Kind.DELETE

    def set_up(self) -> str:
        self._count = self.stage.size(1000, 20)
        self.put([("/logs/spared.txt", b"")])
        return f"delete {self._count:,} files by glob"

    def prepare(self) -> Job:
        self.put((f"/logs/{number:05}.log", b"") for number in range(self._count))
        return self.job("/logs")

    def check(self, job: Job, run: Run) -> None:
        expect("what is left", self.bucket.files("/logs"), ["/logs/spared.txt"])


class PutFiles(OnBucket):
    kind = Kind.PUT_FILES

    def set_up(self) -> str:
        self._source, self._numbers = _small_files(self.stage), itertools.count()
        return f"upload {len(contents(self._source))} files of 4 KiB"

    def prepare(self) -> Job:
        return self.job(self._source, f"/up-{next(self._numbers)}")

    def check(self, job: Job, run: Run) -> None:
        stored = {Path(path).name: self.bucket.get(path) for path in self.bucket.files(job.target)}
        expect_same_files(stored, self._source)


class GetFiles(OnBucket):
    kind = Kind.GET_FILES

    def set_up(self) -> str:
        self._source = _small_files(self.stage)
        self.put((f"/down/{name}", data) for name, data in contents(self._source).items())
        return f"download {len(contents(self._source))} files of 4 KiB"

    def prepare(self) -> Job:
        return self.job("/down", self.stage.local_target())

    def check(self, job: Job, run: Run) -> None:
        expect_same_files(contents(Path(job.target)), self._source)


def _row(start: Callable[[Path], Bucket]) -> Row:
    makers = [partial(each, start) for each in (Walk, Delete, PutFiles, GetFiles)]
    return Row(makers, contestants=frozenset({"howdah", "rclone", "probe-buckets"}))


S3 = _row(_minio)
AZURE = _row(_azurite)
