"""Row 4: deleting by glob."""

from bench.contestant import Run
from bench.jobs import Job, Kind
from bench.stage import REMOTE_SCRATCH, Stage
from bench.targets import Faster
from bench.workload import Workload, expect


class DeleteByGlob(Workload):
    kind = Kind.DELETE
    targets = (Faster(5),)
    # Making the files takes longer than deleting them.
    repeats = 3

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        count = stage.size(10_000, 100)
        self.title = f"delete {count:,} files by glob"
        self._doomed = [f"{REMOTE_SCRATCH}/{number:05}.log" for number in range(count)]
        self._spared = [f"{REMOTE_SCRATCH}/{number:05}.txt" for number in range(0, count, 100)]

    def prepare(self) -> Job:
        self.stage.oracle.delete(REMOTE_SCRATCH)
        self.stage.oracle.create_files(self._doomed + self._spared)
        return self.job(REMOTE_SCRATCH)

    def check(self, job: Job, run: Run) -> None:
        left = [status.path for status in self.stage.oracle.list(REMOTE_SCRATCH)]
        expect("what is left", left, self._spared)

    def close(self) -> None:
        self.stage.oracle.delete(REMOTE_SCRATCH)
