"""Rows 8 and 9: CSV through `extract` and `load`, from the local disk to the local disk."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from bench import sample_csv
from bench.contestant import Run
from bench.files import chunks, expect_same_content
from bench.jobs import Job, Kind
from bench.stage import Stage
from bench.targets import MB, STREAMING_MEMORY, Faster, NoLarger
from bench.terms import NULL
from bench.workload import Workload, expect
from tools.workspace import tool


def _lines_digest(lines: Iterable[bytes]) -> int:
    """The same for the same lines in any order."""
    return sum(map(hash, lines))


class Rows(Workload):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.megabytes = stage.size(455, 2)
        folder = stage.local_input(f"orders-{self.megabytes}", self._make)
        self.source, self.expected = folder / "orders.csv", folder / "expected.csv"

    def prepare(self) -> Job:
        return self.job(self.source, self.stage.local_target())

    def _make(self, folder: Path) -> None:
        folder.mkdir()
        with (
            open(folder / "orders.csv", "wb") as source,
            open(folder / "expected.csv", "wb") as out,
        ):
            for batch in sample_csv.batches(self.megabytes * MB):
                source.write(batch)
                out.write(batch.replace(NULL.encode(), b""))


class Extract(Rows):
    kind = Kind.EXTRACT
    targets = (Faster(2), STREAMING_MEMORY)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.title = f"extract {self.megabytes} MB of CSV, rewriting nulls"

    def check(self, job: Job, run: Run) -> None:
        expect_same_content(chunks(Path(job.target)), self.expected)


class Load(Rows):
    kind = Kind.LOAD
    targets = (Faster(5), NoLarger(1.1), STREAMING_MEMORY)
    repeats = 3

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.title = f"load {self.megabytes} MB of CSV with gzip"
        with self.expected.open("rb") as lines:
            self._digest = _lines_digest(lines)

    def check(self, job: Job, run: Run) -> None:
        gunzip = [tool("igzip"), "--decompress", "--stdout", *map(str, self._parts(job))]
        with subprocess.Popen(gunzip, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
            digest = _lines_digest(process.stdout or [])
        expect("the status of decompression", process.returncode, 0)
        expect("the digest of the lines", digest, self._digest)

    def stored(self, job: Job) -> int:
        return sum(part.stat().st_size for part in self._parts(job))

    @staticmethod
    def _parts(job: Job) -> list[Path]:
        return sorted(Path(job.target).glob("*.gz"))
