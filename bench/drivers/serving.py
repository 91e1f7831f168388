"""The request loop of the Python drivers."""

import sys
import time
from collections.abc import Callable


def serve(perform: Callable[..., int]) -> None:
    """`perform` takes the fields of a request, and gives the job's count."""
    for line in sys.stdin:
        start = time.perf_counter()
        count = perform(*line.rstrip("\n").split("\t"))
        print(time.perf_counter() - start, count, flush=True)
