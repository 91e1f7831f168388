"""What howdah aims for, and whether a result meets it."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Protocol

from bench.results import Result, Role

MB = 1_000_000
#: Where the server or the disk is the limit: this near to it, at this share of the peer's CPU.
_FLOOR_MARGIN = 1.1
_FLOOR_CPU_SHARE = 0.5
#: The contestants that use Hadoop's own client.
JAVA = frozenset({"hdfs-dfs", "java-api", "java-batched", "spark"})


class Status(StrEnum):
    MET = "met"
    AT_FLOOR = "met at the floor"
    NOT_MET = "not met"
    BEHIND = "not met, behind"
    NOT_MEASURED = "not measured"


class Topic(StrEnum):
    SPEED = auto()
    INTERFACES = auto()
    MEMORY = auto()
    CALLS = auto()


@dataclass(frozen=True)
class Verdict:
    target: str
    status: Status = Status.NOT_MEASURED
    measured: str = ""
    topic: Topic = Topic.SPEED


class Target(Protocol):
    def judge(self, result: Result) -> Verdict: ...


def _status(met: bool) -> Status:
    return Status.MET if met else Status.NOT_MET


@dataclass(frozen=True)
class Faster:
    """At least `times` as fast as the named peer, or as every peer."""

    times: float
    peer: str = ""

    def judge(self, result: Result) -> Verdict:
        target = f"{self.times:g}x {self.peer or 'the fastest peer'}"
        if self == NOT_BEHIND:
            target = "behind no peer"
        if not (match := result.closest_match(self.peer)):
            return Verdict(target)
        probed = result.probe_match()
        near_floor = (probed or match).ours.wall <= _FLOOR_MARGIN * result.floor()
        if match.speedup >= self.times:
            status = Status.MET
        elif match.speedup < 1:
            status = Status.BEHIND
        elif near_floor and match.cpu_share <= _FLOOR_CPU_SHARE:
            status = Status.AT_FLOOR
        else:
            status = Status.NOT_MET
        measured = f"{match.speedup:.2f}x {match.peer.name}"
        if probed and not self.peer:
            measured += f"; {1 / probed.speedup:.2f} of the probe's time"
            if match.speedup < self.times:
                measured += f", {match.cpu_share:.0%} of the peer's CPU"
        return Verdict(target, status, measured)


@dataclass(frozen=True)
class EvenInterfaces:
    """No interface of howdah's takes over `times` as long as its best, each less its start-up."""

    times: float

    def judge(self, result: Result) -> Verdict:
        target = f"interfaces within {self.times - 1:.0%}"
        net = {entry.name: entry.wall - entry.start_up for entry in result.measured(Role.HOWDAH)}
        if len(net) < 2 or min(net.values()) <= 0:
            return Verdict(target)
        best, *_, worst = sorted(net, key=net.__getitem__)
        ratio = net[worst] / net[best]
        measured = f"{worst} {ratio - 1:.0%} behind {best}"
        return Verdict(target, _status(ratio <= self.times), measured, Topic.INTERFACES)


@dataclass(frozen=True)
class NearFloor:
    """At most `times` as long as the quickest Role.FLOOR."""

    times: float

    def judge(self, result: Result) -> Verdict:
        target = f"within {self.times:g}x of the limit"
        ours, floors = result.measured(Role.HOWDAH), result.measured(Role.FLOOR)
        if not (ours and floors):
            return Verdict(target)
        ratio = ours[0].wall / min(floor.wall for floor in floors)
        return Verdict(target, _status(ratio <= self.times), f"{ratio:.2f}x")


@dataclass(frozen=True)
class LessCpu:
    """At most `share` of the fastest peer's client CPU."""

    share: float

    def judge(self, result: Result) -> Verdict:
        target = f"{self.share:.0%} of its CPU"
        if not (match := result.closest_match()):
            return Verdict(target)
        return Verdict(target, _status(match.cpu_share <= self.share), f"{match.cpu_share:.0%}")


@dataclass(frozen=True)
class NoLarger:
    """Output at most `times` the size of the fastest peer's."""

    times: float

    def judge(self, result: Result) -> Verdict:
        target = f"{self.times:.0%} of its size"
        if not (match := result.closest_match()):
            return Verdict(target)
        ratio = match.ours.stored / match.peer.stored
        return Verdict(target, _status(ratio <= self.times), f"{ratio:.0%}")


@dataclass(frozen=True)
class Memory:
    """The command's peak resident memory. A warm process also holds what earlier jobs left."""

    megabytes: int

    def judge(self, result: Result) -> Verdict:
        target = f"{self.megabytes} MB of memory"
        peaks = [entry.peak_memory for entry in result.measured(Role.HOWDAH) if not entry.warm]
        if not peaks:
            return Verdict(target)
        peak = max(peaks) / MB
        return Verdict(target, _status(peak <= self.megabytes), f"{peak:.0f} MB", Topic.MEMORY)


@dataclass(frozen=True)
class Scales:
    """At most `times` as long as on a tenth of the input."""

    times: float

    def judge(self, result: Result) -> Verdict:
        target = f"{self.times:g} times as long as a tenth"
        whole, tenth = result.measured(Role.HOWDAH), result.measured(Role.TENTH)
        if not (whole and tenth):
            return Verdict(target)
        ratio = whole[0].wall / tenth[0].wall
        return Verdict(target, _status(ratio <= self.times), f"{ratio:.1f} times")


class NoMoreCalls:
    """No interface of howdah's asks the NameNode more often than Java does on equal terms.

    The command meets Hadoop's shell, and the library the thriftiest use of Hadoop's API. An upload
    in parts needs calls for each part, and is not judged.
    """

    def judge(self, result: Result) -> Verdict:
        target = "no more NameNode calls than Java"
        ours = [entry for entry in result.measured(Role.HOWDAH) if entry.calls]
        javas = [peer for peer in result.measured(Role.PEER) if peer.name in JAVA and peer.calls]
        pairs = [(one, java) for one in ours for java in javas if one.warm == java.warm]
        pairs = pairs or [(one, java) for one in ours for java in javas]
        if not pairs or any("Concat" in one.calls for one in ours):
            return Verdict(target)
        one, java = max(pairs, key=lambda pair: pair[0].call_count / pair[1].call_count)
        measured = f"{one.name} {one.call_count:,}, {java.name} {java.call_count:,}"
        return Verdict(target, _status(one.call_count <= java.call_count), measured, Topic.CALLS)


#: For any transfer, extract or load, whatever its size.
STREAMING_MEMORY = Memory(256)
#: For a million entries, and for the same in the formats that put totals before contents.
WALKING_MEMORY = Memory(50)
HOLDING_MEMORY = Memory(250)
NOT_BEHIND = Faster(1)
EVEN_INTERFACES = EvenInterfaces(1.2)
