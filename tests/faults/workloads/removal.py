"""Jobs that delete some files, and must spare others; and the job that undoes that."""

from faults.sites import HdfsSite, Job
from faults.workloads.base import Workload


class Delete(Workload):
    name = "delete"
    does = frozenset({"changes"})
    _uses_trash = False
    #: One that fails, or is stopped, may have lost some of its files.
    _takes_directories = False

    def prepare(self) -> Job:
        doomed, kept = self._choose_names()
        self.site.remote.touch([*doomed, *kept])
        self._doomed = {f"remote/{name}" for name in doomed}
        self._kept = {f"remote/{name}" for name in kept}
        return Job(self._command(self.site.path("remote/in")))

    def _choose_names(self) -> tuple[list[str], list[str]]:
        folder = self.random.randrange
        doomed = [f"in/{folder(3)}/{number}.log" for number in range(self.site.page_size + 10)]
        return doomed, ["in.log", *(f"in/{folder(3)}/{number}.csv" for number in range(3))]

    def _command(self, directory: str) -> list[str]:
        permanent = [] if self._uses_trash else ["--permanent"]
        return ["delete", directory, "--glob", "**.log", *permanent]

    def _reported(self, *statuses: str) -> set[str]:
        lines = (line for run in self.runs for line in run.lines)
        chosen = (line for line in lines if line["status"] in statuses and "relative" in line)
        paths = tuple(f"remote/in/{line['relative']}/" for line in chosen)
        return {name for name in self._doomed | self._kept if f"{name}/".startswith(paths)}

    def check(self, done: bool) -> None:
        remaining = {*self.site.names()}
        assert self._kept <= remaining <= self._kept | self._doomed
        assert not remaining & self._reported("deleted", "trashed", "not-found")
        if len(self.runs) == 1:  # Nobody else can have taken these.
            assert not self._reported("not-found")
            assert self._reported("failed") <= remaining or self._takes_directories
        gone = self._doomed - remaining
        in_trash = self._uses_trash and isinstance(self.site, HdfsSite)
        assert sorted(self.site.trashed()) == (sorted(gone) if in_trash else [])
        if done:
            assert remaining == self._kept

    def check_tidy(self) -> None:
        """Without its line, a file could not be restored."""
        if isinstance(self.site, HdfsSite) or not self._takes_directories:
            assert self._reported("deleted", "trashed") == self._doomed - {*self.site.names()}


class Trash(Delete):
    name = "delete-to-trash"
    stores = ("hdfs",)
    _uses_trash = True


class Retention(Delete):
    """Old partitions go whole. Running it again must not eat into those that it keeps."""

    name = "delete-partitions"
    _uses_trash = True
    _takes_directories = True

    def _choose_names(self) -> tuple[list[str], list[str]]:
        days = sorted(self.random.sample(range(10, 29), 6))
        names = [f"in/dt=2001-01-{day}/{name}" for day in days for name in "ab"]
        return names[:-4], names[-4:]

    def _command(self, directory: str) -> list[str]:
        ages = ["--date-from", "dt=%F", "--older-than", "90d", "--keep-last", "2"]
        return ["delete", directory, "--glob", "dt=*", "--recursive", *ages]


class DfsRemove(Delete):
    name = "dfs-rm"
    _uses_trash = True

    def _command(self, directory: str) -> list[str]:
        return ["dfs", "-rm", "-f", f"{directory}/*/*.log"]

    def _reported(self, *statuses: str) -> set[str]:
        """The shell's lines are no JSON."""
        return set()

    def check_tidy(self) -> None:
        Workload.check_tidy(self)


class Restore(Workload):
    name = "restore"
    stores = ("hdfs",)
    does = frozenset({"changes", "names"})

    def prepare(self) -> Job:
        names = [f"{self.random.randrange(3)}/{number}" for number in range(30)]
        self.site.remote.touch(names)
        self._names = sorted(f"remote/{name}" for name in names)
        deleted = self.run_aside("delete", self.site.path("remote"), "--glob", "*/*")
        self.site.remote.remove("0")
        return Job(["restore"], [deleted.result.stdout])

    def check(self, done: bool) -> None:
        trashed, back = self.site.trashed(), self.site.names()
        assert sorted([*trashed, *back]) == self._names
        lines = (line for run in self.runs for line in run.lines)
        restored = {f"remote/{line['relative']}" for line in lines if line["status"] == "restored"}
        assert restored <= {*back}
        assert not done or sorted(restored) == self._names


WORKLOADS = (Delete, Trash, Retention, DfsRemove, Restore)
