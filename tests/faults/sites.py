"""Where one job runs: a directory on a store, a local one, and proxies of its own between them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Self

from harness.cluster import Cluster
from harness.command import Howdah, Result, Running
from harness.daemon import Daemon
from harness.minio import Minio, S3Place
from harness.oracle import Layout
from harness.places import HdfsPlace, LocalPlace, Place
from harness.profiles import LOOPBACK, PAGE_SIZE, Settings
from harness.proxy import ProxiedCluster, Proxy
from harness.waiting import wait_until

#: Small, so that little data makes many blocks and packets.
BLOCK_SIZE = 64 << 10
PACKET_SIZE = 8 << 10
#: Keys cost more to make than empty files do, so a bucket gets shorter pages.
_OBJECT_PAGE_SIZE = 5


@dataclass(frozen=True)
class Servers:
    binary: Path
    preset: str
    cluster: Cluster
    minio: Minio


@dataclass(frozen=True)
class Job:
    arguments: Sequence[str]
    #: Standard input. Each piece is sent once the one before it has brought a line of output.
    stdin: Sequence[bytes] = (b"",)


@dataclass(frozen=True)
class Run:
    job: Job
    result: Result

    @property
    def lines(self) -> list[dict[str, Any]]:
        """The output, without a line that a kill has cut short."""
        return Result(0, self.result.stdout.rpartition(b"\n")[0], "").lines


def finish(running: Running, job: Job, timeout: float) -> Run:
    """Feeds a command that has been started, and waits for its end."""
    early = b""
    with suppress(EOFError, BrokenPipeError):
        for piece in job.stdin[:-1]:
            running.send(piece)
            early += running.read_line(timeout)
    result = running.finish(job.stdin[-1], timeout)
    return Run(job, Result(result.status, early + result.stdout, result.stderr))


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") for part in name.split("/"))


class Site:
    """Files are named `remote/...` on the store and `local/...` on the disk.

    They are made and read by Hadoop's Java client or a plain S3 client, past the proxies.
    """

    remote: Place
    #: The proxy before the active NameNode, or before MinIO.
    front: Proxy
    #: That one, and any before standby NameNodes.
    fronts: list[Proxy]
    datanodes: Mapping[Daemon, Proxy]
    page_size: int

    def __init__(self, servers: Servers, directory: Path, random: Random) -> None:
        self.random = random
        #: For what is no data, such as job files.
        self.directory = directory
        (directory / "local").mkdir(parents=True)
        self.local = LocalPlace(directory / "local")
        self.layout = Layout(block_size=BLOCK_SIZE, replication=1)
        #: For every run.
        self.settings: dict[str, str | int | bool] = {}
        #: How often another writer has appended INTRUSION to each file.
        self.intrusions: Counter[str] = Counter()
        self._cleanup = ExitStack()
        self._howdah = Howdah(servers.binary, directory / "home", directory)
        self._cleanup.enter_context(closing(self._howdah))
        self._proxied: dict[str, str] = {}

    @property
    def proxies(self) -> list[Proxy]:
        return [*self.fronts, *self.datanodes.values()]

    def locate(self, name: str) -> tuple[Place, str]:
        side, _, below = name.partition("/")
        return {"remote": self.remote, "local": self.local}[side], below

    def path(self, name: str) -> str:
        """As the command takes it."""
        place, below = self.locate(name)
        return place.path(below) if isinstance(place, HdfsPlace) else place.url(below)

    def populate(self, files: Mapping[str, bytes]) -> None:
        for name, data in files.items():
            place, below = self.locate(name)
            if isinstance(place, HdfsPlace):
                place.oracle.write(place.path(below), data, **self.layout)
            else:
                place.write(below, data)

    def names(self) -> list[str]:
        """Of all files, hidden ones too."""
        sides = {"remote": self.remote, "local": self.local}
        names = (f"{side}/{name}" for side, place in sides.items() for name in place.tree())
        return [name for name in names if not name.endswith("/")]

    def read(self, name: str) -> bytes:
        place, below = self.locate(name)
        return place.read(below)

    def files(self) -> dict[str, bytes]:
        """What a reader would take for data."""
        return {name: self.read(name) for name in self.names() if not is_hidden(name)}

    def is_open(self, name: str) -> bool:
        place, below = self.locate(name)
        return isinstance(place, HdfsPlace) and not place.oracle.is_closed(place.path(below))

    def close_for_writer(self, name: str) -> None:
        """Ends the lease on a file, as the next append would once it had waited for a minute."""

    def trashed(self) -> list[str]:
        """The files that are in the trash, by the names that they had."""
        return []

    def start(self, job: Job, settings: Settings | None = None, *, direct: bool = False) -> Running:
        """Unless `direct`, it goes through the proxies."""
        chosen = {**self.settings, **(settings or {})}
        flags = [part for key, value in chosen.items() for part in ("-D", f"{key}={value}")]
        command, *rest = job.arguments
        return self._howdah.popen(command, *flags, *rest, env={} if direct else self._proxied)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._howdah.close()
        self._cleanup.close()


class S3Site(Site):
    def __init__(self, servers: Servers, directory: Path, random: Random) -> None:
        super().__init__(servers, directory, random)
        self.remote = S3Place(servers.minio, directory / "conf")
        self.front = Proxy(servers.minio.port, http=True, preset=servers.preset)
        self._cleanup.callback(self.front.close)
        self.fronts = [self.front]
        self.datanodes = {}
        self.page_size = _OBJECT_PAGE_SIZE
        self.settings["howdah.object.page.size"] = self.page_size
        self._howdah.environment |= self.remote.environment()
        self._proxied = servers.minio.environment(f"http://{LOOPBACK}:{self.front.port}")


class HdfsSite(Site):
    remote: HdfsPlace

    def __init__(
        self, servers: Servers, directory: Path, random: Random, host: str, active: Daemon
    ) -> None:
        """`host` is for its DataNodes' proxies. `active` is the NameNode that serves."""
        super().__init__(servers, directory, random)
        self.cluster = servers.cluster
        self.oracle = self.cluster.oracle
        self.remote = HdfsPlace(self.cluster)
        self._cleanup.callback(self.remote.remove, "")
        self._cleanup.callback(self.oracle.delete, self.remote.trash())
        proxied = ProxiedCluster(self.cluster, directory / "conf", servers.preset, host)
        self._cleanup.enter_context(proxied)
        self.front = proxied.namenodes[active]
        self.fronts = [*proxied.namenodes.values()]
        self.datanodes = proxied.datanodes
        self.page_size = PAGE_SIZE
        self._howdah.use(self.cluster)
        self._proxied = proxied.environment()

    def start(self, job: Job, settings: Settings | None = None, *, direct: bool = False) -> Running:
        layout = {
            "dfs.blocksize": self.layout["block_size"],
            "dfs.replication": self.layout["replication"],
            "dfs.client-write-packet-size": PACKET_SIZE,
        }
        return super().start(job, {**layout, **(settings or {})}, direct=direct)

    def close_for_writer(self, name: str) -> None:
        if self.is_open(name):
            self.oracle.recover_lease(self.path(name))
            wait_until(lambda: not self.is_open(name), f"the NameNode to close {name}")

    def trashed(self) -> list[str]:
        if not self.oracle.stat(trash := self.remote.trash()):
            return []
        entries = self.oracle.list(trash, recursive=True)
        return ["remote" + each.path.removeprefix(trash) for each in entries if each.type == "file"]
