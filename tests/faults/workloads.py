"""Jobs for the real command, each with a model of what it must leave behind."""

import hashlib
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping
from random import Random
from typing import ClassVar

from harness.command import Input, Result
from harness.oracle import Layout
from harness.places import HdfsPlace
from harness.profiles import PAGE_SIZE

BLOCK_SIZE = 1 << 20
#: Enough for one of four DataNodes to be the first in line for at least two blocks.
BLOCKS = 5


def _summary(data: bytes) -> str:
    """Stands for the data in a comparison, so that a failure does not print megabytes."""
    return f"{len(data)} bytes, sha256 {hashlib.sha256(data).hexdigest()}"


def _csv(random: Random) -> bytes:
    rows = (f"{number},{random.randbytes(50).hex()}\n" for number in range(BLOCKS * 10_500))
    return "".join(rows).encode()


class Workload(ABC):
    """Making one prepares its files. All its choices come from `random`."""

    #: For each method, how many calls are sure to succeed. A fault may strike at any of them.
    calls: ClassVar[Mapping[str, int]]
    #: The method after each of whose `calls` the job still needs a NameNode.
    midway: ClassVar[str]
    #: Whether it moves BLOCKS blocks or more, and which way.
    reads: ClassVar[bool] = False
    writes: ClassVar[bool] = False

    def __init__(self, place: HdfsPlace, random: Random, replication: int) -> None:
        self.place = place
        #: For the files of several blocks that it prepares.
        self.layout = Layout(block_size=BLOCK_SIZE, replication=replication)
        self.stdin: Input = b""
        self.arguments = self.prepare(random)

    @abstractmethod
    def prepare(self, random: Random) -> list[str]:
        """Returns the command's arguments, in which paths are bare."""

    @abstractmethod
    def check_done(self, result: Result) -> None:
        """The command said that it succeeded: all is as if nothing had gone wrong."""

    @abstractmethod
    def check_harmless(self, result: Result) -> None:
        """The command said that it failed: what it printed is true, and nothing was lost."""

    def check_files(self, expected: Mapping[str, bytes], directory: str = "") -> None:
        """The directory holds exactly these files, and the NameNode has closed them all."""
        found = {name: _summary(data) for name, data in self.place.files(directory).items()}
        assert found == {name: _summary(data) for name, data in expected.items()}
        root = self.place.path(directory)
        assert all(self.place.oracle.is_closed(f"{root}/{name}") for name in expected)


class Walk(Workload):
    # However far listings run ahead, a chain of directories is entered one call after another.
    _DEPTH = 20
    calls = {"getBatchedListing": _DEPTH - 2, "getListing": 3}
    midway = "getBatchedListing"

    def prepare(self, random: Random) -> list[str]:
        names = [f"paged/{number}" for number in range(3 * PAGE_SIZE + random.randrange(3))]
        for depth in range(self._DEPTH):
            names += [f"{'deep/' * depth}{each}/file" for each in range(random.randint(1, 3))]
        self.place.touch(names)
        self._expected = [
            entry.path for entry in self.place.oracle.list(self.place.path(), recursive=True)
        ]
        return ["list", self.place.path(), "--recursive"]

    def check_done(self, result: Result) -> None:
        assert [*map(self.place.path, result.column("relative"))] == self._expected

    def check_harmless(self, result: Result) -> None:
        printed = [*map(self.place.path, result.column("relative"))]
        assert printed == self._expected[: len(printed)]


class Delete(Workload):
    calls = {"delete": 100}
    midway = "delete"
    _options: ClassVar[tuple[str, ...]] = ("--permanent",)
    _status = "deleted"

    def prepare(self, random: Random) -> list[str]:
        self._doomed = sorted(f"{random.randrange(4)}/{number}.log" for number in range(200))
        self._kept = {f"{random.randrange(4)}/{number}.csv" for number in range(20)}
        self.place.touch([*self._doomed, *self._kept])
        return ["delete", self.place.path(), "--glob", "**.log", *self._options]

    def check_done(self, result: Result) -> None:
        assert sorted(result.column("relative")) == self._doomed
        assert set(result.column("status")) == {self._status}
        assert self._remaining() == self._kept

    def check_harmless(self, result: Result) -> None:
        gone = {line["relative"] for line in result.lines if line["status"] == self._status}
        remaining = self._remaining()
        assert self._kept <= remaining and not gone & remaining

    def _remaining(self) -> set[str]:
        return {name for name in self.place.tree() if not name.endswith("/")}


class Trash(Delete):
    calls = {"rename2": 100}
    midway = "rename2"
    _options = ()
    _status = "trashed"

    def check_done(self, result: Result) -> None:
        super().check_done(result)
        assert self._trashed() == self._doomed

    def check_harmless(self, result: Result) -> None:
        super().check_harmless(result)
        assert sorted([*self._trashed(), *self._remaining() - self._kept]) == self._doomed

    def _trashed(self) -> list[str]:
        entries = self.place.oracle.list(self.place.trash(), recursive=True)
        paths = (entry.path for entry in entries if entry.type == "file")
        return sorted(path.removeprefix(self.place.trash() + "/") for path in paths)


