"""`extract`, `load` and `copy`, spread over a Spark cluster.

The bundled command plans, runs and commits. This carries its sheets, which are JSON Lines that end
with an empty line, between the driver and the executors.
"""

import contextlib
import json
import os
import subprocess
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from howdah import _native, errors, results
from howdah.client import Client
from howdah.options import CopyOptions, ExtractOptions, LoadOptions

__all__ = ["copy", "extract", "load"]

#: An executor is whoever the driver says, and not who its container is.
_IDENTITY = ("HADOOP_TOKEN_FILE_LOCATION", "HADOOP_TOKEN", "HADOOP_PROXY_USER")


class _ExtractOptions(ExtractOptions, total=False):
    append: bool | None
    overwrite: bool | None


class _CopyOptions(CopyOptions, total=False):
    tasks: int | None


def extract(
    spark: Any,
    directory: str,
    /,
    *,
    client: Client | None = None,
    **options: Unpack[_ExtractOptions],
) -> results.LoadResult:
    """Writes a directory's rows as text files in the directory `output`: all or none."""
    return _committed(_drive(spark, "extract", client, dict(dir=directory, **options)))


def load(
    spark: Any, directory: str, /, *, client: Client | None = None, **options: Unpack[LoadOptions]
) -> results.LoadResult:
    """Writes the rows of the files `input`, in any store, or `from_` a database: all or none."""
    return _committed(_drive(spark, "load", client, dict(dir=directory, **options)))


def copy(
    spark: Any,
    source: str,
    dest: str,
    /,
    *,
    client: Client | None = None,
    **options: Unpack[_CopyOptions],
) -> list[results.CopyResult]:
    """Makes `dest` a verified copy of `source`. The first failure is raised after the rest."""
    lines = _drive(spark, "copy", client, dict(source=source, dest=dest, **options))
    for line in lines:
        line["modified"] = line["modified"] and datetime.fromisoformat(line["modified"])
        if "error" in line:
            line["error"] = _error(line["error"])
    if first := next((line["error"] for line in lines if "error" in line), None):
        first.results = lines
        raise first
    return lines


def _committed(lines: list[Any]) -> results.LoadResult:
    result: results.LoadResult = lines[0]
    result["warning"] = lines[0]["warning"] and _error(lines[0]["warning"])
    return result


def _error(error: Mapping[str, Any]) -> errors.Error:
    return errors.from_code(*(error[k] for k in ("code", "category", "message", "type", "trace")))


class _Command:
    """A run of `howdah spread`. Tokens reach it on a pipe, where no other process sees them."""

    def __init__(self, role: str, environment: Mapping[str, str] | None = None) -> None:
        self._process = subprocess.Popen(
            [Path(__file__).parent / "bin" / "howdah", "spread", role],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            encoding="utf-8",
            # Ctrl-C must reach it once, from `close`: a second signal would cut its tidying short.
            start_new_session=True,
        )

    def send(self, *sheets: str) -> None:
        assert self._process.stdin
        # If it has ended, its output says why.
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.writelines(sheet + "\n" for sheet in sheets)
            self._process.stdin.flush()

    def receive(self) -> str:
        assert self._process.stdout
        lines: list[str] = []
        for line in self._process.stdout:
            if line.startswith('{"is":"error"'):
                raise _error(json.loads(line)["error"])
            if line == "\n":
                return "".join(lines)
            lines.append(line)
        raise ChildProcessError(f"howdah ended with status {self._process.wait()}")

    def close(self) -> None:
        """Waits while it removes its files and cancels its tokens."""
        self._process.terminate()
        with contextlib.suppress(BrokenPipeError), self._process:
            self._process.wait()


def _request(operation: str, cores: int, options: Mapping[str, Any]) -> str:
    lines: list[dict[str, Any]] = [{"is": "request", "operation": operation, "cores": cores}]
    for name, texts in _native.spread_options(operation, options).items():
        lines += ({"is": "option", "name": name, "value": text} for text in texts)
    return "".join(json.dumps(line) + "\n" for line in lines)


def _parse(sheet: str) -> list[Any]:
    return [json.loads(line) for line in sheet.split("\n") if line]


def _drive(spark: Any, operation: str, client: Client | None, given: dict[str, Any]) -> list[Any]:
    context = getattr(spark, "sparkContext", spark)
    cores = int(context.getConf().get("spark.task.cpus", "1"))
    request = _request(operation, cores, {**(client.options if client else {}), **given})
    with contextlib.closing(_Command("driver")) as driver:
        driver.send(request)
        while (lines := _parse(driver.receive())) and lines[0]["is"] == "round":
            job = driver.receive()
            tasks = _with_locations(context, [driver.receive() for _ in range(lines[0]["tasks"])])
            driver.send(*tasks.mapPartitions(partial(_attempt, job)).collect())
    for line in lines:
        del line["is"]
    return lines


def _with_locations(context: Any, tasks: list[str]) -> Any:
    """An RDD with a partition for each task. PySpark's own calls cannot say where one runs best."""
    from pyspark import RDD
    from pyspark.serializers import UTF8Deserializer

    jvm = context._jvm
    to_seq = jvm.PythonUtils.toSeq
    placed = [
        jvm.scala.Tuple2(task, to_seq(json.loads(task.partition("\n")[0])["hosts"]))
        for task in tasks
    ]
    rdd = context._jsc.sc().makeRDD(to_seq(placed), jvm.scala.reflect.ClassTag.AnyRef())
    return RDD(rdd.toJavaRDD(), context, UTF8Deserializer())


def _attempt(job: str, tasks: Iterator[str]) -> Iterator[str]:
    environment = {name: value for name, value in os.environ.items() if name not in _IDENTITY}
    for task in tasks:
        with contextlib.closing(_Command("task", environment)) as command:
            command.send(job, task)
            report = command.receive()
        yield report
