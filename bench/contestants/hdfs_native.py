"""hdfs-native, the Rust client, through its Python API: as a whole process, and warm."""

from bench.contestant import Command
from bench.install import from_pypi
from bench.jobs import ON_CLUSTER, Job, Kind
from bench.warm import Warm

VERSION = "0.14.7"


def _driver() -> list[str]:
    return [from_pypi("hdfs-native", VERSION), "-P", "-m", "bench.drivers.hdfs_native"]


class HdfsNative(Command):
    """Our script, because it starts sooner than the package's own `hdfsn`."""

    name = "hdfs-native"
    kinds = ON_CLUSTER | {Kind.FILTER}

    def install(self) -> str:
        _driver()
        return VERSION

    def command(self, job: Job) -> list[str]:
        return [*_driver(), job.kind, job.url, job.source, job.target]


class HdfsNativeWarm(Warm):
    name = "hdfs-native-warm"
    twin = HdfsNative.name
    kinds = ON_CLUSTER

    def install(self) -> str:
        _driver()
        return VERSION

    def server(self) -> list[str]:
        return _driver()
