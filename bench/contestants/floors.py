"""Plain copies of a job's local file, which show what the disk allows."""

from bench.contestant import Command
from bench.jobs import Job, Kind
from bench.results import Role


class Copy(Command):
    name = "cp"
    role = Role.FLOOR
    kinds = frozenset({Kind.GET, Kind.PUT, Kind.EXTRACT})

    def install(self) -> str:
        return "the system's"

    def command(self, job: Job) -> list[str]:
        return ["cp", "--reflink=never", job.local_copy, str(self.stage.local_target())]


class SyncedCopy(Copy):
    """Ends once the bytes are on the disk, as howdah does and its peers do not."""

    name = "dd-fsync"

    def command(self, job: Job) -> list[str]:
        files = [f"if={job.local_copy}", f"of={self.stage.local_target()}"]
        return ["dd", *files, "bs=1M", "conv=fsync", "status=none"]
