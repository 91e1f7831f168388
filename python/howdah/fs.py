"""The fsspec file system."""

import atexit
import os
import posixpath
import sys
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from glob import has_magic
from typing import Any, Literal, Unpack

from fsspec import AbstractFileSystem
from fsspec.callbacks import DEFAULT_CALLBACK
from fsspec.compression import compr
from fsspec.core import get_compression
from fsspec.utils import isfilelike, stringify_path

from howdah import _native
from howdah.client import Client
from howdah.errors import Error
from howdah.files import CompressedFile, InputFile, OutputFile, TextFile
from howdah.options import ClientOptions

_WRITE_MODES: dict[str, Literal["w", "x", "a"]] = {"wb": "w", "xb": "x", "ab": "a"}
Bound = int | None


@atexit.register
def _let_arrow_settle() -> None:
    """Arrow's threads let go of a Python file a moment after reading it. If Python is ending by
    then, the process aborts, and a job that succeeded has the exit status of one that failed."""
    if "pyarrow" in sys.modules:
        time.sleep(0.05)


def _split(url: Any) -> tuple[str, str]:
    """The authority and the path. Nothing is percent-decoded, and ? and # are ordinary."""
    text: str = stringify_path(url)
    scheme, separator, rest = text.partition("://")
    if not separator or scheme not in ("howdah", "hdfs"):
        return "", text.rstrip("/") or text[:1]
    authority, _, path = rest.partition("/")
    return authority, "/" + path.strip("/")


def _local(path: Any) -> str:
    return f"file://{os.path.abspath(path)}"


