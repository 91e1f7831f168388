"""Row 10: a table between local CSV and the cluster, where it is text or Parquet."""

import itertools
from collections.abc import Iterable
from pathlib import Path

import duckdb

from bench import sample_csv
from bench.contestant import Run
from bench.jobs import Job, Kind
from bench.stage import REMOTE_SCRATCH, Stage
from bench.targets import MB, STREAMING_MEMORY, Faster
from bench.terms import NULL
from bench.workload import Row, Workload, expect
from bench.workloads.transfers import uploaded

#: Spark cannot split a CSV file whose values hold line ends, so the table comes in several.
_FILES = 4


def digest(files: Iterable[Path]) -> int:
    """The same for the same lines in any order."""
    total = 0
    for file in files:
        with file.open("rb") as lines:
            total += sum(map(hash, lines))
    return total


def fetched_parts(stage: Stage, job: Job) -> list[Path]:
    """Local copies of the files that a job has written to the cluster."""
    copy = stage.local_target()
    status, output = stage.oracle.shell("-get", job.target, copy.as_uri())
    expect(f"the status of fetching the table ({output})", status, 0)
    return [*copy.glob("part-*")]


def _to_parquet(text: Path, parquet: Path) -> None:
    rows = duckdb.read_csv(
        str(text), auto_detect=False, header=False, escapechar='"', columns=sample_csv.TYPES
    )
    rows.write_parquet(str(parquet))


class Table(Workload):
    targets = (Faster(2), STREAMING_MEMORY)
    repeats = 3
    verb: str
    stored_as: str

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._megabytes = stage.size(455, 2)
        self.title = f"{self.verb} {self._megabytes} MB of CSV, as {self.stored_as} on HDFS"
        folder = stage.local_input(f"order-parts-{self._megabytes}", self._make)
        self.input, self.text, self.parquet = self._folders(folder)
        self._expected = digest(self.text.iterdir())

    def expect_rows(self, files: Iterable[Path]) -> None:
        expect("the digest of the lines", digest(files), self._expected)

    def _folders(self, top: Path) -> list[Path]:
        return [top / f"orders-{self._megabytes}-{form}" for form in ("input", "text", "parquet")]

    def _make(self, top: Path) -> None:
        source, text, parquet = folders = self._folders(top)
        for folder in folders:
            folder.mkdir(parents=True)
        names = itertools.cycle(f"part-{number}.csv" for number in range(_FILES))
        for name, batch in zip(names, sample_csv.batches(self._megabytes * MB), strict=False):
            with open(source / name, "ab") as given, open(text / name, "ab") as expected:
                given.write(batch)
                expected.write(batch.replace(NULL.encode(), b""))
        for file in text.iterdir():
            _to_parquet(file, parquet / f"{file.stem}.parquet")


class LoadText(Table):
    kind = Kind.LOAD_TEXT
    verb, stored_as = "load", "text"

    def prepare(self) -> Job:
        self.close()
        return self.job(self.input, f"{REMOTE_SCRATCH}/table")

    def check(self, job: Job, run: Run) -> None:
        self.expect_rows(map(self.as_csv, fetched_parts(self.stage, job)))

    def as_csv(self, part: Path) -> Path:
        return part

    def close(self) -> None:
        self.stage.oracle.delete(REMOTE_SCRATCH)


class LoadParquet(LoadText):
    kind = Kind.LOAD_PARQUET
    stored_as = "Parquet"

    def as_csv(self, part: Path) -> Path:
        text = part.with_suffix(".csv")
        duckdb.read_parquet(str(part)).write_csv(str(text), header=False)
        return text


class ExtractText(Table):
    kind = Kind.EXTRACT_TEXT
    verb, stored_as = "extract", "text"

    def prepare(self) -> Job:
        table = self.text if self.kind == Kind.EXTRACT_TEXT else self.parquet
        return self.job(uploaded(self.stage, table), self.stage.local_target())

    def check(self, job: Job, run: Run) -> None:
        target = Path(job.target)
        self.expect_rows(target.glob("part-*") if target.is_dir() else [target])


class ExtractParquet(ExtractText):
    kind = Kind.EXTRACT_PARQUET
    stored_as = "Parquet"


ROW = Row([LoadText, ExtractText, LoadParquet, ExtractParquet], contestants={"howdah", "spark"})
