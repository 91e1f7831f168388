"""Keeps a virtual machine's handling of free memory out of the times.

Its host takes back pages that have been free for some seconds. Writing a file into such pages is
several times slower than into pages that were just in use, and which a run gets is chance.
"""

import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_MARGIN = 1.25
_WORTH_WHILE = 8 << 20


def _meminfo(key: str) -> int:
    return int(re.findall(rf"^{key}:\s*(\d+)", Path("/proc/meminfo").read_text(), re.M)[0]) << 10


def _touch(size: int) -> None:
    with mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS) as memory:
        with suppress(OSError):  # Not every kernel has huge pages, which make this quicker.
            memory.madvise(mmap.MADV_HUGEPAGE)
        memory[:: mmap.PAGESIZE] = bytes(len(range(0, size, mmap.PAGESIZE)))


class PageCache:
    """For one workload. Each of its runs finds as many recently used pages as any has taken."""

    def __init__(self) -> None:
        self.demand = 0

    @contextmanager
    def readied(self) -> Iterator[None]:
        size = int(min(self.demand * _MARGIN, _meminfo("MemFree") * 0.75))
        if size >= _WORTH_WHILE:
            _touch(size)
        before = _meminfo("Cached")
        yield
        self.demand = max(self.demand, _meminfo("Cached") - before)
