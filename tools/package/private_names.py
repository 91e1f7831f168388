"""Gives a tree's libraries names of their own, so that they can live in any Python process.

A process has one library of each name, the first to be loaded. Python may well have the system's
libstdc++ and OpenSSL already, which are too old for ours; and ours, loaded first, would be what its
`ssl` module got. Three things lead the loader from one copy to the other, and each is changed in
place: the libraries' names, the names of their symbol versions, and the "unique" binding, by which
it merges C++'s static objects across the whole process.
"""

import struct
from collections.abc import Iterator, Set
from pathlib import Path
from typing import NamedTuple

from tools.workspace import DevError

#: A process must have one unwinder, and the system's is new enough.
_SHARED = "libgcc_s.so.1"
_DYNAMIC, _DYNSYM, _VERDEF, _VERNEED = 6, 11, 0x6FFFFFFD, 0x6FFFFFFE
_NEEDED, _SONAME = 1, 14
_WEAK, _UNIQUE = 2, 10


def private_name(name: str) -> str:
    """src/base/shared_library.cc looks for the same."""
    return "hwd" + name.removeprefix("lib")


def _elf_hash(name: str) -> int:
    value = 0
    for byte in name.encode():
        value = ((value << 4) + byte) & 0xFFFFFFFF
        value = (value ^ (value >> 24) & 0xF0) & 0x0FFFFFFF
    return value


class _Section(NamedTuple):
    kind: int
    offset: int
    size: int
    link: int
    records: int


class _Binary:
    """A little-endian ELF64 file. Reads see it as it was; changes go to `changed`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.original = path.read_bytes()
        self.changed = bytearray(self.original)
        start, size, count = self.fields("Q10xHH", 0x28)
        self.sections = [
            _Section(*self.fields("4xI16xQQII", start + size * index)) for index in range(count)
        ]
        self.strings = self.sections[self.section(_DYNSYM).link].offset

    def fields(self, layout: str, at: int) -> tuple[int, ...]:
        return struct.unpack_from(f"<{layout}", self.original, at)

    def section(self, kind: int) -> _Section:
        return next((s for s in self.sections if s.kind == kind), _Section(kind, 0, 0, 0, 0))

    def chain(self, at: int, count: int, next_at: int) -> Iterator[int]:
        """The places of records that each hold, `next_at` bytes in, how far away the next is."""
        for _ in range(count):
            yield at
            at += self.fields("I", at + next_at)[0]

    def text(self, index: int) -> str:
        start = self.strings + index
        return self.original[start : self.original.index(0, start)].decode()

    def set_text(self, index: int, text: str) -> None:
        start = self.strings + index
        if self.original[start - 1] != 0 or len(text) != len(self.text(index)):
            raise DevError(f"{self.path.name}: {self.text(index)} cannot be renamed in place")
        self.changed[start : start + len(text)] = text.encode()

    def rename_version(self, index: int, hash_at: int, libraries: Set[str]) -> None:
        """A version that is named after its library shares that string."""
        name = self.text(index)
        name = private_name(name) if name in libraries else name[0].swapcase() + name[1:]
        self.set_text(index, name)
        struct.pack_into("<I", self.changed, hash_at, _elf_hash(name))


def _rename_libraries(binary: _Binary, names: Set[str]) -> None:
    dynamic = binary.section(_DYNAMIC)
    for at in range(dynamic.offset, dynamic.offset + dynamic.size, 16):
        tag, index = binary.fields("QQ", at)
        if tag in (_NEEDED, _SONAME) and binary.text(index) in names:
            binary.set_text(index, private_name(binary.text(index)))


def _rename_needed_versions(binary: _Binary, names: Set[str]) -> None:
    needs = binary.section(_VERNEED)
    for at in binary.chain(needs.offset, needs.records, 12):
        count, library, first = binary.fields("2xHII", at)
        if binary.text(library) in names:
            binary.set_text(library, private_name(binary.text(library)))
            for version in binary.chain(at + first, count, 12):
                binary.rename_version(binary.fields("I", version + 8)[0], version, names)


def _rename_own_versions(binary: _Binary, names: Set[str]) -> None:
    definitions = binary.section(_VERDEF)
    for at in binary.chain(definitions.offset, definitions.records, 16):
        index = binary.fields("I", at + binary.fields("I", at + 12)[0])[0]
        binary.rename_version(index, at + 8, names)


def _unshare_statics(binary: _Binary) -> None:
    symbols = binary.section(_DYNSYM)
    for at in range(symbols.offset + 4, symbols.offset + symbols.size, 24):
        if binary.original[at] >> 4 == _UNIQUE:
            binary.changed[at] = _WEAK << 4 | binary.original[at] & 0xF


def make_private(tree: Path) -> None:
    """Renames each `lib*.so*` below `tree`, there and in all the binaries that use it."""
    files = [file for file in tree.rglob("*") if file.is_file() and _is_binary(file)]
    names = {file.name for file in files if file.name.startswith("lib")} - {_SHARED}
    for file in files:
        if file.name == _SHARED:
            continue
        binary = _Binary(file)
        _rename_libraries(binary, names)
        _rename_needed_versions(binary, names)
        _rename_own_versions(binary, names)
        _unshare_statics(binary)
        file.write_bytes(binary.changed)
        if file.name in names:
            file.rename(file.with_name(private_name(file.name)))


def _is_binary(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(4) == b"\x7fELF"
