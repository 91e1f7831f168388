"""What every workload is: a job for the real command, and a model of what it may leave behind."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from faults.sites import Job, Run, Site, finish, is_hidden
from harness.command import TIMEOUT

#: What another writer appends to a file that the job is appending to.
INTRUSION = b"[from another writer]\n"


def summary(data: bytes | None) -> str:
    """Stands for the data in a comparison, so that a failure does not print it all."""
    if data is None:
        return "missing"
    return f"{len(data)} bytes, sha256 {hashlib.sha256(data).hexdigest()[:16]}"


def summaries(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: summary(data) for name, data in files.items()}


class Workload(ABC):
    """Making one prepares its files. All its choices come from the site's `random`."""

    name: ClassVar[str]
    stores: ClassVar[tuple[str, ...]] = ("hdfs", "s3")
    #: What the job does: it "reads" or "writes" the content of files on the store, "changes"
    #: anything there, "names" new entries there, or "saves" files on the local disk.
    does: ClassVar[frozenset[str]]

    def __init__(self, site: Site) -> None:
        self.site = site
        self.random = site.random
        #: All that the checks must account for.
        self.runs: list[Run] = []
        self.job = self.prepare()

    @abstractmethod
    def prepare(self) -> Job: ...

    def rival(self) -> Job:
        """What a competing howdah does. Under cron, that is often the same job."""
        return self.job

    def again(self) -> Job | None:
        """What a user runs after a failure. It is asked for after `check`."""
        return self.job

    @abstractmethod
    def check(self, done: bool) -> None:
        """Nothing is lost or doubled, and every line was true. With `done`, all work is done."""

    def check_tidy(self) -> None:
        """After a run that could clean up behind itself."""
        assert not [name for name in self.site.names() if is_hidden(name)]

    def run_aside(self, *arguments: str) -> Run:
        """A run that prepares or looks, and so is not judged."""
        job = Job(arguments)
        run = finish(self.site.start(job), job, TIMEOUT)
        assert run.result.status == 0, run.result.stderr
        return run

    def rows(self, label: str, count: int) -> list[bytes]:
        """Lines of CSV, each unlike any other. The last column has three values."""
        pads = (self.random.randbytes(200).hex() for _ in range(count))
        return [f"{label},{n},{pad},{n % 3}\n".encode() for n, pad in enumerate(pads)]
