"""The request loop of the Python drivers."""

import sys
import time
from collections.abc import Callable


def serve(perform: Callable[[str, str, str, str], int]) -> None:
    """`perform` takes a job's kind, URL, source and target, and gives its count."""
    for line in sys.stdin:
        start = time.perf_counter()
        count = perform(*line.rstrip("\n").split("\t"))
        print(time.perf_counter() - start, count, flush=True)
