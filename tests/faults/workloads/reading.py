"""Jobs that change nothing on the store."""

from faults.sites import HdfsSite, Job
from faults.workloads.base import Workload, summaries, summary


class List(Workload):
    name = "list"
    does = frozenset()
    _options: tuple[str, ...] = ("--recursive", "--only", "files")

    def prepare(self) -> Job:
        count = 2 * self.site.page_size + self.random.randrange(3)
        names = [f"paged/{number}" for number in range(count)]
        # However far listings run ahead, a chain of directories is entered one call after another.
        names += [f"{'deep/' * depth}{self.random.randrange(3)}/file" for depth in range(6)]
        self.site.remote.touch(names)
        self._expected = sorted(names, key=lambda name: name.split("/"))
        return Job([self.name, self.site.path("remote"), *self._options])

    def check(self, done: bool) -> None:
        printed = [line["relative"] for line in self.runs[-1].lines if line["type"] == "file"]
        assert printed == self._expected[: None if done else len(printed)]
        assert {*self.site.names()} == {f"remote/{name}" for name in self._expected}


class Info(List):
    name = "info"
    _options = ("--group", "none")

    def check(self, done: bool) -> None:
        super().check(done)
        if done:
            assert self.runs[-1].lines[-1]["files"] == len(self._expected)


class Extract(Workload):
    name = "extract"
    does = frozenset({"reads"})

    def prepare(self) -> Job:
        self._files = {f"remote/part-{n}": b"".join(self.rows(str(n), 400)) for n in range(2)}
        self.site.populate(self._files)
        return Job(["extract", self.site.path("remote")])

    def check(self, done: bool) -> None:
        printed = self.runs[-1].result.stdout
        expected = b"".join(self._files.values())
        assert summary(printed) == summary(expected[: None if done else len(printed)])
        assert self.site.names() == [*self._files]


class ExtractNew(Workload):
    """Each run has an output of its own. Those of the good runs must hold each new row once."""

    name = "extract-state"
    does = frozenset({"reads", "saves"})

    def prepare(self) -> Job:
        site = self.site
        self._new = b""
        self._outputs = 0
        site.populate({"remote/a": b"".join(self.rows("taken", 5))})
        self.run_aside(*self._command())
        if isinstance(site, HdfsSite):
            self._new = b"".join(self.rows("grown", 5))
            site.oracle.append(site.path("remote/a"), self._new)
        files = {f"remote/{name}": b"".join(self.rows(name, 400)) for name in "bc"}
        site.populate(files)
        self._new += b"".join(files.values())
        return self.again()

    def _command(self) -> list[str]:
        return ["extract", self.site.path("remote"), "--state", str(self.site.directory / "state")]

    def again(self) -> Job:
        self._outputs += 1
        return Job([*self._command(), "--output", self.site.local.path(str(self._outputs))])

    def rival(self) -> Job:
        return self.again()

    def check(self, done: bool) -> None:
        outputs = self.site.local.files()
        taken = {}
        for run in self.runs:
            name = run.job.arguments[-1].rpartition("/")[2]
            if run.result.status == 0:
                taken[name] = outputs[name]
            elif name in outputs:
                assert summary(outputs[name]) in (summary(self._new), summary(b""))
        given = [data for data in summaries(taken).values() if data != summary(b"")]
        assert given == [summary(self._new)] or not (given or done)


WORKLOADS = (List, Info, Extract, ExtractNew)
