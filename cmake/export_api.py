"""export_api.py LAYER.a COPY.a HEADER...

Copies a layer's archive, and makes visible the functions that the public headers declare. The
layers are compiled with every symbol hidden, which the command and the modules rely on, and
neither the linker nor GNU objcopy can undo that.
"""

import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

_MEMBER_HEADER = 60
_SYMBOL_TABLE = 2
_SYMBOL_SIZE = 24
#: st_info of a function that is not inline, and of a reference to one.
_GLOBAL_FUNCTION = (0x12, 0x10)
_IN_HOWDAH = re.compile(rb"_ZNK?6howdah(\d+)")


def public_names(headers: list[str]) -> set[bytes]:
    """The classes and functions in the headers."""
    code = re.sub(rb"//.*", b"", b"".join(Path(header).read_bytes() for header in headers))
    return {*re.findall(rb"\b(?:class|struct) (\w+)", code), *re.findall(rb"(\w+)\(", code)}


def objects_in(archive: bytearray) -> Iterator[int]:
    start = len(b"!<arch>\n")
    while start < len(archive):
        size = int(archive[start + 48 : start + 58])
        start += _MEMBER_HEADER
        if archive.startswith(b"\x7fELF", start):
            yield start
        start += size + size % 2


def functions_in(archive: bytearray, start: int) -> Iterator[tuple[bytes, int]]:
    """The name of each in the object at `start`, and the place of its visibility."""
    (table,) = struct.unpack_from("<Q", archive, start + 40)
    (count,) = struct.unpack_from("<H", archive, start + 60)

    def section(index: int) -> tuple[int, ...]:
        """Its type, offset, size and linked section."""
        return struct.unpack_from("<4xI16xQQI", archive, start + table + 64 * index)

    for kind, offset, size, link in map(section, range(count or section(0)[2])):
        if kind != _SYMBOL_TABLE:
            continue
        names = start + section(link)[1]
        for symbol in range(start + offset, start + offset + size, _SYMBOL_SIZE):
            name, info = struct.unpack_from("<IB", archive, symbol)
            if info in _GLOBAL_FUNCTION:
                yield bytes(archive[names + name : archive.index(0, names + name)]), symbol + 5


def main(source: str, copy: str, *headers: str) -> None:
    public = public_names(list(headers))
    archive = bytearray(Path(source).read_bytes())
    for start in objects_in(archive):
        for name, visibility in functions_in(archive, start):
            if (found := _IN_HOWDAH.match(name)) and name[found.end() :][: int(found[1])] in public:
                archive[visibility] = 0
    Path(copy).write_bytes(archive)


if __name__ == "__main__":
    main(*sys.argv[1:])
