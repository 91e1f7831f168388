"""Hadoop's own codecs and SequenceFile classes, run by the oracle on local files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from harness.oracle import Oracle

WHOLE = 2**31 - 1


@dataclass(frozen=True)
class HadoopFormats:
    """A file's extension chooses its codec."""

    oracle: Oracle
    scratch: Path

    def _call(self, operation: str, path: Path, **arguments: Any) -> Any:
        return self.oracle.call(
            f"Formats.{operation}", path=str(path), plain=str(self.scratch), **arguments
        )

    def compress(self, path: Path, data: bytes, step: int = 4096) -> None:
        """Writes `step` bytes at a time, which decides the shape of Snappy's and LZ4's blocks."""
        self.scratch.write_bytes(data)
        self._call("compress", path, step=step)

    def decompress(self, path: Path) -> bytes:
        self._call("decompress", path)
        return self.scratch.read_bytes()

    def decompress_splits(self, path: Path, step: int) -> bytes:
        """The lines of a bzip2 file, read in splits of `step` bytes as MapReduce does."""
        self._call("decompressSplits", path, step=step)
        return self.scratch.read_bytes()

    def write_sequence(
        self,
        path: Path,
        rows: Sequence[str],
        kind: Literal["NONE", "RECORD", "BLOCK"] = "NONE",
        codec: str = "deflate",
        classes: tuple[str, str] = ("Text", "NullWritable"),
    ) -> None:
        """Each row goes into whichever of key and value is a Text."""
        key, value = classes
        self._call("writeSequence", path, rows=rows, kind=kind, codec=codec, key=key, value=value)

    def read_sequence(self, path: Path, step: int = WHOLE) -> tuple[str, list[str]]:
        """The key's class with the kind of compression; and the rows, read in splits."""
        layout, *rows = self._call("readSequence", path, step=step)
        return layout, rows
