"""Row 14's jobs in a warm process, through the fsspec file system that its argument names."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import pyarrow.compute  # type: ignore[import-not-found]
import pyarrow.dataset  # type: ignore[import-not-found]

from bench.drivers.serving import serve
from bench.terms import RANDOM_READ_SIZE, THREADS

_IS_HOWDAH = sys.argv[1:] == ["howdah"]


@cache
def _file_system(url: str) -> Any:
    if sys.argv[1:] == ["local"]:
        return None  # pyarrow's own.
    host, port = url.removeprefix("hdfs://").split(":")
    if _IS_HOWDAH:
        from howdah.fs import HowdahFileSystem

        return HowdahFileSystem(host, int(port))
    from hdfs_native.fsspec import HdfsFileSystem  # type: ignore[import-not-found]

    return HdfsFileSystem(host, int(port))


def _find(fs: Any, path: str) -> list[str]:
    if _IS_HOWDAH:
        return list(fs.find(path))
    # Its own recursive listing is quicker than the `find` that it inherits.
    return [each.path for each in fs.client.list_status(path, True) if not each.isdir]


def _cat(fs: Any, paths: list[str]) -> list[bytes]:
    if _IS_HOWDAH:
        return list(fs.cat(paths).values())
    with ThreadPoolExecutor(THREADS) as pool:  # The `cat` that it inherits reads one at a time.
        return list(pool.map(fs.cat_file, paths))


def _read(fs: Any, path: str) -> bytes:
    with fs.open(path) as file:
        return bytes(file.read())


def _read_ranges(fs: Any, path: str, offsets: list[int]) -> list[bytes]:
    if not _IS_HOWDAH:
        with fs.client.read(path) as reader:
            return [reader.read_range(offset, RANDOM_READ_SIZE) for offset in offsets]
    ranges = []
    with fs.open(path) as file:
        for offset in offsets:
            file.seek(offset)
            ranges.append(file.read(RANDOM_READ_SIZE))
    return ranges


def _sum_of_heads(contents: list[bytes]) -> int:
    return sum(len(content) + content[0] for content in contents)


def perform(kind: str, url: str, source: str, target: str) -> int:
    fs = _file_system(url)
    match kind:
        case "find":
            return len(_find(fs, source))
        case "cat":
            return _sum_of_heads(_cat(fs, _find(fs, source)))
        case "read_each":
            return _sum_of_heads([_read(fs, path) for path in _find(fs, source)])
        case "random_reads":
            return _sum_of_heads(_read_ranges(fs, source, [*map(int, target.split(","))]))
        case "dataset":
            table = pyarrow.dataset.dataset(source, filesystem=fs, partitioning="hive").to_table()
            return int(pyarrow.compute.sum(table["id"]).as_py())
    raise ValueError(f"unknown job {kind}")


if __name__ == "__main__":
    serve(perform)
