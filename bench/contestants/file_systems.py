"""howdah's and hdfs-native's fsspec file systems, with the same pyarrow and the same Python."""

from bench.contestants import hdfs_native, howdah
from bench.install import from_pypi
from bench.jobs import THROUGH_FSSPEC
from bench.results import Role
from bench.warm import Warm


def driver(name: str) -> list[str]:
    python = from_pypi("hdfs-native", hdfs_native.VERSION, "fsspec==2026.9.0", "pyarrow==26.0.1")
    return [*howdah.with_package(python, "file_systems"), name]


class HowdahFsspec(Warm):
    name = "howdah-fsspec"
    role = Role.HOWDAH
    kinds = THROUGH_FSSPEC

    def install(self) -> str:
        self.server()
        return howdah.version()

    def server(self) -> list[str]:
        return driver("howdah")


class HdfsNativeFsspec(Warm):
    name = "hdfs-native-fsspec"
    kinds = THROUGH_FSSPEC

    def install(self) -> str:
        self.server()
        return hdfs_native.VERSION

    def server(self) -> list[str]:
        return driver("hdfs-native")
