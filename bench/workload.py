"""What every workload offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from bench.contestant import Contestant, Failure, Run
from bench.jobs import THROUGH_FSSPEC, Job, Kind, Option
from bench.results import Result, Role
from bench.stage import Stage
from bench.targets import EVEN_INTERFACES, NoMoreCalls, Status, Target, Verdict


class Workload(ABC):
    """One job to time. Its constructor makes the inputs; only `Contestant.run` is on the clock."""

    title: str
    kind: Kind
    targets: Sequence[Target]
    #: Judged too, wherever there is something to judge.
    common_targets: Sequence[Target] = (EVEN_INTERFACES, NoMoreCalls())
    repeats = 5
    warms_up = True
    #: The same job on a tenth of the input, to be timed in turn with this one.
    tenth: "Workload | None" = None

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.url = stage.cluster.url
        #: See Job.options.
        self.options: Mapping[str, Option] = {}
        #: The names of the only contestants of its row that take part. If empty, all do.
        self.entrants: Set[str] = frozenset()
        #: What holds while a contestant runs, and not while the scene is set or checked.
        self.conditions: Callable[[], AbstractContextManager[None]] = nullcontext

    def admits(self, contestant: Contestant) -> bool:
        """Whether it belongs in this workload's table, if only to say that it cannot."""
        if self.entrants:
            return contestant.name in self.entrants and self.kind in contestant.kinds
        is_alike = (self.kind in THROUGH_FSSPEC) == (contestant.kinds == THROUGH_FSSPEC)
        return (contestant.role == Role.PEER and is_alike) or self.kind in contestant.kinds

    @abstractmethod
    def prepare(self) -> Job:
        """Sets the scene for one run."""

    @abstractmethod
    def check(self, job: Job, run: Run) -> None:
        """Raises Failure unless the job was done right."""

    def judge(self, result: Result) -> list[Verdict]:
        common = (target.judge(result) for target in self.common_targets)
        own = [target.judge(result) for target in self.targets]
        return own + [verdict for verdict in common if verdict.status != Status.NOT_MEASURED]

    def stored(self, job: Job) -> int:
        """See Sample.stored."""
        return 0

    def close(self) -> None:  # noqa: B027 - most hold nothing
        """Called after the last round."""

    def job(self, source: object, target: object = "", local_copy: object = "") -> Job:
        paths, copy = (str(source), str(target)), str(local_copy or source)
        return Job(self.kind, self.url, *paths, options=self.options, local_copy=copy)


type Maker = Callable[[Stage], Workload]


@dataclass(frozen=True)
class Row:
    workloads: Sequence[Maker]
    #: Of the cluster that it runs on.
    profile: str = "single"
    #: The names of the only contestants that take part. If empty, all do.
    contestants: Set[str] = frozenset()
    #: Those that take part too, although they `must_be_named`.
    probes: Set[str] = frozenset()

    def admits(self, contestant: type[Contestant]) -> bool:
        if contestant.name in self.probes:
            return True
        if self.contestants or contestant.must_be_named:
            return contestant.name in self.contestants
        return True


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise Failure(f"wrong result: {what} is {actual!r:.200}, not {expected!r:.200}")
