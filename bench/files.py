"""Comparing large contents without holding them."""

import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from bench.workload import expect


def chunks(*files: Path) -> Iterator[bytes]:
    for file in files:
        expect(f"whether {file} is a file", file.is_file(), True)
        with file.open("rb") as content:
            while chunk := content.read(1 << 20):
                yield chunk


def _size_and_crc(content: Iterable[bytes]) -> tuple[int, int]:
    size = crc = 0
    for chunk in content:
        size, crc = size + len(chunk), zlib.crc32(chunk, crc)
    return size, crc


@cache
def _size_and_crc_of(files: tuple[Path, ...]) -> tuple[int, int]:
    return _size_and_crc(chunks(*files))


def expect_same_content(actual: Iterable[bytes], *expected: Path) -> None:
    """The `expected` files are read only the first time, so they must not change."""
    expect("the size and CRC", _size_and_crc(actual), _size_and_crc_of(expected))
