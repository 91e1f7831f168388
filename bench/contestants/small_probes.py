"""The floors of the distant walk, of small files, and of Parquet in Python."""

from dataclasses import replace

from bench.contestants.file_systems import driver
from bench.jobs import Job, Kind
from bench.probe import Probe, WarmProbe
from bench.warm import Warm


class SmallProbe(WarmProbe):
    name = "probe-small"
    program = "small"
    kinds = frozenset({Kind.WALK, Kind.PUT_FILES, Kind.GET_FILES, Kind.READ_EACH})
    must_be_named = True


class LocalParquet(Probe, Warm):
    """No client at all: pyarrow reads the same files from the page cache, by its own C++."""

    name = "pyarrow-local"
    kinds = frozenset({Kind.DATASET})

    def install(self) -> str:
        return "as for hdfs-native-fsspec"

    def server(self) -> list[str]:
        return driver("local")

    def request(self, job: Job) -> list[str]:
        return super().request(replace(job, source=job.local_copy))
