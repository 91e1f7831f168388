"""The fixtures and options that all tests share. docs/development.md shows them in use."""

import os
import signal
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from harness import kms
from harness.cluster import Cluster
from harness.command import Howdah
from harness.oracle import Oracle
from harness.places import HdfsPlace, LocalPlace, Place
from harness.pool import ClusterPool
from tools.workspace import PRESETS, built_program

pytest.register_assert_rewrite("faults")

#: Modules with the fixtures of further stores and peers.
pytest_plugins: list[str] = [
    "harness.capped_fixture",
    "harness.cloud_places",
    "harness.database_fixtures",
    "harness.duck",
    "harness.minio",
    "harness.s3_front",
    "harness.python_fixtures",
    "harness.unpacked",
    "harness.web_places",
]

#: The further stores of the `place` fixture. Each is the name of a fixture that gives a Place, with
#: what it has of the things that a test may ask for by `@pytest.mark.needs`: "links", "modes",
#: "times" (they can be set), "directories" (real ones), "open-files", "renames" (files are staged
#: and committed by them), "trash" and "any-names" (with backslashes, control characters
#: or a final dot).
STORES: dict[str, set[str]] = {
    "azure": set(),
    "data_lake": set(),
    "gcs": {"any-names"},
    "s3": {"any-names"},
    "webhdfs": {
        "any-names",
        "links",
        "modes",
        "times",
        "directories",
        "open-files",
        "renames",
        "trash",
    },
    "httpfs": {"any-names", "modes", "times", "directories", "open-files", "renames", "trash"},
}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--preset", choices=PRESETS, default="release", help="the build to test")
    parser.addoption("--full", action="store_true", help="add the long campaigns")
    parser.addoption("--seed", help="the fault campaign's seeds: N, or FIRST-LAST")
    parser.addoption("--scenario", default="", help="only those whose name matches this regex")
    parser.addoption("--soak-minutes", type=float, default=30, help="how long the soak runs")


def pytest_configure() -> None:
    """A run in the background ignores these signals, and howdah would inherit that."""
    for number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def is_selected(item: pytest.Item, full: bool) -> bool:
    if item.get_closest_marker("full") and not full:
        return False
    if item.get_closest_marker("release_only") and item.config.getoption("preset") != "release":
        return False
    kind = item.callspec.params.get("place") if hasattr(item, "callspec") else None
    if kind not in STORES:
        return True
    needs = {need for marker in item.iter_markers("needs") for need in marker.args}
    return needs <= STORES[kind] and (full or item.get_closest_marker("every_store") is not None)


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """The sanitizer presets build no Python package to import."""
    return (collection_path.name == "python" and config.getoption("preset") != "release") or None


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    items[:] = [item for item in items if is_selected(item, config.getoption("full"))]


@pytest.fixture(scope="session")
def preset(pytestconfig: pytest.Config) -> str:
    return str(pytestconfig.getoption("preset"))


@pytest.fixture(scope="session")
def clusters() -> Iterator[ClusterPool]:
    with closing(ClusterPool()) as pool:
        yield pool


@pytest.fixture
def cluster(clusters: ClusterPool) -> Cluster:
    """The `standard` cluster. A module overrides this fixture to run on another."""
    return clusters["standard"]


@pytest.fixture
def oracle(cluster: Cluster) -> Oracle:
    return cluster.oracle


@pytest.fixture
def howdah(
    preset: str, tmp_path: Path, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Howdah]:
    """Runs HOWDAH_BINARY, or else the preset's binary, in `tmp_path`."""
    binary = Path(os.environ.get("HOWDAH_BINARY") or built_program("howdah", preset)).resolve()
    with closing(Howdah(binary, tmp_path_factory.mktemp("home"), tmp_path)) as runner:
        yield runner


@pytest.fixture
def local(tmp_path_factory: pytest.TempPathFactory) -> LocalPlace:
    """A fresh local directory, apart from `tmp_path`."""
    return LocalPlace(tmp_path_factory.mktemp("place"))


@pytest.fixture
def hdfs(cluster: Cluster, request: pytest.FixtureRequest) -> Iterator[HdfsPlace]:
    """A fresh directory on `cluster`. The test's `howdah` is configured for that cluster."""
    if "howdah" in request.fixturenames:
        request.getfixturevalue("howdah").use(cluster)
    place = HdfsPlace(cluster)
    yield place
    place.remove("")


@pytest.fixture(params=["local", "hdfs", *STORES])
def place(request: pytest.FixtureRequest) -> Place:
    """Runs the test with `local` and `hdfs`; with `--full` or `every_store`, with STORES too."""
    chosen: Place = request.getfixturevalue(request.param)
    if "howdah" in request.fixturenames:
        request.getfixturevalue("howdah").environment |= chosen.environment()
    return chosen


@pytest.fixture
def zone(hdfs: HdfsPlace) -> HdfsPlace:
    """`hdfs` as the root of an encryption zone, with its `.Trash`. `cluster` must have a KMS."""
    hdfs.oracle.create_zone(hdfs.path(), kms.KEY)
    return hdfs
