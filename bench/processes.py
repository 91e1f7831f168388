"""What Linux knows about a running process."""

import ctypes
import os
import re
import time
from pathlib import Path

_LIBC = ctypes.CDLL(None)


def cpu_seconds(pid: int) -> float:
    """The CPU time of all its threads. /proc would give it only to the nearest 10 ms."""
    clock = ctypes.c_int()
    if error := _LIBC.clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def _figure(pid: int, file: str, key: str) -> int:
    text = Path(f"/proc/{pid}/{file}").read_text()
    return int(re.findall(rf"^{key}:\s*(\d+)", text, re.MULTILINE)[0])


def peak_memory(pid: int) -> int:
    """The most bytes it has had resident since `forget_peak_memory`."""
    return _figure(pid, "status", "VmHWM") * 1024


def forget_peak_memory(pid: int) -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def bytes_written(pid: int) -> int:
    """To files and sockets alike."""
    return _figure(pid, "io", "wchar")
