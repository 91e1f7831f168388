"""The operations' signatures. The extension does the work, and checks the options."""

import builtins
import io
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import IO, TypeAlias, Unpack

from howdah import _native, results
from howdah.client import Client, default_client
from howdah.options import (
    CopyOptions,
    DeleteOptions,
    ExtractOptions,
    InfoOptions,
    ListOptions,
    LoadOptions,
    SplitsOptions,
    WriteOptions,
)

#: A str is taken as UTF-8.
Data: TypeAlias = str | bytes | bytearray | memoryview


def list(
    path: str, /, *, client: Client | None = None, **options: Unpack[ListOptions]
) -> Iterator[results.Entry]:
    """The entries of a directory, in name order. What is unreadable is raised after the rest."""
    batches = _native.list_batches(client or default_client(), dict(path=path, **options))
    return chain.from_iterable(batches)


def info(
    path: str,
    /,
    *,
    content: bool = True,
    client: Client | None = None,
    **options: Unpack[InfoOptions],
) -> results.Tree:
    """A tree with its totals. Without `content`, only the totals, in little memory."""
    return _native.info(client or default_client(), dict(path=path, **options), content)[0]


def delete(
    path: str | Sequence[str], /, *, client: Client | None = None, **options: Unpack[DeleteOptions]
) -> builtins.list[results.DeleteResult]:
    """Deletes, into the trash where there is one. The first failure is raised after the rest."""
    return _native.delete(client or default_client(), dict(path=path, **options))


def restore(
    deleted: Iterable[results.DeleteResult], /, *, client: Client | None = None
) -> builtins.list[str]:
    """Moves back what `delete` put into the trash, overwriting nothing. Gives the paths."""
    return _native.restore(client or default_client(), deleted)


def write(
    path: str,
    body: Data | None = None,
    /,
    *,
    client: Client | None = None,
    **options: Unpack[WriteOptions],
) -> results.WriteResult:
    """Writes `body`, or the file `body_from`, to the file that the template `path` names."""
    given = None if body is None else _encoded(body)
    return _native.write(client or default_client(), dict(path=path, **options), given)


def copy(
    source: str, dest: str, /, *, client: Client | None = None, **options: Unpack[CopyOptions]
) -> builtins.list[results.CopyResult]:
    """Makes `dest` a verified copy of `source`. The first failure is raised after the rest."""
    return _native.copy(client or default_client(), dict(source=source, dest=dest, **options))


def extract(
    directory: str,
    /,
    *,
    into: IO[bytes] | None = None,
    client: Client | None = None,
    **options: Unpack[ExtractOptions],
) -> results.ExtractResult:
    """Sends a directory's rows `into` a binary file, to the local `output`, or `to` a database."""
    sink = None if into is None else partial(_write_all, into)
    given = dict(dir=directory, **options)
    return _native.extract(client or default_client(), given, sink, _descriptor(into))


def iter_extract(
    directory: str, /, *, client: Client | None = None, **options: Unpack[ExtractOptions]
) -> Iterator[bytes]:
    """The text of a directory's rows, some whole rows at a time."""
    return _native.extract_chunks(client or default_client(), dict(dir=directory, **options))


def load(
    directory: str,
    data: Data | IO[bytes] | IO[str] | Iterable[Data] | None = None,
    /,
    *,
    client: Client | None = None,
    **options: Unpack[LoadOptions],
) -> results.LoadResult:
    """Writes the rows of the text `data`, of the files `input`, or `from_` a database: all or none.

    The items of an iterable are joined as they are, so they must hold their line ends.
    """
    chunks = None if data is None else map(_encoded, _chunks(data))
    return _native.load(client or default_client(), dict(dir=directory, **options), chunks)


def splits(
    directory: str, /, *, client: Client | None = None, **options: Unpack[SplitsOptions]
) -> builtins.list[results.Split]:
    """Divides a directory's files into partitions, by node and rack."""
    return _native.splits(client or default_client(), dict(dir=directory, **options))


def _encoded(data: Data) -> bytes | bytearray | memoryview:
    return data.encode() if isinstance(data, str) else data


def _chunks(data: Data | IO[bytes] | IO[str] | Iterable[Data]) -> Iterator[Data]:
    if isinstance(data, Data):
        yield data
    elif hasattr(data, "read"):
        while len(chunk := data.read(1 << 20)):
            yield chunk
    else:
        yield from data


def _write_all(file: IO[bytes], text: bytes) -> None:
    """Flushes too, so that no state counts rows that are still in a buffer."""
    if isinstance(file, io.RawIOBase):
        while text:
            text = text[file.write(text) or 0 :]
    else:
        file.write(text)
    file.flush()


def _descriptor(file: IO[bytes] | None) -> int:
    try:
        return -1 if file is None else file.fileno()
    except (AttributeError, OSError):
        return -1
