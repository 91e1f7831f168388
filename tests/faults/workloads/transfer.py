"""Jobs that put whole files in place, and perhaps take their sources away."""

import base64
import json
from abc import abstractmethod
from collections import Counter
from typing import ClassVar

from faults.sites import BLOCK_SIZE, HdfsSite, Job
from faults.workloads.base import Workload, summaries, summary

_UP = frozenset({"writes", "changes", "names"})
_DOWN = frozenset({"reads", "saves"})
_IN_PLACE = ("written", "copied", "moved", "skipped", "trashed", "deleted")


class Transfer(Workload):
    """Each target holds what it held, or all of its source. No source goes before that."""

    does = _UP
    #: The two directories. With no source, the bytes come from standard input.
    source: ClassVar[str | None] = "local/from"
    target: ClassVar[str] = "remote/to"
    moves: ClassVar[bool] = False
    #: Whether some of the targets are there already.
    replaces: ClassVar[bool] = False
    #: Whether only one run may say that it wrote a file.
    is_exclusive: ClassVar[bool] = False

    def prepare(self) -> Job:
        self.new = self.make_files()
        stale = [*self.new][::2] if self.replaces else []
        self._old = {name: b"the old " + name.encode() for name in stale}
        self._bystanders = {f"{self.target}/bystander": b"", f"{self.target}-bystander": b""}
        self.site.populate(self._bystanders)
        self.site.populate({f"{self.target}/{name}": data for name, data in self._old.items()})
        if self.source:
            self.site.populate({f"{self.source}/{name}": data for name, data in self.new.items()})
        return self.command(self.site.path(self.source or "local"), self.site.path(self.target))

    def make_files(self) -> dict[str, bytes]:
        sizes = [100, 9000, 30_000, 2 * BLOCK_SIZE]
        self.random.shuffle(sizes)
        return {
            f"{'d/' * (n % 2)}{n}": self.random.randbytes(size + self.random.randrange(600))
            for n, size in enumerate(sizes)
        }

    @abstractmethod
    def command(self, source: str, target: str) -> Job: ...

    def reported(self, *statuses: str) -> Counter[str]:
        lines = (line for run in self.runs if run.job.arguments[0] != "dfs" for line in run.lines)
        chosen = (line for line in lines if line["status"] in statuses)
        return Counter(line.get("relative") or line["target"].split("/to/")[1] for line in chosen)

    def check(self, done: bool) -> None:
        found = summaries(self.site.files())
        reported = self.reported(*_IN_PLACE)
        self._in_place = {
            name
            for name in self.new
            if found.get(f"{self.target}/{name}") == summary(self.new[name])
        }
        for name, data in self.new.items():
            whole = summary(data)
            target = found.pop(f"{self.target}/{name}", summary(None))
            may_be_old = not done and name not in reported
            assert target == whole or (may_be_old and target == summary(self._old.get(name))), name
            assert target != whole or not self.site.is_open(f"{self.target}/{name}"), name
            if self.source:
                source = found.pop(f"{self.source}/{name}", None)
                if self.moves and (done or name in self.reported("moved", "trashed", "deleted")):
                    assert source is None, name
                assert source == whole or (self.moves and (source, target) == (None, whole)), name
        assert found == summaries(self._bystanders)
        if len(self.runs) == 1 and not self.moves:
            # `copy` says it only in the error when it cannot tell.
            in_doubt = self.runs[0].result.stdout.count(b'"code":"outcome-unknown"')
            assert len(self._in_place & {*self.reported("failed")}) <= in_doubt
        if self.is_exclusive:
            assert {*self.reported("written").values()} <= {1}
        if [run.result.status for run in self.runs] == [0] and self.job.arguments[0] != "dfs":
            assert reported == Counter(self.new.keys())

    def check_tidy(self) -> None:
        super().check_tidy()
        if self.job.arguments[0] != "dfs" and not self.moves:
            assert self._in_place == {*self.reported(*_IN_PLACE)}


class Create(Transfer):
    name = "write-create"
    source = None
    is_exclusive = True

    def make_files(self) -> dict[str, bytes]:
        return {"file": self.random.randbytes(4 * BLOCK_SIZE + self.random.randrange(9000))}

    def command(self, source: str, target: str) -> Job:
        mode = "overwrite" if self.replaces else "create"
        return Job(["write", f"{target}/file", "--mode", mode], [self.new["file"]])

    def again(self) -> Job:
        skip = [] if self.replaces else ["--if-exists", "skip"]
        return Job([*self.job.arguments, *skip], self.job.stdin)


class Overwrite(Create):
    name = "write-overwrite"
    replaces = True
    is_exclusive = False


class Upload(Create):
    """A file that is large enough to go up in parts, which are then joined."""

    name = "write-in-parts"
    source = "local/from"  # type: ignore[assignment]

    def make_files(self) -> dict[str, bytes]:
        self.site.layout["block_size"] = 1 << 19
        size = 1 << 21 if isinstance(self.site, HdfsSite) else 8 << 20
        return {"file": self.random.randbytes(size + self.random.randint(1, 9000))}

    def command(self, source: str, target: str) -> Job:
        return Job([*super().command(source, target).arguments, "--body-from", f"{source}/file"])


