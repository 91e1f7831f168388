"""A Spark application that makes the calls in its argument, and prints their results as JSON.

In a call marked `kill`, the second task's executor dies when its attempt is done but not reported.
"""

import json
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pyspark import SparkContext, TaskContext

import howdah
import howdah.spark


def own_executor() -> int:
    process = os.getpid()
    while b"CoarseGrainedExecutorBackend" not in Path(f"/proc/{process}/cmdline").read_bytes():
        process = int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])
    return process


def fatal_attempt(job: str, tasks: Iterator[str]) -> Iterator[str]:
    reports = list(howdah.spark._attempt(job, tasks))
    if (TaskContext.get().partitionId(), TaskContext.get().attemptNumber()) == (1, 0):
        os.kill(own_executor(), signal.SIGKILL)
    return iter(reports)


def call(context: Any, operation: str, paths: list[str], options: dict[str, Any]) -> Any:
    usual = howdah.spark._attempt
    if options.pop("kill", False):
        howdah.spark._attempt = fatal_attempt
    try:
        client = howdah.Client(**options.pop("client"))
        return getattr(howdah.spark, operation)(context, *paths, client=client, **options)
    except howdah.Error as error:
        return {"raised": type(error).__name__, "code": error.code}
    finally:
        howdah.spark._attempt = usual


if __name__ == "__main__":
    with SparkContext() as spark:
        print(json.dumps([call(spark, *each) for each in json.loads(sys.argv[1])], default=str))