class HowdahFileSystem(AbstractFileSystem):  # type: ignore[misc]
    """A NameNode or nameservice `host`, a saved `connection`, or else the default file system.

    `options` are those of `Client`, and `fs` among them names a store of any kind.
    """

    protocol = "howdah"
    root_marker = "/"

    def __init__(
        self,
        host: str | None = None,
        port: int | None = None,
        *,
        connection: str | None = None,
        **options: Unpack[ClientOptions],
    ) -> None:
        super().__init__()
        if (host and connection) or (port and not host):
            raise ValueError("give a host with or without a port, or a connection, or neither")
        self._authority = f"{host}:{port}" if port else host or ""
        root = f"{connection}:" if connection else f"hdfs://{self._authority}" if host else ""
        self.client = Client(**options)
        self._store = _native.FileSystem(self.client, root)
        self._strip_protocol = self._own_path  # type: ignore[method-assign,assignment]

    @classmethod
    def _strip_protocol(cls, path: Any) -> Any:
        return [_split(each)[1] for each in path] if isinstance(path, list) else _split(path)[1]

    @staticmethod
    def _get_kwargs_from_urls(path: str) -> dict[str, str]:
        user, _, host = _split(path)[0].rpartition("@")
        given = {"host": host, "user": user.partition(":")[0]}
        return {key: value for key, value in given.items() if value}

    def _own_path(self, url: Any) -> Any:
        """An instance's `_strip_protocol`, which never takes another cluster's path for its own."""
        if isinstance(url, list):
            return [self._own_path(each) for each in url]
        authority, path = _split(url)
        host = authority.rpartition("@")[2]
        if host and host != self._authority:
            own = self._store.url()
            if _native.FileSystem(self.client, f"hdfs://{host}").url() != own:
                raise ValueError(f"{path} is on {host}, and this file system is {own}")
        return path

    def unstrip_protocol(self, name: str) -> str:
        return f"{self.protocol}://{self._authority}{self._own_path(name)}"

    # Looking.

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        return self._store.info(self._own_path(path))

    def _type(self, path: str) -> str | None:
        """Unlike fsspec's own tests, this takes no other failure for a missing path."""
        try:
            return str(self.info(path)["type"])
        except FileNotFoundError:
            return None

    def exists(self, path: str, **_: Any) -> bool:
        return self._type(path) is not None

    def isdir(self, path: str) -> bool:
        return self._type(path) == "directory"

    def isfile(self, path: str) -> bool:
        return self._type(path) == "file"

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(self.info(path)["mtime"], UTC)

    def ls(self, path: str, detail: bool = True, **_: Any) -> list[Any]:
        own = self._own_path(path)
        return self._store.find(own, 1, directories=True, with_root=False, details=bool(detail))

    def find(
        self,
        path: str,
        maxdepth: int | None = None,
        withdirs: bool = False,
        detail: bool = False,
        **_: Any,
    ) -> list[str] | dict[str, dict[str, Any]]:
        if maxdepth is not None and maxdepth < 1:
            raise ValueError("maxdepth must be at least 1")
        own, directories = self._own_path(path), bool(withdirs)
        try:
            found = self._store.find(own, maxdepth, directories, directories, bool(detail))
        except FileNotFoundError:
            found = []
        return {each["name"]: each for each in found} if detail else found

    def du(
        self, path: str, total: bool = True, maxdepth: int | None = None, **options: Any
    ) -> int | dict[str, int]:
        found: Any = self.find(path, maxdepth, detail=True, **options)
        sizes = {name: details["size"] for name, details in found.items()}
        return sum(sizes.values()) if total else sizes

    # Reading.

    def cat_file(self, path: str, start: Bound = None, end: Bound = None, **_: Any) -> bytes:
        file = self._store.open(self._own_path(path))
        span = range(file.size)[start:end]
        return file.read(span.start, len(span))

    def cat_ranges(
        self,
        paths: Sequence[str],
        starts: Sequence[Bound] | Bound,
        ends: Sequence[Bound] | Bound,
        max_gap: int | None = None,
        on_error: str = "return",
        **_: Any,
    ) -> list[bytes | Error]:
        bounds = (b if isinstance(b, Sequence) else [b] * len(paths) for b in (starts, ends))
        slices: Any = zip(map(self._own_path, paths), *bounds, strict=True)
        read = self._store.read(slices)
        if on_error != "return" and (failed := [e for e in read if isinstance(e, Error)]):
            raise failed[0]
        return read

    def cat(
        self,
        path: str | list[str],
        recursive: bool = False,
        on_error: str = "raise",
        start: Bound = None,
        end: Bound = None,
        **options: Any,
    ) -> bytes | dict[str, bytes | Error]:
        paths = self.expand_path(path, recursive=recursive, **options)
        if not isinstance(path, list) and paths == [self._own_path(path)]:
            return self.cat_file(paths[0], start, end)
        read = self.cat_ranges(paths, start, end, on_error=on_error.replace("omit", "return"))
        pairs = zip(paths, read, strict=True)
        return {name: got for name, got in pairs if on_error != "omit" or isinstance(got, bytes)}

    def get_file(
        self, rpath: str, lpath: Any = None, callback: Any = DEFAULT_CALLBACK, **options: Any
    ) -> None:
        if lpath is None or isfilelike(lpath) or options.get("outfile"):
            super().get_file(rpath, lpath, callback, **options)
        elif (details := self.info(rpath))["type"] == "directory":
            os.makedirs(lpath, exist_ok=True)
        else:
            callback.set_size(details["size"])
            self._store.copy_file(self._own_path(rpath), _local(lpath), True)
            callback.absolute_update(details["size"])

    # Writing.

    def open(
        self,
        path: str,
        mode: str = "rb",
        block_size: int | None = None,
        cache_options: Any = None,
        compression: str | None = None,
        **options: Any,
    ) -> Any:
        """As fsspec's, but with layers that commit or abort together with their file."""
        if "r" in mode:
            return super().open(path, mode, compression=compression, **options)
        text = {
            key: options.pop(key) for key in ("encoding", "errors", "newline") if key in options
        }
        codec = get_compression(path, compression)
        file = inner = super().open(path, mode.replace("t", "").replace("b", "") + "b", **options)
        if codec:
            file = CompressedFile(file, compr[codec](file, mode=mode[0]))
        if "b" not in mode:
            file = TextFile(file, **text)
        if self._intrans and file is not inner:
            inner.outer_layer = file
        return file

    def _open(
        self, path: str, mode: str = "rb", autocommit: bool = True, **_: Any
    ) -> InputFile | OutputFile:
        if mode == "rb":
            return InputFile(self, path, self._store.open(path))
        if mode not in _WRITE_MODES:
            raise ValueError(f"the mode must be r, w, x or a, not {mode}")
        if mode == "ab" and not autocommit:
            raise ValueError("an append cannot be undone, so it cannot be part of a transaction")
        return OutputFile(path, mode, self._store.create(path, _WRITE_MODES[mode]), autocommit)

    def pipe_file(self, path: str, value: bytes, mode: str = "overwrite", **_: Any) -> None:
        with self.open(path, {"overwrite": "wb", "create": "xb"}[mode]) as file:
            file.write(value)

    def put_file(
        self,
        lpath: str,
        rpath: str,
        callback: Any = DEFAULT_CALLBACK,
        mode: str = "overwrite",
        **options: Any,
    ) -> None:
        if self._intrans or os.path.isdir(lpath):
            super().put_file(lpath, rpath, callback, mode, **options)
        else:
            callback.set_size(size := os.path.getsize(lpath))
            self._store.copy_file(_local(lpath), self._own_path(rpath), mode == "overwrite")
            callback.absolute_update(size)

    def cp_file(self, path1: str, path2: str, **_: Any) -> None:
        if self.isdir(path1):
            self.makedirs(path2, exist_ok=True)
        else:
            self._store.copy_file(self._own_path(path1), self._own_path(path2), True)

    # Changing the tree.

    def _named(self, path: str | list[str]) -> list[str]:
        """A name that exists is no pattern: pyarrow, for one, gives `rm` what it has listed."""
        found: list[str] = []
        for each in self._own_path(path if isinstance(path, list) else [path]):
            found += self.glob(each) if has_magic(each) and not self.exists(each) else [each]
        if path and not found:
            raise FileNotFoundError(path)
        return found

    def makedirs(self, path: str, exist_ok: bool = False) -> None:
        if not exist_ok and self.exists(path):
            raise FileExistsError(self._own_path(path))
        self._store.make_directories(self._own_path(path))

    def mkdir(self, path: str, create_parents: bool = True, **_: Any) -> None:
        if not create_parents:
            self.info(self._parent(path))
        self.makedirs(path)

    def rmdir(self, path: str) -> None:
        self._store.remove_empty_directory(self._own_path(path))

    def rm_file(self, path: str) -> None:
        self._store.remove([self._own_path(path)], False, False)

    def rm(
        self,
        path: str | list[str],
        recursive: bool = False,
        maxdepth: int | None = None,
        permanent: bool = False,
    ) -> None:
        """Into the trash where there is one, unless `permanent`. With `maxdepth`, only files."""
        paths = self._named(path)
        if recursive and maxdepth is not None:
            paths, recursive = [file for each in paths for file in self.find(each, maxdepth)], False
        self._store.remove(paths, bool(recursive), bool(permanent))

    def mv(
        self,
        path1: str | list[str],
        path2: str | list[str],
        recursive: bool = False,
        maxdepth: int | None = None,
        **_: Any,
    ) -> None:
        """Renames. Several paths, or one that is moved to a directory, go into it."""
        if maxdepth is not None:
            raise ValueError("a directory is moved whole, so mv takes no maxdepth")
        if isinstance(path2, list):
            sources, targets = self._own_path(path1), self._own_path(path2)
        else:
            sources, target = self._named(path1), self._own_path(path2)
            several = sources != [self._own_path(path1)]
            if several or str(path2).endswith("/") or (sources != [target] and self.isdir(target)):
                targets = [posixpath.join(target, posixpath.basename(each)) for each in sources]
            else:
                targets = [target]
        if len(set(targets)) != len(sources):
            raise ValueError("each path that is moved needs a target of its own")
        moves = list(zip(sources, targets, strict=True))
        waiting = set(sources)
        for source, target in moves:
            waiting.discard(source)
            if target in waiting:
                raise ValueError(f"{target} would be replaced before it is moved")
        for source, target in moves:
            self._store.rename(source, target)


class HdfsFileSystem(HowdahFileSystem):
    """The same under the name `hdfs`, which DuckDB goes by."""

    protocol = "hdfs"
