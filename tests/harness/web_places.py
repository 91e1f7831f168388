"""The places that howdah reaches through WebHDFS, and their fixtures."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from harness import fake_adl, tls
from harness.cluster import Cluster
from harness.fake_adl import FakeAdl, Node
from harness.httpfs import HttpFs
from harness.places import HdfsPlace, Place
from harness.pool import ClusterPool
from harness.profiles import LOOPBACK, PAGE_SIZE
from harness.site_files import write_settings

type HttpFsOf = Callable[[Cluster], HttpFs]


def web_address(cluster: Cluster) -> str:
    """Of the first NameNode, as host:port."""
    return f"{LOOPBACK}:{cluster.ports['namenode1']['http']}"


def web_origin(cluster: Cluster) -> str:
    """With TLS where the profile has it, and by the nameservice where there is one."""
    authority = cluster.profile.name if len(cluster.namenodes) > 1 else web_address(cluster)
    return f"{'swebhdfs' if cluster.profile.tls else 'webhdfs'}://{authority}"


class WebPlace(HdfsPlace):
    """howdah goes through WebHDFS, or through `httpfs`, and Java looks through RPC."""

    page_size = PAGE_SIZE
    traits: tuple[str, ...] = (
        "signed_name_order",
        "has_replication",
        "has_trash",
        "has_web_urls",
        "holds_no_lease",
    )

    def __init__(self, cluster: Cluster, httpfs: HttpFs | None = None) -> None:
        super().__init__(cluster)
        self._origin = httpfs.origin if httpfs else web_origin(cluster)
        if httpfs:
            self.traits = (*self.traits, "lists_whole")
            self.renames_exactly = False
        self.certificate = httpfs.certificate if httpfs else tls.certificate_in(cluster.directory)

    def environment(self) -> dict[str, str]:
        trust = {"SSL_CERT_FILE": str(self.certificate)} if self.certificate.exists() else {}
        return self.cluster.environment() | trust

    def close(self) -> None:
        self.remove("")


class AdlPlace(Place):
    kind = "adl"
    page_size = fake_adl.PAGE_SIZE

    def __init__(self, server: FakeAdl, conf_dir: Path) -> None:
        super().__init__("adl://lake.azuredatalakestore.net", f"/test-{uuid.uuid4().hex[:12]}")
        self.server = server
        self._conf_dir = conf_dir
        write_settings(conf_dir, server.settings())
        self.mkdir("")

    def environment(self) -> dict[str, str]:
        return {"HADOOP_CONF_DIR": str(self._conf_dir)}

    def touch(self, names: Iterable[str], data: bytes = b"") -> None:
        with self.server.lock:
            for name in names:
                self.server.add(self.path(name), Node(data, "644"))

    def read(self, name: str) -> bytes:
        data = self.server.nodes[self.path(name)].data
        assert data is not None
        return data

    def mkdir(self, name: str) -> str:
        with self.server.lock:
            self.server.add(self.path(name), Node(permission="755"))
        return self.url(name)

    def exists(self, name: str) -> bool:
        return self.path(name) in self.server.nodes

    def remove(self, name: str) -> None:
        with self.server.lock:
            for each in (self.path(name), *self.server.below(self.path(name))):
                del self.server.nodes[each]

    def symlink(self, name: str, target: str) -> None:
        raise NotImplementedError('mark the test with needs("links")')

    def chmod(self, name: str, mode: int) -> None:
        self.server.nodes[self.path(name)].permission = f"{mode:o}"

    def set_mtime(self, name: str, seconds: float) -> None:
        self.server.nodes[self.path(name)].modified = round(seconds * 1000)

    def _walk(self, name: str) -> Iterable[str]:
        for path in self.server.below(self.path(name)):
            yield path + ("/" if self.server.nodes[path].data is None else "")


@pytest.fixture(scope="session")
def httpfs_of(
    clusters: ClusterPool, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[HttpFsOf]:
    """Gives a cluster's HttpFS server, which starts on first use and stops before the clusters."""
    servers: dict[str, HttpFs] = {}
    with ExitStack() as stack:

        def server_of(cluster: Cluster) -> HttpFs:
            if (name := cluster.profile.name) not in servers:
                server = HttpFs(cluster, tmp_path_factory.mktemp("httpfs"))
                servers[name] = stack.enter_context(closing(server))
            return servers[name]

        yield server_of


def _used(place: WebPlace, request: pytest.FixtureRequest) -> Iterator[WebPlace]:
    if "howdah" in request.fixturenames:
        request.getfixturevalue("howdah").environment |= place.environment()
    with closing(place):
        yield place


@pytest.fixture
def webhdfs(cluster: Cluster, request: pytest.FixtureRequest) -> Iterator[WebPlace]:
    yield from _used(WebPlace(cluster), request)


@pytest.fixture
def httpfs(
    cluster: Cluster, httpfs_of: HttpFsOf, request: pytest.FixtureRequest
) -> Iterator[WebPlace]:
    yield from _used(WebPlace(cluster, httpfs_of(cluster)), request)


@pytest.fixture
def secured_webhdfs(clusters: ClusterPool, request: pytest.FixtureRequest) -> Iterator[WebPlace]:
    """With Kerberos, TLS and two NameNodes."""
    yield from _used(WebPlace(clusters["secure-ha"]), request)


@pytest.fixture
def secured_httpfs(
    clusters: ClusterPool, httpfs_of: HttpFsOf, request: pytest.FixtureRequest
) -> Iterator[WebPlace]:
    cluster = clusters["secure-ha"]
    yield from _used(WebPlace(cluster, httpfs_of(cluster)), request)


@pytest.fixture
def adl(tmp_path_factory: pytest.TempPathFactory) -> Iterator[AdlPlace]:
    with closing(FakeAdl()) as server:
        yield AdlPlace(server, tmp_path_factory.mktemp("conf"))
