"""Each operation at ten times its usual size: at most eleven times as long, in as little memory."""

from functools import partial

from bench import grove
from bench.contestant import Run
from bench.jobs import Job, Kind
from bench.stage import REMOTE_SCRATCH, Stage
from bench.targets import STREAMING_MEMORY, WALKING_MEMORY, Memory, Scales
from bench.workload import Maker, Row, Workload, expect
from bench.workloads.many_files import GetMany, PutMany, place
from bench.workloads.memory import LargeWalk
from bench.workloads.messages import WriteMessages
from bench.workloads.rows import Extract, Load
from bench.workloads.transfers import Put, Read, large_file

_PARTITIONS_PER_OLD_ONE = 1000


def _counts(stage: Stage, path: str) -> list[int]:
    """The directories, with `path` itself, and the files."""
    return [*map(int, stage.oracle.shell("-count", path)[1].split()[:2])]


class DeleteMany(Workload):
    kind = Kind.DELETE

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._tree = grove.doomed(stage)
        self.title = f"delete {self._tree.files:,} files by glob"
        self.options = {"glob": "*.dat"}

    def prepare(self) -> Job:
        return self.job(grove.disposable(self.stage, self._tree))

    def check(self, job: Job, run: Run) -> None:
        expect("what is left", self.stage.oracle.list(job.source), [])

    def close(self) -> None:
        self.stage.oracle.delete(REMOTE_SCRATCH)


class DeleteByAge(Workload):
    """A retention job: every partition is judged, and the few old ones go."""

    kind = Kind.DELETE

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._tree = tree = grove.partitions(stage)
        self._root = grove.path(stage, tree)
        numbers = range(0, tree.files, _PARTITIONS_PER_OLD_ONE)
        self._old = [f"{self._root}{tree.directory(each)}.old/data" for each in numbers]
        self.title = f"delete by age {len(self._old):,} among {tree.description}"
        self.options = {"glob": "batch=*", "recursive": True, "older-than": "520w"}

    def prepare(self) -> Job:
        self.stage.oracle.create_files(self._old)
        for path in self._old:
            self.stage.oracle.set_times(path, modified=1)
        return self.job(self._root)

    def check(self, job: Job, run: Run) -> None:
        left = _counts(self.stage, self._root)
        expect(
            "the numbers of directories and files", left, [self._tree.files + 1, self._tree.files]
        )
        expect("the old files that are left", [*filter(self.stage.oracle.stat, self._old)], [])


def _read(stage: Stage) -> Workload:
    place(stage, large_file(stage))
    return Read(stage)


def _tenfold(
    make: Maker, memory: Memory = STREAMING_MEMORY, share: float = 1, repeats: int = grove.DELETES
) -> Maker:
    """`share` gives the larger of the two sizes."""

    def make_both(stage: Stage) -> Workload:
        workload = make(stage.shrunk(share))
        workload.tenth = make(stage.shrunk(share / 10))
        workload.targets = (Scales(11), memory)
        workload.repeats = repeats
        workload.warms_up = False  # The tenth does.
        workload.tenth.warms_up = True
        return workload

    return make_both


ROW = Row(
    [
        _tenfold(partial(LargeWalk, shape=grove.tree, kind=Kind.WALK), WALKING_MEMORY),
        _tenfold(partial(LargeWalk, shape=grove.tree, kind=Kind.INFO), WALKING_MEMORY),
        _tenfold(DeleteMany, WALKING_MEMORY),
        _tenfold(DeleteByAge, WALKING_MEMORY),
        _tenfold(_read, share=3.75),
        _tenfold(Put, share=3.75, repeats=3),
        _tenfold(WriteMessages, share=2),
        _tenfold(partial(PutMany, count=4000, largest=8192)),
        _tenfold(partial(GetMany, count=4000, largest=8192), repeats=5),
        _tenfold(Extract, share=2.2),
        _tenfold(Load, share=2.2),
    ],
    grove.PROFILE,
    {"howdah"},
)
