"""Spark in local mode, in a warm JVM of its own, so that its CPU and memory are that process's."""

from pathlib import Path

from bench.install import from_pypi
from bench.jobs import IN_A_FORM, TABLES_ON_CLUSTER, WITH_DATABASE
from bench.sample_csv import SCHEMA
from bench.terms import NULL, TABLE
from bench.warm import Warm
from harness.java import jars
from harness.profiles import LOOPBACK
from tools.workspace import tool

_VERSION = "4.3.0"
_DRIVER = Path(__file__).parent.parent / "drivers" / "spark" / "SparkJobs.java"
#: What Spark's own launcher opens to it.
_OPENED = (
    *("java.lang", "java.lang.invoke", "java.lang.reflect", "java.io", "java.net", "java.nio"),
    *("java.util", "java.util.concurrent", "java.util.concurrent.atomic", "jdk.internal.ref"),
    *("sun.nio.ch", "sun.nio.cs", "sun.security.action", "sun.util.calendar"),
)
_SETTINGS = {
    "spark.master": "local[*]",
    "spark.app.name": "bench",
    "spark.driver.host": LOOPBACK,
    "spark.driver.bindAddress": LOOPBACK,
    "spark.ui.enabled": "false",
    "spark.log.level": "WARN",
    "spark.sql.session.timeZone": "UTC",
    "spark.hadoop.mapreduce.fileoutputcommitter.algorithm.version": 2,
    "spark.hadoop.io.file.buffer.size": 1 << 17,
    "spark.hadoop.dfs.replication": 1,
    "spark.hadoop.dfs.client-write-packet-size": 1 << 18,
    "spark.hadoop.dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 2,
    "spark.hadoop.dfs.client.block.write.locateFollowingBlock.retries": 14,
    # No .crc files beside the local output.
    "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
}


def _jars() -> Path:
    prefix = Path(from_pypi("pyspark", _VERSION)).parent.parent
    return next(prefix.glob("lib/python*/site-packages/pyspark/jars"))


class Spark(Warm):
    name = "spark"
    compiles = True
    starts_cold = True
    kinds = TABLES_ON_CLUSTER | WITH_DATABASE | IN_A_FORM

    def install(self) -> str:
        """It is large, so it is fetched only when a row first needs it."""
        return _VERSION

    def server(self) -> list[str]:
        settings = {
            **_SETTINGS,
            "spark.local.dir": self.stage.scratch,
            "spark.sql.warehouse.dir": self.stage.scratch / "warehouse",
            "java.io.tmpdir": self.stage.scratch,
            "java.net.preferIPv4Stack": "true",
            "jdk.net.hosts.file": self.stage.cluster.directory / "hosts",
        }
        jdbc = jars("jdbc", _DRIVER.with_name("pom.xml"))
        return [
            *("env", f"SPARK_LOCAL_IP={LOOPBACK}", tool("java"), "-XX:+UseParallelGC", "-Xmx4g"),
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED),
            *(f"-D{key}={value}" for key, value in settings.items()),
            *("-cp", f"{_jars()}/*:{jdbc}", str(_DRIVER), SCHEMA, NULL, TABLE),
        ]
