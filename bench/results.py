"""Measurements, and the arithmetic that compares them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from statistics import median

#: The note of a contestant that has no way to do a job.
CANNOT = "cannot do this job"


class Role(StrEnum):
    HOWDAH = auto()
    PEER = auto()
    #: Shows what the machine allows: a probe, or something that does less than the job.
    FLOOR = auto()
    #: howdah on a tenth of the input.
    TENTH = auto()


@dataclass(frozen=True)
class Sample:
    """One run. Times are in seconds and sizes in bytes."""

    wall: float
    cpu: float
    peak_memory: int
    server_cpu: float = 0
    #: The size of what it wrote, where a target depends on that.
    stored: int = 0


@dataclass
class Entry:
    """One contestant's part in one workload."""

    name: str
    role: Role
    #: Whether it ran in a process that was already started and connected.
    warm: bool = False
    samples: list[Sample] = field(default_factory=list)
    is_probe: bool = False
    #: The seconds that it takes to do next to nothing in the same store.
    start_up: float = 0
    #: To the NameNode in one run, by method. Empty if they were not counted.
    calls: dict[str, int] = field(default_factory=dict)
    #: Why it has no figures, if it has none.
    note: str = ""
    #: It reported an error or gave a wrong result.
    failed: bool = False

    @property
    def wall(self) -> float:
        return self._median(lambda sample: sample.wall)

    @property
    def cpu(self) -> float:
        return self._median(lambda sample: sample.cpu)

    @property
    def server_cpu(self) -> float:
        return self._median(lambda sample: sample.server_cpu)

    @property
    def stored(self) -> float:
        return self._median(lambda sample: sample.stored)

    @property
    def call_count(self) -> int:
        return sum(self.calls.values())

    @property
    def peak_memory(self) -> int:
        """The highest of any run, since a limit must hold every time."""
        return max(sample.peak_memory for sample in self.samples)

    def _median(self, figure: Callable[[Sample], float]) -> float:
        return median(map(figure, self.samples))


@dataclass(frozen=True)
class Match:
    """howdah and one peer or probe, on equal terms."""

    ours: Entry
    peer: Entry

    @property
    def speedup(self) -> float:
        return self.peer.wall / self.ours.wall

    @property
    def cpu_share(self) -> float:
        return self.ours.cpu / self.peer.cpu


@dataclass(frozen=True)
class Result:
    """All the entries of one workload."""

    entries: list[Entry]
    processors: int

    def measured(self, *roles: Role) -> list[Entry]:
        return [entry for entry in self.entries if entry.samples and entry.role in roles]

    def match(self, peer: Entry) -> Match | None:
        """A warm peer meets the warm library if that ran; every other peer meets the command."""
        ours = [entry for entry in self.measured(Role.HOWDAH) if peer.warm or not entry.warm]
        return Match(max(ours, key=lambda entry: entry.warm), peer) if ours else None

    def closest_match(self, name: str = "") -> Match | None:
        """The match in which howdah does worst: against the named peer, or against any."""
        peers = [peer for peer in self.measured(Role.PEER) if name in ("", peer.name)]
        matches = filter(None, map(self.match, peers))
        return min(matches, key=lambda match: match.speedup, default=None)

    def probe_match(self) -> Match | None:
        """The match with a probe in which howdah does worst."""
        matches = (self.match(entry) for entry in self.measured(Role.FLOOR) if entry.is_probe)
        return min(filter(None, matches), key=lambda match: match.speedup, default=None)

    def floor(self) -> float:
        """A time that no client can beat: that of the probe.

        Without one, it is the least CPU time that the server spent on any contestant, spread over
        all processors, or else the time of the quickest Role.FLOOR if that is longer.
        """
        if probed := self.probe_match():
            return probed.peer.wall
        clients = self.measured(Role.HOWDAH, Role.PEER)
        server = min((entry.server_cpu for entry in clients), default=0) / self.processors
        return max(server, min((entry.wall for entry in self.measured(Role.FLOOR)), default=0))
