"""`extract` and `load` on other shapes of rows, and in every format, dialect and codec."""

import subprocess
import zlib
from abc import abstractmethod
from collections.abc import Set
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import duckdb

from bench.contestant import Run
from bench.contestants.howdah import INTERFACES
from bench.forms import Form
from bench.jobs import Job, Kind
from bench.sample_tables import QUOTED, REQUESTS, SHORT, WIDE, Table
from bench.stage import Stage
from bench.targets import MB, STREAMING_MEMORY, Faster
from bench.workload import Row, Workload, expect
from harness.formats import HadoopFormats
from tools.workspace import tool

_EXTENSIONS = {
    "none": "",
    "gzip": ".gz",
    "zstd": ".zst",
    "bzip2": ".bz2",
    "deflate": ".deflate",
    "snappy": ".snappy",
    "lz4": ".lz4",
    "lzop": ".lzo",
}
#: The codecs that have a command. The others are written and read back by Hadoop's classes.
_COMMANDS = {"gzip": "libdeflate-gzip", "zstd": "zstd", "bzip2": "bzip2", "lzop": "lzop"}
_SEQUENCE_KINDS: dict[str, Literal["NONE", "RECORD", "BLOCK"]] = {
    "": "NONE",
    "record": "RECORD",
    "block": "BLOCK",
}


@dataclass(frozen=True)
class Case:
    what: str
    form: Form = Form()
    table: Table = REQUESTS
    peer: str = "duckdb"
    megabytes: int = 32
    #: All run the same code once it has started, so most cases have only the command.
    interfaces: Set[str] = frozenset({"howdah"})


