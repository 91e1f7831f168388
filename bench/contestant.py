"""What every contestant offers, and the kind that starts a process for each job."""

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from bench.jobs import ON_STANDARD_INPUT, Job, Kind
from bench.results import Role, Sample
from bench.stage import Stage
from tools.workspace import built_program

_TIMED_OUT = 124


class Failure(Exception):
    """A contestant reported an error or gave a wrong result."""


class TooSlow(Exception):
    """A peer was stopped at the job's time limit."""


@dataclass(frozen=True)
class Run:
    sample: Sample
    #: The file that holds a command's standard output.
    output: Path | None = None
    #: What a warm process reports instead: the files it saw, or the bytes it read.
    count: int | None = None


class Contestant(ABC):
    name: ClassVar[str]
    role: ClassVar[Role] = Role.PEER
    warm: ClassVar[bool] = False
    #: It compiles its code as it runs, and so gets longer to warm up.
    compiles: ClassVar[bool] = False
    #: The name of the peer that is the same code as a whole process.
    twin: ClassVar[str] = ""
    #: Its first run of a job is far slower than the next, so that never counts, however long it is.
    starts_cold: ClassVar[bool] = False
    #: See bench.probe. Other floors do less than the job, and their result is not checked.
    is_probe: ClassVar[bool] = False
    #: It takes part only in the rows whose `contestants` name it.
    must_be_named: ClassVar[bool] = False
    kinds: ClassVar[Set[Kind]]

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        #: The kinds of job at which it has been stopped.
        self.too_slow_at: set[Kind] = set()

    @abstractmethod
    def install(self) -> str:
        """Makes it ready to run, and says which version it is."""

    @abstractmethod
    def run(self, job: Job) -> Run:
        """Does a job of one of its `kinds`. Raises Failure or TooSlow."""

    def is_checked(self, job: Job) -> bool:
        """Whether it leaves what the workload's check looks for."""
        return self.is_probe or self.role != Role.FLOOR

    def close(self) -> None:  # noqa: B027 - most have nothing to close
        """Ends whatever it left running."""


class Command(Contestant):
    """Timed as a whole process, from before it starts until it has ended."""

    @abstractmethod
    def command(self, job: Job) -> list[str]:
        """ON_STANDARD_INPUT gets its source there, and Kind.READ's output is discarded."""

    def run(self, job: Job) -> Run:
        output, report = self.stage.scratch / "output", self.stage.scratch / "measured"
        measure = [str(built_program("bench_measure")), str(report), str(job.time_limit)]
        with (
            open(job.source if job.kind in ON_STANDARD_INPUT else "/dev/null", "rb") as stdin,
            open("/dev/null" if job.kind == Kind.READ else output, "wb") as stdout,
        ):
            process = subprocess.run(
                [*measure, *self.command(job)],
                env={**self.stage.environment, **job.environment},
                stdin=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
            )
        if process.returncode == _TIMED_OUT and self.role == Role.PEER:
            raise TooSlow(f"stopped after {job.time_limit} s")
        if process.returncode != 0:
            errors = process.stderr.decode(errors="replace").strip()
            raise Failure(f"status {process.returncode}: {errors[-1000:]}")
        wall, cpu, memory = report.read_text().split()
        return Run(Sample(float(wall), float(cpu), int(memory)), output=output)
