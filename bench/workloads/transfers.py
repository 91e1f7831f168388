"""Rows 5 to 7: one large file and many small ones, down and up."""

import itertools
import os
import random
from collections.abc import Sequence
from pathlib import Path

from bench import processes
from bench.contestant import Contestant, Failure, Run
from bench.files import chunks, expect_same_content
from bench.jobs import Job, Kind
from bench.results import Role
from bench.stage import REMOTE_SCRATCH, Stage
from bench.targets import STREAMING_MEMORY, Faster, LessCpu, Target
from bench.workload import Workload, expect
from tools.workspace import DevError

_MIB = 1 << 20
_UPLOAD_NUMBERS = itertools.count()


def large_file(stage: Stage) -> Path:
    mebibytes = stage.size(1024, 12)

    def make(path: Path) -> None:
        rng = random.Random(5)
        with path.open("wb") as file:
            file.writelines(rng.randbytes(_MIB) for _ in range(mebibytes))

    return stage.local_input(f"random-{mebibytes}", make)


def small_files(stage: Stage) -> Path:
    count = stage.size(200, 10)

    def make(folder: Path) -> None:
        rng = random.Random(7)
        folder.mkdir()
        for number in range(count):
            (folder / f"{number:04}.bin").write_bytes(rng.randbytes(4096))

    return stage.local_input(f"small-{count}", make)


def _size_of(file: Path) -> str:
    return f"{file.stat().st_size // _MIB:,} MiB"


def contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.glob("*")}


def expect_same_files(actual: dict[str, bytes], source: Path) -> None:
    expected = contents(source)
    wrong = [name for name in actual | expected if actual.get(name) != expected.get(name)]
    expect("the list of missing, extra or altered files", sorted(wrong), [])


def uploaded(stage: Stage, source: Path) -> str:
    """The path of a copy on the cluster, which Hadoop's own client made."""

    def upload(path: str) -> None:
        status, output = stage.oracle.shell("-put", "-t", "16", source.as_uri(), path)
        if status != 0:
            raise DevError(f"cannot upload {source}: {output}")

    return stage.remote_input(source.name, upload)


class Download(Workload):
    def __init__(self, stage: Stage, source: Path) -> None:
        super().__init__(stage)
        self.source = source
        self.remote = uploaded(stage, source)

    def prepare(self) -> Job:
        return self.job(self.remote, self.stage.local_target(), local_copy=self.source)


class Get(Download):
    kind = Kind.GET
    targets = (Faster(1.5), LessCpu(1 / 2), STREAMING_MEMORY)
    repeats = 3

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, large_file(stage))
        self.title = f"read {_size_of(self.source)} to a local file"

    def check(self, job: Job, run: Run) -> None:
        expect_same_content(chunks(Path(job.target)), self.source)


class Read(Download):
    kind = Kind.READ
    targets = Get.targets

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, large_file(stage))
        self.title = f"read {_size_of(self.source)} and discard it"
        self._sent_before = 0

    def prepare(self) -> Job:
        self._sent_before = self._sent()
        return self.job(self.remote)

    def check(self, job: Job, run: Run) -> None:
        """The bytes are gone, so this only proves that all of them were fetched."""
        size = self.source.stat().st_size
        if (sent := self._sent() - self._sent_before) < size:
            raise Failure(f"wrong result: the DataNodes sent only {sent} of {size} bytes")
        if run.count is not None:
            expect("the number of bytes", run.count, size)

    def _sent(self) -> int:
        datanodes = self.stage.cluster.datanodes
        return sum(processes.bytes_written(each.pid) for each in datanodes if each.pid)


class GetFiles(Download):
    kind = Kind.GET_FILES
    targets = (Faster(2), STREAMING_MEMORY)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, small_files(stage))
        self.title = f"download {len(contents(self.source))} files of 4 KiB"

    def check(self, job: Job, run: Run) -> None:
        expect_same_files(contents(Path(job.target)), self.source)


class Upload(Workload):
    """Nothing is deleted until the end, so that no run shares the DataNode with that work."""

    def __init__(self, stage: Stage, source: Path) -> None:
        super().__init__(stage)
        self.source = source

    def prepare(self) -> Job:
        self.stage.local_target()  # A floor's copy goes before the disk is synced.
        self.stage.oracle.mkdirs(REMOTE_SCRATCH)
        target = f"{REMOTE_SCRATCH}/{self.kind}-{next(_UPLOAD_NUMBERS)}"
        self.stage.oracle.delete(target)
        return self.job(self.source, target)

    def close(self) -> None:
        self.stage.oracle.delete(REMOTE_SCRATCH)


class Put(Upload):
    kind = Kind.PUT
    targets: Sequence[Target] = (Faster(2), LessCpu(1 / 3), STREAMING_MEMORY)
    repeats = 3

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, large_file(stage))
        self.title = f"write {_size_of(self.source)} from a local file"
        #: The files that hold, end to end, what the blocks must.
        self.expected = [self.source]

    def check(self, job: Job, run: Run) -> None:
        """Straight from the DataNodes' disks, which is many times quicker than asking for it."""
        expect(f"whether {job.target} exists", bool(self.stage.oracle.stat(job.target)), True)
        # Not whether it is closed: the Go client may end before the NameNode has closed it.
        files = self.block_files(job.target)
        expect_same_content(chunks(*files), *self.expected)
        # This frees the disk at once. A DataNode deletes at a time of its own choosing.
        for file in files:
            os.truncate(file, 0)

    def block_names(self, path: str) -> list[str]:
        return [block.name for block in self.stage.oracle.blocks(path)]

    def block_files(self, path: str) -> list[Path]:
        on_disk = {
            file.name: file
            for node in self.stage.cluster.datanodes
            for file in node.directory.glob("data/current/*/current/finalized/*/*/blk_*")
        }
        names = self.block_names(path)
        expect("the list of missing blocks", [name for name in names if name not in on_disk], [])
        return [on_disk[name] for name in names]


class Pipe(Put):
    """Its own path through howdah, and so its own proof of the memory limit."""

    kind = Kind.PIPE
    targets = (STREAMING_MEMORY,)
    common_targets = ()  # One run says too little.
    repeats = 1
    warms_up = False

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.title = f"write {_size_of(self.source)} from standard input"

    def admits(self, contestant: Contestant) -> bool:
        return contestant.role == Role.HOWDAH and super().admits(contestant)


class PutFiles(Upload):
    kind = Kind.PUT_FILES
    targets = GetFiles.targets

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, small_files(stage))
        self.title = f"upload {len(contents(self.source))} files of 4 KiB"

    def check(self, job: Job, run: Run) -> None:
        oracle = self.stage.oracle
        paths = [each.path for each in oracle.list(job.target)] if oracle.stat(job.target) else []
        expect_same_files({Path(path).name: oracle.read(path) for path in paths}, self.source)
