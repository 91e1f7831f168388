"""Python's file interfaces over the extension's open files."""

import io
import os
import sys
import threading
import warnings
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any

from howdah import _native

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from howdah.fs import HowdahFileSystem

_PEEK_SIZE = 512


class InputFile(io.BufferedIOBase):
    """One version of a file, as long as it was when it was opened."""

    mode = "rb"

    def __init__(self, fs: "HowdahFileSystem", path: str, file: _native.InputFile) -> None:
        self.fs = fs
        self.path = path
        self.size = file.size
        self._file: _native.InputFile | None = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self.size}
        if whence not in origins or origins[whence] + offset < 0:
            raise ValueError(f"{self.path}: cannot seek to {offset} with whence={whence}")
        self._position = int(origins[whence] + offset)
        return self._position

    def read(self, size: int | None = -1, /) -> bytes:
        data = self._open().read(self._position, self.size if size is None or size < 0 else size)
        self._position += len(data)
        return data

    def read_buffer(self, size: int = -1, /) -> bytes | memoryview:
        """`read`, but a small file's bytes are not copied. pyarrow looks for this method."""
        file = self._open()
        if not file.load_if_small():
            return self.read(size)
        view = memoryview(file)[self._position : None if size < 0 else self._position + size]
        self._position += len(view)
        return view

    def read1(self, size: int = -1, /) -> bytes:
        return self.read(io.DEFAULT_BUFFER_SIZE if size < 0 else size)

    def readinto(self, buffer: "Buffer", /) -> int:
        count = self._open().read_into(self._position, buffer)
        self._position += count
        return count

    def peek(self, size: int = 0, /) -> bytes:
        """`readline` goes byte by byte without this."""
        return self._open().read(self._position, max(size, _PEEK_SIZE))

    def close(self) -> None:
        self._file = None
        super().close()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.fs.open, (self.path,), {"_position": self._position}

    def _open(self) -> _native.InputFile:
        if self._file is None:
            raise ValueError(f"{self.path}: the file is closed")
        return self._file


class _Discardable:
    """Only `close` commits. Leaving `with` by an exception discards, and so does being dropped."""

    closed: Any

    def __init__(self, path: str) -> None:
        self.path = path
        self.process = os.getpid()

    def close(self) -> None:
        super().close()  # type: ignore[misc]

    def discard(self) -> None:
        raise NotImplementedError

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            self.discard()

    def __del__(self) -> None:
        if not self.closed and self.process == os.getpid():
            self.discard()
            warnings.warn(f"{self.path} was not closed, so it was not written", stacklevel=2)


class OutputFile(_Discardable, io.BufferedIOBase):
    """A file being written. Without `autocommit`, it waits after `close` for `commit`."""

    def __init__(self, path: str, mode: str, file: _native.OutputFile, autocommit: bool) -> None:
        super().__init__(path)
        self.mode = mode
        self._file = file
        self._autocommit = autocommit
        self._position = 0
        self._lock = threading.Lock()
        self._closed = False
        self._error_at_open = sys.exception()
        #: What writes to this file, and may hold bytes back until it is closed.
        self.outer_layer: IO[Any] | None = None

    @property
    def closed(self) -> bool:
        return self._closed

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        """The bytes written since it was opened."""
        return self._position

    def write(self, data: "Buffer", /) -> int:
        with self._lock:
            if self._closed:
                raise ValueError(f"{self.path}: the file is closed")
            count = self._file.write(data)
            self._position += count
            return count

    def flush(self) -> None:
        """Shows what was appended to new readers. Any other file shows only once it is whole."""
        with self._lock:
            if "a" in self.mode and not self._closed:
                self._file.flush()

    def close(self) -> None:
        if self._closed:
            return
        # pandas, pyarrow and fsspec.open also close a file that they have failed to finish.
        error = sys.exception()
        if error is not None and error is not self._error_at_open and "a" not in self.mode:
            self.discard()
            error.add_note(f"{self.path} was closed during this exception, so it was not written")
            raise error
        self._closed = True
        if self._autocommit:
            self.commit()

    def commit(self) -> None:
        if self.outer_layer is not None and not self._closed:
            self.outer_layer.close()
        with self._lock:
            self._closed = True
            self._file.commit()

    def discard(self) -> None:
        with self._lock:
            self._closed = True
            self._file.abort()


class CompressedFile(_Discardable, io.BufferedIOBase):
    """Writes to `file` through `compressor`, which would not close it."""

    def __init__(self, file: OutputFile, compressor: IO[bytes]) -> None:
        super().__init__(file.path)
        self._file = file
        self._compressor = compressor

    @property
    def closed(self) -> bool:
        return self._file.closed

    def writable(self) -> bool:
        return True

    def write(self, data: "Buffer", /) -> int:
        return self._compressor.write(data)

    def close(self) -> None:
        if not self.closed:
            with self._file:
                self._compressor.close()

    def discard(self) -> None:
        self._file.discard()
        with suppress(ValueError):  # It has nowhere to write its last bytes.
            self._compressor.close()


class TextFile(_Discardable, io.TextIOWrapper):
    def __init__(self, file: OutputFile | CompressedFile, **options: Any) -> None:
        super().__init__(file.path)
        self._file = file
        io.TextIOWrapper.__init__(self, file, **options)  # type: ignore[type-var]

    def discard(self) -> None:
        self._file.discard()
