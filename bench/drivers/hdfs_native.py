"""Jobs through hdfs-native. With a job as its arguments it does that one; else it stays warm.

Start-up is on the clock, so this imports little.
"""

import os
import sys
from collections.abc import Callable, Sequence
from functools import cache

from hdfs_native import Client  # type: ignore[import-not-found]

from bench.drivers.serving import serve
from bench.terms import DELETE_GLOB, THREADS

_client = cache(Client)


def _read(client: Client, source: str, take: Callable[[bytes], int]) -> int:
    with client.read(source) as file:
        # "The most efficient way to iteratively read a file", by its documentation.
        return sum(map(take, file.read_range_stream(0, len(file))))


def _get(client: Client, source: str, target: str) -> int:
    with open(target, "wb") as file:
        return _read(client, source, file.write)


def _put(client: Client, source: str, target: str) -> int:
    with open(source, "rb") as local, client.create(target) as remote:
        while chunk := local.read(1 << 20):
            remote.write(chunk)
    return 0


def _in_parallel(copy: Callable[[str], int], names: Sequence[str]) -> int:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(THREADS) as pool:
        return sum(pool.map(copy, names))


def perform(kind: str, url: str, source: str, target: str) -> int:
    client = _client(url)
    match kind:
        case "list" | "walk":
            return sum(not each.isdir for each in client.list_status(source, kind == "walk"))
        case "delete":
            matches = client.glob_status(f"{source}/{DELETE_GLOB}")
            return sum(client.delete(each.path) for each in matches)
        case "read":
            return _read(client, source, len)
        case "get":
            return _get(client, source, target)
        case "put":
            return _put(client, source, target)
        case "get_files":
            os.mkdir(target)
            names = [os.path.basename(each.path) for each in client.list_status(source)]
            return _in_parallel(lambda n: _get(client, f"{source}/{n}", f"{target}/{n}"), names)
        case "put_files":
            client.mkdirs(target)
            names = os.listdir(source)
            return _in_parallel(lambda n: _put(client, f"{source}/{n}", f"{target}/{n}"), names)
    raise ValueError(f"unknown job {kind}")


def perform_as_command(kind: str, url: str, source: str, target: str) -> None:
    if kind in ("list", "walk"):
        entries = _client(url).list_status(source, kind == "walk")
        sys.stdout.writelines(f"{each.path}\n" for each in entries)
    elif kind == "filter":
        import re

        matches = re.compile(target).fullmatch
        paths = (each.path for each in _client(url).list_status(source, True))
        sys.stdout.writelines(f"{path}\n" for path in paths if matches(path.rpartition("/")[2]))
    else:
        perform(kind, url, source, target)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        perform_as_command(*sys.argv[1:])
    else:
        serve(perform)
