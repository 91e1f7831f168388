"""The blocks of erasure-coded files as they lie on the DataNodes' disks, and ways to harm them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness.daemon import Daemon
from harness.places import HdfsPlace


@dataclass(frozen=True)
class Part:
    """One block of a group."""

    node: Daemon
    file: Path

    def flip_bit(self, offset: int) -> None:
        with self.file.open("r+b") as file:
            file.seek(offset)
            flipped = file.read(1)[0] ^ 1
            file.seek(offset)
            file.write(bytes([flipped]))


def groups(place: HdfsPlace, name: str) -> list[dict[int, Part]]:
    """For each of a file's groups, the parts that exist by their index."""
    on_disk = {
        file.name: Part(node, file)
        for node in place.cluster.datanodes
        for file in node.directory.rglob("blk_-*[0-9]")
    }
    ids = [int(block.name.removeprefix("blk_")) for block in place.oracle.blocks(place.path(name))]
    return [
        {index: part for index in range(16) if (part := on_disk.get(f"blk_{first + index}"))}
        for first in ids
    ]


def stored(place: HdfsPlace, name: str) -> list[dict[int, bytes]]:
    """The content of every part, parity included."""
    return [
        {index: part.file.read_bytes() for index, part in group.items()}
        for group in groups(place, name)
    ]


def lose(place: HdfsPlace, name: str, indices: Iterable[int]) -> None:
    """Removes these parts of every group, behind the DataNodes' backs."""
    lost = set(indices)
    for group in groups(place, name):
        for index in lost & group.keys():
            group[index].file.unlink()


def read_with_java(place: HdfsPlace, name: str) -> bytes:
    """A stream for each group, because Java's never goes back to a node that lacked one block."""
    path, oracle = place.path(name), place.oracle
    return b"".join(oracle.read(path, each.offset, each.length) for each in oracle.blocks(path))
