"""Hadoop's own client: its shell, and its API in a warm JVM."""

import re
from pathlib import Path

from bench.contestant import Command
from bench.jobs import ON_CLUSTER, Job, Kind
from bench.terms import DELETE_GLOB, THREADS
from bench.warm import Warm
from harness import java

_SOURCES = Path(__file__).parent.parent / "drivers" / "java"
_THROUGHPUT = ("-XX:+UseParallelGC",)
_SETTINGS = {
    "io.file.buffer.size": 1 << 17,
    "dfs.client-write-packet-size": 1 << 18,
    # By default a close that comes before the DataNode's report sleeps for 400 ms.
    "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 2,
    "dfs.client.block.write.locateFollowingBlock.retries": 14,
}
_OPTIONS = [f"-D{key}={value}" for key, value in _SETTINGS.items()]


def _version() -> str:
    release = re.findall(r"hadoop-hdfs-client-([\d.]+)\.jar", java.jars())[0]
    return f"Hadoop {release}, like the cluster"


def shell_arguments(job: Job) -> list[str]:
    """The words after `hdfs dfs`."""
    source = job.url + job.source
    get = ["-get", "-t", str(THREADS), source, job.target]
    put = ["-put", "-d", "-t", str(THREADS), job.source, job.url + job.target]
    arguments = {
        Kind.LIST: ["-ls", "-C", source],
        Kind.WALK: ["-ls", "-C", "-R", source],
        Kind.DELETE: ["-rm", "-skipTrash", f"{source}/{DELETE_GLOB}"],
        Kind.READ: ["-cat", source],
        Kind.GET: get,
        Kind.GET_FILES: get,
        Kind.PUT: put,
        Kind.PUT_FILES: put,
    }
    return arguments[job.kind]


class Shell(Command):
    """`hdfs dfs`, less the time that its start-up scripts take."""

    name = "hdfs-dfs"
    kinds = ON_CLUSTER

    def install(self) -> str:
        return _version()

    def command(self, job: Job) -> list[str]:
        # The optimising compiler repays its cost only on bulk data.
        flags = _THROUGHPUT if job.kind in (Kind.READ, Kind.GET, Kind.PUT) else java.QUICK_START
        conf_dir = self.stage.cluster.conf_dir
        main_class = "org.apache.hadoop.fs.FsShell"
        shell = java.command(main_class, conf_dir, flags=[*flags, *self.stage.jvm_flags])
        return [*shell, *_OPTIONS, *shell_arguments(job)]


class JavaApi(Warm):
    name = "java-api"
    compiles = True
    kinds = ON_CLUSTER | {Kind.MESSAGES, Kind.RANDOM_READS}
    _walk = "plain"

    def install(self) -> str:
        java.classes(_SOURCES)
        return _version()

    def server(self) -> list[str]:
        conf_dir = self.stage.cluster.conf_dir
        flags = [*_THROUGHPUT, *self.stage.jvm_flags]
        driver = java.command("JavaApi", conf_dir, flags=flags, sources=_SOURCES)
        return [*driver, *_OPTIONS, DELETE_GLOB, str(THREADS), self._walk]


class JavaBatched(JavaApi):
    """Walks with `batchedListStatusIterator`, which lists 100 directories in one call."""

    name = "java-batched"
    kinds = frozenset({Kind.WALK, Kind.FILTER})
    _walk = "batched"