class Create(Workload):
    calls = {"create": 1, "addBlock": BLOCKS, "complete": 1, "rename2": 1}
    midway = "addBlock"
    writes = True

    def prepare(self, random: Random) -> list[str]:
        self.stdin = self._body = random.randbytes(BLOCKS * BLOCK_SIZE + random.randrange(100_000))
        return ["write", self.place.path("file"), "--mode", "create"]

    def check_done(self, result: Result) -> None:
        assert result.column("status") == ["written"]
        self.check_files({"file": self._body})

    def check_harmless(self, result: Result) -> None:
        assert "written" not in result.column("status")
        if self.place.exists("file"):
            assert _summary(self.place.read("file")) == _summary(self._body)


class Upload(Create):
    """A file of several blocks, which goes up in four parts that are then joined."""

    calls = {"create": 4, "addBlock": BLOCKS, "complete": 4, "concat": 1}

    def prepare(self, random: Random) -> list[str]:
        arguments = super().prepare(random)
        assert isinstance(self.stdin, bytes)
        self._source = tempfile.NamedTemporaryFile()  # noqa: SIM115 (it goes with the workload)
        self._source.write(self.stdin)
        self._source.flush()
        self.stdin = b""
        return [*arguments, "--body-from", f"file:{self._source.name}"]


class Append(Workload):
    calls = {"append": 1, "updatePipeline": 1, "addBlock": BLOCKS, "complete": 1}
    midway = "addBlock"
    writes = True

    def prepare(self, random: Random) -> list[str]:
        self._before = random.randbytes(random.randrange(1, 5000))
        self.place.oracle.write(self.place.path("log"), self._before, **self.layout)
        self.stdin = random.randbytes((BLOCKS + 1) * BLOCK_SIZE)
        self._after = self._before + self.stdin
        return ["write", self.place.path("log"), "--mode", "append"]

    def check_done(self, result: Result) -> None:
        assert result.column("status") == ["written"]
        self.check_files({"log": self._after})

    def check_harmless(self, result: Result) -> None:
        content = self.place.read("log")
        assert len(content) >= len(self._before)
        assert _summary(content) == _summary(self._after[: len(content)])


class Copy(Workload):
    _FILES = 24
    calls = {"create": _FILES, "addBlock": _FILES, "complete": _FILES, "rename2": _FILES}
    midway = "create"

    def prepare(self, random: Random) -> list[str]:
        self._files = {
            f"{number % 3}/{number}": random.randbytes(random.randint(1, 20_000))
            for number in range(self._FILES)
        }
        self.stdin = [{"relative": name} for name in self._files]
        self.place.populate({f"from/{name}": data for name, data in self._files.items()})
        source, target = (self.place.path(f"{side}/${{relative}}") for side in ("from", "to"))
        return ["write", target, "--stdin", "--body-from", source, "--mode", "create"]

    def check_done(self, result: Result) -> None:
        assert result.column("relative") == list(self._files)
        assert set(result.column("status")) == {"written"}
        self.check_files(self._files, "to")

    def check_harmless(self, result: Result) -> None:
        written = {line["relative"] for line in result.lines if line["status"] == "written"}
        for name, data in self._files.items():
            if name in written or self.place.exists(f"to/{name}"):
                assert _summary(self.place.read(f"to/{name}")) == _summary(data)


class Extract(Workload):
    calls = {"getListing": 1}
    midway = "getListing"
    reads = True

    def prepare(self, random: Random) -> list[str]:
        self._rows = _csv(random)
        self.place.oracle.write(self.place.path("part-0"), self._rows, **self.layout)
        return ["extract", self.place.path()]

    def check_done(self, result: Result) -> None:
        assert _summary(result.stdout) == _summary(self._rows)

    def check_harmless(self, result: Result) -> None:
        assert _summary(result.stdout) == _summary(self._rows[: len(result.stdout)])


class Load(Workload):
    _PARTS = 2
    calls = {"create": _PARTS, "addBlock": BLOCKS, "complete": _PARTS, "rename2": 1}
    midway = "addBlock"
    writes = True

    def prepare(self, random: Random) -> list[str]:
        self.stdin = self._rows = _csv(random)
        return ["load", self.place.path("table"), "--parts", str(self._PARTS)]

    def check_done(self, result: Result) -> None:
        parts = {name: data for name, data in self.place.files("table").items() if "part-" in name}
        assert len(parts) == self._PARTS
        rows = b"".join(sorted(b"".join(parts.values()).splitlines(keepends=True)))
        assert _summary(rows) == _summary(b"".join(sorted(self._rows.splitlines(keepends=True))))
        self.check_files(
            {f"table/{name}": data for name, data in (parts | {"_SUCCESS": b""}).items()}
        )

    def check_harmless(self, result: Result) -> None:
        if self.place.exists("table/_SUCCESS"):
            self.check_done(result)
        else:
            assert not [name for name in self.place.tree() if name.startswith("table/part-")]


WORKLOADS: tuple[type[Workload], ...] = (
    Walk,
    Delete,
    Trash,
    Create,
    Upload,
    Append,
    Copy,
    Extract,
    Load,
)