class Reshaping(Workload):
    targets = (Faster(2), STREAMING_MEMORY)
    repeats = 3
    verb: str

    def __init__(self, case: Case, stage: Stage) -> None:
        super().__init__(stage)
        self.case = case
        self.entrants = {*case.interfaces, case.peer}
        self.form = replace(case.form, columns=",".join(case.table.names))
        self._size = stage.size(case.megabytes * MB, MB // 10)
        self._name = f"{case.table.name.replace(' ', '-')}-{self._size}"
        self.title = f"{self.verb} {self._size / MB:g} MB, {case.what}"
        self.hadoop = HadoopFormats(stage.oracle, stage.scratch / "plain")
        self.source, self.expected = self.source_and_expected()
        self._right: set[tuple[int, ...]] = set()

    @abstractmethod
    def source_and_expected(self) -> tuple[Path, Path]:
        """The second is text."""

    @abstractmethod
    def expect_rows(self, files: list[Path]) -> None:
        """Raises Failure unless these hold the expected rows."""

    def prepare(self) -> Job:
        target = self.stage.local_target()
        return Job(self.kind, "file://", str(self.source), str(target), form=self.form.as_query())

    def check(self, job: Job, run: Run) -> None:
        """Bytes that were found right once are not decoded again."""
        target = Path(job.target)
        files = sorted(target.glob("[!._]*")) if target.is_dir() else [target]
        sums = tuple(zlib.crc32(file.read_bytes()) for file in files)
        if sums not in self._right:
            self.expect_rows(files)
            self._right.add(sums)

    def text(self, style: str, is_source: bool = False) -> Path:
        """The rows as text. A source has all the quotes that its writer would give it."""
        if is_source and (self.case.table == QUOTED or style == "sqoop2"):
            style += "-quoted"

        def write(path: Path) -> None:
            with path.open("wb") as file:
                file.writelines(self.case.table.batches(self._size, style))

        return self.stage.local_input(f"{self._name}.{style}", write)


class Extract(Reshaping):
    kind = Kind.EXTRACT_FORM
    verb = "extract"

    def source_and_expected(self) -> tuple[Path, Path]:
        form = self.form
        source = self.text(form.dialect, is_source=True)
        if form.file_format != "text":
            name = f"{source.name}-{form.compress}{form.sequence_compression}.{form.file_format}"
            source = self.stage.local_input(name, partial(self._store, source))
        elif form.compress != "none":
            name = source.name + _EXTENSIONS[form.compress]
            source = self.stage.local_input(name, partial(self._store, source))
        return source, self.text(form.format)

    def expect_rows(self, files: list[Path]) -> None:
        text = b"".join(file.read_bytes() for file in files)
        expect("whether the rows are those stored", text == self.expected.read_bytes(), True)

    def _store(self, text: Path, path: Path) -> None:
        """By another writer than howdah."""
        form = self.form
        if form.file_format == "parquet":
            columns = dict.fromkeys(self.case.table.names, "varchar")
            rows = duckdb.read_csv(
                str(text), auto_detect=False, header=False, escapechar='"', columns=columns
            )
            rows.write_parquet(str(path), compression=form.compress)
        elif form.file_format == "sequence":
            kind = _SEQUENCE_KINDS[form.sequence_compression]
            codec = form.compress.replace("none", "deflate")
            lines = text.read_text().splitlines()
            self.hadoop.write_sequence(path, lines, kind, codec, ("NullWritable", "Text"))
        elif form.compress in _COMMANDS:
            with path.open("wb") as out:
                subprocess.run([tool(_COMMANDS[form.compress]), "-c", text], stdout=out, check=True)
        else:
            self.hadoop.compress(path, text.read_bytes())


class Load(Reshaping):
    kind = Kind.LOAD_FORM
    verb = "load"

    def source_and_expected(self) -> tuple[Path, Path]:
        return self.text(self.form.format, is_source=True), self.text(self.form.dialect)

    def expect_rows(self, files: list[Path]) -> None:
        """In any order."""
        text, expected = b"".join(map(self._read, files)), self.expected.read_bytes()
        if text != expected:
            digests = [sum(map(hash, each.splitlines())) for each in (text, expected)]
            expect("the digest of the lines", *digests)

    def _read(self, path: Path) -> bytes:
        """By another reader than howdah."""
        form, plain = self.form, self.hadoop.scratch
        if form.file_format == "parquet":
            duckdb.read_parquet(str(path)).write_csv(str(plain), header=False)
            return plain.read_bytes()
        if form.file_format == "sequence":
            return "\n".join([*self.hadoop.read_sequence(path)[1], ""]).encode()
        if form.compress in _COMMANDS:
            return subprocess.check_output([tool(_COMMANDS[form.compress]), "-dc", path])
        return path.read_bytes() if form.compress == "none" else self.hadoop.decompress(path)


_PARQUET = Form(file_format="parquet", compress="snappy")
_SEQUENCE = Form(file_format="sequence")
_SHAPES = {WIDE: 32, SHORT: 12, QUOTED: 32}
_CASES = [
    *(Case(f"{table.name} rows", table=table, megabytes=size) for table, size in _SHAPES.items()),
    *(
        Case(
            f"{table.name} rows in Parquet", _PARQUET, table, megabytes=size, interfaces=INTERFACES
        )
        for table, size in _SHAPES.items()
    ),
    Case("as tsv", Form(format="tsv")),
    Case("as jsonl", Form(format="jsonl"), interfaces=INTERFACES),
    *(Case(f"dialect {name}", Form(dialect=name)) for name in ("tsv", "hive", "sqoop1", "sqoop2")),
    Case("gzip", Form(compress="gzip")),
    Case("zstd", Form(compress="zstd"), interfaces=INTERFACES),
    *(Case(name, Form(compress=name), peer="spark") for name in ("deflate", "snappy", "lz4")),
    Case("bzip2", Form(compress="bzip2"), peer="codec-command", megabytes=8),
    Case("lzop", Form(compress="lzop"), peer="codec-command"),
    Case("SequenceFile", _SEQUENCE, peer="spark"),
    Case(
        "SequenceFile with Snappy blocks",
        replace(_SEQUENCE, compress="snappy", sequence_compression="block"),
        peer="spark",
    ),
    Case(
        "SequenceFile with deflated records",
        replace(_SEQUENCE, compress="deflate", sequence_compression="record"),
        peer="spark",
        megabytes=8,
    ),
]
_LARGE_GZIP = Case("one large gzip file", Form(compress="gzip"), megabytes=200)

ROW = Row(
    [
        *(partial(workload, case) for case in _CASES for workload in (Load, Extract)),
        partial(Extract, _LARGE_GZIP),
    ],
    contestants=INTERFACES | {case.peer for case in _CASES},
)