class CreateEach(Create):
    name = "write-messages"

    def make_files(self) -> dict[str, bytes]:
        return Transfer.make_files(self)

    def command(self, source: str, target: str) -> Job:
        bodies = ((name, base64.b64encode(data).decode()) for name, data in self.new.items())
        lines = (json.dumps({"relative": name, "body_base64": body}) for name, body in bodies)
        arguments = ["write", target + "/${relative}", "--stdin", "--mode", "create"]
        return Job(arguments, ["\n".join([*lines, ""]).encode()])


class CopyUp(Transfer):
    name = "copy-up"

    def command(self, source: str, target: str) -> Job:
        options = ["--update"] * self.replaces + ["--move"] * self.moves
        return Job(["copy", source, target, *options])

    def check(self, done: bool) -> None:
        super().check(done)
        if done and len(self.runs) > 1 and not self.moves and self.runs[-1].result.status == 0:
            Workload.check_tidy(self)  # A copy removes what a killed one left.


class CopyDown(CopyUp):
    name = "copy-down"
    does = _DOWN
    source = "remote/from"
    target = "local/to"


class UpdateUp(CopyUp):
    name = "copy-update-up"
    replaces = True


class UpdateDown(CopyDown):
    name = "copy-update-down"
    replaces = True


class Mirror(UpdateUp):
    """`--delete` takes what the source lacks, once all else has arrived."""

    name = "copy-delete-up"

    def prepare(self) -> Job:
        job = super().prepare()
        self._extra = f"{self.target}/bystander"
        return Job([*job.arguments, "--delete"])

    def reported(self, *statuses: str) -> Counter[str]:
        return super().reported(*({*statuses} - {"trashed", "deleted"})) - Counter(["bystander"])

    def check(self, done: bool) -> None:
        if has_gone := self._extra not in self.site.names():
            self._bystanders.pop(self._extra, None)
        super().check(done)
        assert has_gone or not done
        assert self._in_place == {*self.new} or not has_gone


class MoveUp(CopyUp):
    name = "copy-move-up"
    moves = True


class MoveDown(CopyDown):
    name = "copy-move-down"
    does = _DOWN | {"changes"}
    moves = True

    def again(self) -> Job | None:
        """In a bucket, a run that is stopped after its last file leaves no source to name."""
        return self.job if self.site.remote.exists("from") else None


class DfsPut(Transfer):
    name = "dfs-put"
    replaces = True
    _verb: ClassVar[tuple[str, ...]] = ("-put", "-f")

    def make_files(self) -> dict[str, bytes]:
        return {name.replace("/", "-"): data for name, data in super().make_files().items()}

    def command(self, source: str, target: str) -> Job:
        return Job(["dfs", *self._verb, *(f"{source}/{name}" for name in self.new), target])


class DfsGet(DfsPut):
    name = "dfs-get"
    does = _DOWN
    source = "remote/from"
    target = "local/to"
    _verb = ("-get", "-f")


class DfsMove(DfsPut):
    name = "dfs-mv"
    does = frozenset({"changes"})
    source = "remote/from"
    moves = True
    replaces = False
    _verb = ("-mv",)

    def again(self) -> Job | None:
        """`-mv` refuses sources that have gone, and one that a bucket holds in both places."""
        if not any(name.startswith("remote/from/") for name in self.site.names()):
            return None
        return Job(["copy", self.site.path("remote/from"), self.site.path("remote/to"), "--move"])


class Archive(Transfer):
    """A job file, which deletes each file once another step has stored it."""

    name = "run"
    does = _UP | {"reads"}
    source = "remote/from"
    moves = True

    def command(self, source: str, target: str) -> Job:
        store = {"path": target + "/${relative}", "body-from": "${path}", "mode": "overwrite"}
        steps = [
            {"name": "find", "list": {"path": source, "recursive": True, "only": "files"}},
            {"name": "store", "from": "find", "write": store},
            {"name": "purge", "from": "store.original", "delete": {}},
        ]
        self.site.remote.mkdir("from")  # In a bucket it would go with its last file.
        (self.site.directory / "job.yaml").write_text(json.dumps({"steps": steps}))
        return Job(["run", "job.yaml"])

    def reported(self, *statuses: str) -> Counter[str]:
        """Each step's line about a file counts as one."""
        lines = (line for run in self.runs for line in run.lines)
        chosen = (line["path"] for line in lines if line.get("status") in statuses)
        return Counter({path.split("/from/")[1] for path in chosen})


WORKLOADS = (
    *(Create, Overwrite, Upload, CreateEach),
    *(CopyUp, CopyDown, UpdateUp, UpdateDown, Mirror, MoveUp, MoveDown),
    *(DfsPut, DfsGet, DfsMove, Archive),
)
