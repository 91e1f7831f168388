"""Jobs that append numbered records, each of which must end up in its file once."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from faults.sites import Job, is_hidden
from faults.workloads.base import INTRUSION, Workload


@dataclass(frozen=True)
class Record:
    number: int
    file: str
    #: It starts with the only `<` in it, so one that was cut short can be told.
    body: bytes


class Append(Workload):
    """Plain input. After a failure the user sends what the file does not have yet."""

    name = "write-append"
    does = frozenset({"writes", "changes"})
    _files: tuple[str, ...] = ("remote/log",)

    def prepare(self) -> Job:
        self._before = {
            name: self.random.randbytes(self.random.randint(1, 900)).hex().encode()
            for name in self._files
        }
        self.site.populate(self._before)
        self._records = [
            Record(number, self.random.choice(self._files), self._body(number))
            for number in range(24)
        ]
        self._stored: set[int] = set()
        return self._command(self._records)

    def _body(self, number: int) -> bytes:
        pad = self.random.randbytes(self.random.randint(4000, 6000)).hex()
        return f"<{number}:{pad}\n".encode()

    def _command(self, records: Sequence[Record]) -> Job:
        data = b"".join(record.body for record in records)
        return Job(["write", self.site.path(self._files[0]), "--mode", "append"], [data])

    def rival(self) -> Job:
        return Job(["write", self.site.path(self._files[0]), "--mode", "append"], [INTRUSION])

    def again(self) -> Job:
        return self._command([each for each in self._records if each.number not in self._stored])

    def check(self, done: bool) -> None:
        assert [name for name in self.site.names() if not is_hidden(name)] == [*self._files]
        self._stored = set()
        for name in self._files:
            if self.runs[-1].result.status == 0 and len(self.runs) == 1:
                assert not self.site.is_open(name)
            self.site.close_for_writer(name)
            self._check_file(name, self.site.read(name))
        self._check_reports()
        if done:
            assert len(self._stored) == len(self._records)

    def _check_file(self, name: str, content: bytes) -> None:
        rivals = [run for run in self.runs if run.job == self.rival() and run.result.status == 0]
        intrusions = self.site.intrusions[name] + (len(rivals) if name == self._files[0] else 0)
        assert content.count(INTRUSION) == intrusions
        before, *pieces = re.split(b"(?=<)", content.replace(INTRUSION, b""))
        assert before == self._before[name]
        own = {record.body: record.number for record in self._records if record.file == name}
        numbers = [own[piece] for piece in pieces if piece in own]
        assert numbers == sorted({*numbers}), f"{name} has records twice, or out of order"
        self._stored |= {*numbers}
        torn = [piece for piece in pieces if piece not in own]
        assert all(any(body.startswith(piece) for body in own) for piece in torn)
        assert len(torn) <= sum(run.result.status != 0 for run in self.runs)

    def _check_reports(self) -> None:
        assert self._stored == {*range(len(self._stored))}, "there is a gap"


class DfsAppend(Append):
    name = "dfs-appendToFile"

    def _command(self, records: Sequence[Record]) -> Job:
        source = self.site.directory / "records"
        source.write_bytes(b"".join(record.body for record in records))
        return Job(["dfs", "-appendToFile", str(source), self.site.path(self._files[0])])


class AppendEach(Append):
    """Messages for two files, which come in bursts and so are synced in several rounds."""

    name = "write-append-messages"
    _files = ("remote/a", "remote/b")

    def _command(self, records: Sequence[Record]) -> Job:
        messages = (
            {"number": each.number, "file": each.file.split("/")[1], "body": each.body.decode()}
            for each in records
        )
        lines = [json.dumps(message).encode() + b"\n" for message in messages]
        bursts = [b"".join(lines[:3]), b"".join(lines[3:6]), b"".join(lines[6:])]
        arguments = ["write", self.site.path("remote") + "/${file}", "--stdin"]
        return Job(arguments, [burst for burst in bursts if burst] or [b""])

    def _check_reports(self) -> None:
        lines = (line for run in self.runs for line in run.lines if "number" in line)
        last = {line["number"]: line["status"] for line in lines}
        assert {number for number in last if last[number] == "written"} <= self._stored
        assert not {number for number in last if last[number] == "failed"} & self._stored

    def check_tidy(self) -> None:
        """So that sending the messages without a line again doubles nothing."""
        super().check_tidy()
        assert self._stored <= {line["number"] for line in self.runs[-1].lines}


WORKLOADS = (Append, DfsAppend, AppendEach)
