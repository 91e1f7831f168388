"""A test's own directory on some store, made and inspected without howdah."""

import os
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path

from harness.cluster import Cluster
from harness.profiles import USER


class Place(ABC):
    """Every `name` is relative to the directory, and the empty one is the directory itself."""

    kind: str
    #: For the C++ contract suite: the members of StoreTraits that are true, and the page size.
    traits: tuple[str, ...] = ()
    page_size = 0
    #: A regular expression for the whole of each name that the store refuses and others hold.
    refused_names = ""
    #: If not, an entry may stray for a moment into a directory that has just taken its new name.
    renames_exactly = True

    def __init__(self, origin: str, root: str) -> None:
        self._origin = origin
        self._root = root

    def path(self, name: str = "") -> str:
        """The absolute path, with no scheme."""
        return f"{self._root}/{name}" if name else self._root

    def url(self, name: str = "") -> str:
        """The path as howdah takes it. Nothing is percent-encoded."""
        return self._origin + self.path(name)

    def environment(self) -> dict[str, str]:
        """The variables with which howdah reaches this place."""
        return {}

    def write(self, name: str, data: bytes | str = b"") -> str:
        """Creates or replaces a file, with its parents. Returns its URL."""
        self.touch([name], data.encode() if isinstance(data, str) else data)
        return self.url(name)

    def populate(self, files: Mapping[str, bytes | str]) -> None:
        """Writes each file. A name that ends in `/` makes a directory."""
        for name, data in files.items():
            if name.endswith("/"):
                self.mkdir(name.rstrip("/"))
            else:
                self.write(name, data)

    def tree(self, name: str = "") -> list[str]:
        """Everything below a directory, relative to it and sorted. Directories end in `/`."""
        return sorted(path.removeprefix(self.path(name) + "/") for path in self._walk(name))

    def files(self, name: str = "") -> dict[str, bytes]:
        """The content of every file below a directory, by its path relative to that."""
        below = (each for each in self.tree(name) if not each.endswith("/"))
        return {each: self.read(os.path.join(name, each)) for each in below}

    @abstractmethod
    def touch(self, names: Iterable[str], data: bytes = b"") -> None:
        """Creates many files with the same content, quickly."""

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    @abstractmethod
    def mkdir(self, name: str) -> str:
        """Makes a directory, with its parents. Returns its URL."""

    @abstractmethod
    def exists(self, name: str) -> bool: ...

    @abstractmethod
    def remove(self, name: str) -> None:
        """Removes a file or a tree."""

    @abstractmethod
    def symlink(self, name: str, target: str) -> None:
        """Makes a link to another name in this place."""

    @abstractmethod
    def chmod(self, name: str, mode: int) -> None: ...

    @abstractmethod
    def set_mtime(self, name: str, seconds: float) -> None:
        """In seconds since the epoch, kept to the millisecond."""

    @abstractmethod
    def _walk(self, name: str) -> Iterable[str]:
        """The absolute paths below a directory, with `/` after each directory's."""


class LocalPlace(Place):
    kind = "local"

    def __init__(self, root: Path) -> None:
        super().__init__("file://", str(root))
        self.root = root

    def touch(self, names: Iterable[str], data: bytes = b"") -> None:
        for name in names:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(data)

    def read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()

    def mkdir(self, name: str) -> str:
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.url(name)

    def exists(self, name: str) -> bool:
        return os.path.lexists(self.root / name)

    def remove(self, name: str) -> None:
        path = self.root / name
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()

    def symlink(self, name: str, target: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).symlink_to(self.root / target)

    def chmod(self, name: str, mode: int) -> None:
        (self.root / name).chmod(mode)

    def set_mtime(self, name: str, seconds: float) -> None:
        nanoseconds = round(seconds * 1000) * 1_000_000
        os.utime(self.root / name, ns=(nanoseconds, nanoseconds))

    def _walk(self, name: str) -> Iterable[str]:
        if not (self.root / name).is_dir():
            raise NotADirectoryError(self.path(name))
        for parent, directories, others in (self.root / name).walk():
            yield from (f"{parent / each}/" for each in directories)
            yield from (f"{parent / each}" for each in others)


class HdfsPlace(Place):
    kind = "hdfs"

    def __init__(self, cluster: Cluster, root: str = "") -> None:
        super().__init__(cluster.url, root or f"/user/{USER}/test-{uuid.uuid4().hex[:12]}")
        self.cluster = cluster
        self.oracle = cluster.oracle
        self.mkdir("")

    def trash(self, name: str = "") -> str:
        """The absolute path at which the trash would keep `name`."""
        return f"/user/{USER}/.Trash/Current{self.path(name)}"

    def touch(self, names: Iterable[str], data: bytes = b"") -> None:
        self.oracle.create_files(map(self.path, names), data)

    def read(self, name: str) -> bytes:
        return self.oracle.read(self.path(name))

    def mkdir(self, name: str) -> str:
        self.oracle.mkdirs(self.path(name))
        return self.url(name)

    def exists(self, name: str) -> bool:
        return self.oracle.stat(self.path(name)) is not None

    def remove(self, name: str) -> None:
        self.oracle.superuser.delete(self.path(name))

    def symlink(self, name: str, target: str) -> None:
        self.oracle.symlink(self.path(name), self.path(target))

    def chmod(self, name: str, mode: int) -> None:
        self.oracle.set_permission(self.path(name), mode)

    def set_mtime(self, name: str, seconds: float) -> None:
        self.oracle.set_times(self.path(name), modified=round(seconds * 1000))

    def _walk(self, name: str) -> Iterable[str]:
        for entry in self.oracle.superuser.list(self.path(name), recursive=True):
            yield entry.path + ("/" if entry.type == "directory" else "")
