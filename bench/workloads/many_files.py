"""Copies of many files, for the rows that want other counts and sizes than those of row 7."""

import random
import subprocess
from pathlib import Path

from bench.contestant import Run
from bench.jobs import Job, Kind
from bench.stage import Stage
from bench.workloads.transfers import Download, Upload, contents, expect_same_files
from tools.workspace import built_program


def files(stage: Stage, count: int, largest: int) -> Path:
    """A local folder of files with 1 to `largest` bytes."""

    def make(folder: Path) -> None:
        rng = random.Random(count)
        folder.mkdir()
        for number in range(count):
            (folder / f"{number:05}.bin").write_bytes(rng.randbytes(rng.randint(1, largest)))

    return stage.local_input(f"files-{count}-{largest}", make)


def place(stage: Stage, source: Path, *options: str) -> None:
    """Has howdah make the copy that `uploaded` gives, where Java would take too long."""

    def upload(path: str) -> None:
        command = [str(built_program("howdah")), "copy", f"file:{source}", path, *options]
        subprocess.run(command, env=stage.environment, stdout=subprocess.DEVNULL, check=True)

    stage.remote_input(source.name, upload)


class GetMany(Download):
    kind = Kind.GET_FILES

    def __init__(self, stage: Stage, count: int, largest: int) -> None:
        count = stage.size(count, 20)
        place(stage, source := files(stage, count, largest))
        super().__init__(stage, source)
        self.title = f"download {count:,} files of up to {largest:,} bytes"

    def check(self, job: Job, run: Run) -> None:
        expect_same_files(contents(Path(job.target)), self.source)


class PutMany(Upload):
    kind = Kind.PUT_FILES

    def __init__(self, stage: Stage, count: int, largest: int) -> None:
        count = stage.size(count, 20)
        super().__init__(stage, files(stage, count, largest))
        self.title = f"upload {count:,} files of up to {largest:,} bytes"

    def check(self, job: Job, run: Run) -> None:
        oracle = self.stage.oracle
        stored = {Path(each.path).name: oracle.read(each.path) for each in oracle.list(job.target)}
        expect_same_files(stored, self.source)
