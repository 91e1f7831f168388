"""Parquet, with Spark as the other reader and writer."""

import json
import platform
import subprocess
from pathlib import Path

import pytest

from bench.install import from_pypi
from harness.profiles import LOOPBACK
from tools.workspace import tool

pytestmark = pytest.mark.full

# Runs statements, and prints the rows of the last as JSON.
DRIVER = """
import json, sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
for statement in sys.argv[1:]:
    result = spark.sql(statement)
print(json.dumps(result.collect()))
"""

# Our type, our text, and the same value in Spark.
VALUES = [
    ("string", "é007", "'é007'"),
    ("boolean", "true", "true"),
    ("tinyint", "-128", "tinyint(-128)"),
    ("smallint", "300", "smallint(300)"),
    ("int", "-5", "-5"),
    ("bigint", "9223372036854775807", "9223372036854775807L"),
    ("float", "0.1", "float(0.1)"),
    ("double", "-Infinity", "double('-Infinity')"),
    ("decimal(4,2)", "-12.50", "-12.50"),
    ("decimal(12,2)", "1234567890.05", "1234567890.05"),
    ("decimal(24,4)", "-12345678901234567890.0001", "-12345678901234567890.0001"),
    ("date", "0001-01-01", "date'0001-01-01'"),
    ("timestamp", "1969-12-31 23:59:59.999999", "timestamp_ntz'1969-12-31 23:59:59.999999'"),
    ("timestamptz", "1000-01-02 07:11:00.5+00", "timestamp'1000-01-02 07:11:00.5Z'"),
    ("binary", "\\x00ff", "X'00ff'"),
]
NESTED = "array(array(1, null), array()) a, map('k', array(named_struct('x', 1))) m, array(7) r"
NESTED_JSON = {"a": "[[1,null],[]]", "m": '{"k":[{"x":1}]}', "r": "[7]"}
ROW = ",".join(text for _, text, _ in VALUES) + "\n"
NULLS = "," * (len(VALUES) - 1) + "\n"


def spark_sql(directory, statements):
    (directory / "hosts").write_text(f"{LOOPBACK} localhost {platform.node()}\n")
    settings = {
        "spark.master": "local[1]",
        "spark.ui.enabled": "false",
        "spark.driver.host": LOOPBACK,
        "spark.sql.session.timeZone": "UTC",
        "spark.local.dir": directory,
        "jdk.net.hosts.file": directory / "hosts",
    }
    environment = {
        "PATH": f"{Path(tool('java')).parent}:/usr/bin:/bin",
        "SPARK_LOCAL_IP": LOOPBACK,
        "JAVA_TOOL_OPTIONS": " ".join(f"-D{key}={value}" for key, value in settings.items())
        + " -XX:TieredStopAtLevel=1",
    }
    python = from_pypi("pyspark", "4.3.0")
    done = subprocess.run(
        [python, "-c", DRIVER, *statements],
        cwd=directory,
        env={**environment, "PYSPARK_PYTHON": python},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout.splitlines()[-1])


def test_spark_reads_ours_and_we_read_sparks(howdah, local, tmp_path):
    schema = ",".join(f"c{i}:{kind}" for i, (kind, _, _) in enumerate(VALUES))
    codecs = ["snappy", "gzip", "zstd", "lz4", "none"]
    for codec in codecs:
        options = ("--file-format", "parquet", "--schema", schema, "--compress", codec, "--append")
        howdah.ok("load", local.url("ours"), *options, stdin=(ROW + NULLS) * 10_000)
    literals = [literal for _, _, literal in VALUES]
    select = ",".join(f"{literal} c{i}" for i, literal in enumerate(literals))

    def write(name):
        return [
            f"insert overwrite directory '{local.url(name + part)}' "
            f"using parquet select {columns} from range(3)"
            for part, columns in (("/flat", select), ("/nested", NESTED))
        ]

    is_same = " and ".join(f"c{i} = {literal}" for i, literal in enumerate(literals))
    counts = spark_sql(
        tmp_path,
        [
            *write("default"),
            "set spark.sql.parquet.writeLegacyFormat = true",
            "set spark.sql.parquet.datetimeRebaseModeInWrite = LEGACY",
            "set spark.sql.parquet.int96RebaseModeInWrite = LEGACY",
            *write("legacy"),
            "set spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS",
            "set parquet.writer.version = v2",
            "set spark.sql.parquet.compression.codec = lz4",
            *write("micros"),
            f"""select count(*), true from parquet.`{local.url("ours")}` where {is_same} union all
                select count(*), false from parquet.`{local.url("ours")}` where c0 is null""",
        ],
    )
    assert counts == [[10_000 * len(codecs), True], [10_000 * len(codecs), False]]
    for name in ("default", "legacy", "micros"):
        assert howdah.ok("extract", local.url(f"{name}/flat")).text == ROW * 3
        nested = howdah.ok("extract", local.url(f"{name}/nested"), "--format", "jsonl")
        assert nested.lines == [NESTED_JSON] * 3
