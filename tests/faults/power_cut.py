"""What a local disk must keep if the power fails, worked out from a run's system calls.

The model promises as little as POSIX: bytes are kept once their file is synced, a name once its
directory is, and a sync covers only what had ended before it began.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

_WRITES = ("write", "pwrite64", "writev")
_SYNCS = ("fsync", "fdatasync", "syncfs")
_RENAMES = ("rename", "renameat", "renameat2")
_REMOVALS = ("unlink", "unlinkat", "rmdir")
_CREATIONS = ("openat", "mkdir", "mkdirat")
STRACE_OPTIONS = (
    *("-f", "-qq", "-y", "-s65536", "--seccomp-bpf", "-esignal=none"),
    "-etrace=" + ",".join(_WRITES + _SYNCS + _RENAMES + _REMOVALS + _CREATIONS),
)

_UNFINISHED = " <unfinished ...>"
_DESCRIPTOR = re.compile(r"\w+\((\d+)<(.*?)>")
_TEXT = re.compile(r'"((?:[^"\\]|\\.)*)"')
_PATH = re.compile(r'(?:\w+<([^>]*)>, )?"([^"]*)"')


@dataclass
class _Entry:
    """A file or directory that the run has touched."""

    written: int = 0
    synced: int = 0
    #: How often it has got a name, and how many of those times the disk knows of.
    namings: int = 0
    synced_namings: int = 0


class Disk:
    def __init__(self) -> None:
        self.printed = ""
        self.removed: set[Path] = set()
        self._entries: dict[Path, _Entry] = {}

    def has(self, path: Path) -> bool:
        """Whether the run has made it, so that it might be there."""
        return path in self._entries

    def kept(self, path: Path) -> int | None:
        """How many of the bytes written to it would be there. None if its name might not be."""
        chain = [self._entries.get(each, _Entry()) for each in (path, *path.parents)]
        if not self.has(path) or any(it.synced_namings < it.namings for it in chain):
            return None
        return chain[0].synced

    def torn(self, root: Path) -> list[Path]:
        """The files below `root` that a reader would take for data, and might find cut short."""
        return [
            path
            for path, entry in self._entries.items()
            if entry.synced < entry.written and path.is_relative_to(root)
            if not any(name.startswith(".") for name in path.relative_to(root).parts)
        ]

    def begin(self, call: str) -> Callable[[int], None]:
        """Takes a call as it begins. The result takes its return value, if it succeeds."""
        name = call.partition("(")[0]
        if name in _WRITES + _SYNCS:
            assert (opened := _DESCRIPTOR.match(call)), call
            if name in _SYNCS:
                return self._sync(None if name == "syncfs" else Path(opened[2]))
            if opened[1] == "1":
                self.printed += "".join(_TEXT.findall(call)).encode().decode("unicode_escape")
            return lambda count: self._write(Path(opened[2]), count)
        paths = [Path(directory, path) for directory, path in _PATH.findall(call)]
        if name in _RENAMES:
            return lambda _: self._rename(*paths)
        if name in _REMOVALS:
            self.removed.add(paths[0])
            return lambda _: self._remove(paths[0])
        is_new = name != "openat" or "O_CREAT" in call
        return lambda _: self._name(paths[0]) if is_new else None

    def _write(self, path: Path, count: int) -> None:
        self._entries.setdefault(path, _Entry()).written += count

    def _name(self, path: Path) -> None:
        if path not in self._entries:
            self._entries[path] = _Entry(namings=1)

    def _remove(self, path: Path) -> None:
        self._entries.pop(path, None)

    def _rename(self, old: Path, new: Path) -> None:
        self._entries.setdefault(old, _Entry()).namings += 1
        for path in [path for path in self._entries if path.is_relative_to(old)]:
            self._entries[new / path.relative_to(old)] = self._entries.pop(path)

    def _sync(self, only: Path | None) -> Callable[[int], None]:
        entries = self._entries.items()
        contents = [(it, it.written) for path, it in entries if only in (None, path)]
        names = [(it, it.namings) for path, it in entries if only in (None, path.parent)]

        def end(_: int) -> None:
            for entry, written in contents:
                entry.synced = max(entry.synced, written)
            for entry, namings in names:
                entry.synced_namings = max(entry.synced_namings, namings)

        return end


def moments(trace: str) -> Iterator[Disk]:
    """The disk after each line of a trace that was made with STRACE_OPTIONS."""
    disk = Disk()
    running: dict[str, Callable[[int], None]] = {}
    for line in trace.splitlines():
        thread, call = line.split(maxsplit=1)
        if not call.startswith("<..."):
            running[thread] = disk.begin(call)
        if not call.endswith(_UNFINISHED):
            end = running.pop(thread)
            if result := re.match(r"\d+", call.rpartition("= ")[2]):
                end(int(result[0]))
        yield disk
