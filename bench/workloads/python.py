"""Row 14: Python, through fsspec."""

from pathlib import Path

import duckdb

from bench.contestant import Run
from bench.jobs import Job, Kind
from bench.stage import Stage
from bench.targets import Faster
from bench.workload import Row, Workload, expect
from bench.workloads.listing import Walk
from bench.workloads.transfers import contents, small_files, uploaded


class Find(Walk):
    kind = Kind.FIND
    targets = (Faster(2),)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.title = f"Python: find {self.tree.description}"


class Reading(Workload):
    targets = (Faster(2),)
    repeats = 15

    def __init__(self, stage: Stage, source: Path, answer: int) -> None:
        super().__init__(stage)
        self._path = uploaded(stage, source)
        self._source = source
        self._answer = answer

    def prepare(self) -> Job:
        return self.job(self._path, local_copy=self._source)

    def check(self, job: Job, run: Run) -> None:
        expect("the sum", run.count, self._answer)


class Cat(Reading):
    kind = Kind.CAT
    verb = "cat"

    def __init__(self, stage: Stage) -> None:
        files = contents(small_files(stage)).values()
        super().__init__(stage, small_files(stage), sum(len(each) + each[0] for each in files))
        self.title = f"Python: {self.verb} {len(files)} files of 4 KiB"


class ReadEach(Cat):
    kind = Kind.READ_EACH
    verb = "open and read, one by one,"


class Dataset(Reading):
    kind = Kind.DATASET

    def __init__(self, stage: Stage) -> None:
        rows, days = stage.size(2_000_000, 1000), stage.size(100, 4)

        def make(folder: Path) -> None:
            columns = f"range AS id, hash(range) / 7 AS price, range * {days} // {rows} AS day"
            table = duckdb.sql(f"SELECT {columns} FROM range({rows})")
            table.write_parquet(str(folder), partition_by=["day"])

        super().__init__(stage, stage.local_input(f"days-{rows}", make), sum(range(rows)))
        self.title = f"Python: pyarrow reads {rows:,} rows of Parquet in {days} partitions"


ROW = Row(
    [Find, Cat, ReadEach, Dataset],
    contestants={"howdah-fsspec", "hdfs-native-fsspec", "probe-small", "pyarrow-local"},
)
