"""Runs the contestants of one workload in turn."""

import math
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from bench.contestant import Contestant, Failure, TooSlow
from bench.jobs import Job, Kind
from bench.results import CANNOT, Entry, Result, Role, Sample
from bench.workload import Workload
from tools.build import processors

#: A warm process repeats its warm-up this often, or for this many seconds.
_WARM_UP_RUNS = 5
_WARM_UP_SECONDS = 2
#: A peer's warm-up of this many seconds counts as a run. A command keeps nothing from one run to
#: the next, and howdah has warmed the server before it.
_LONG_WARM_RUN = 5
_LONG_COMMAND = 1
#: Seconds after which a peer gets no more runs: if it is well behind another peer, and at all.
_OUTSIDER_BUDGET = 2
_BUDGET = 8
_WELL_BEHIND = 1.5
#: The least and the most seconds that a peer's command is given.
_TIME_LIMITS = (8, 25)
_EMPTY_RUNS = 3


def wants_another_run(entry: Entry, result: Result) -> bool:
    if entry.note:
        return False
    if entry.role in (Role.HOWDAH, Role.TENTH) or entry.is_probe or not entry.samples:
        return True
    spent = sum(sample.wall for sample in entry.samples)
    if entry.role == Role.FLOOR:
        return spent < _OUTSIDER_BUDGET
    rivals = [peer for peer in result.measured(Role.PEER) if peer.warm <= entry.warm]
    is_outsider = entry.wall > _WELL_BEHIND * min(peer.wall for peer in rivals)
    return spent < (_OUTSIDER_BUDGET if is_outsider else _BUDGET)


def time_limit(fastest: float) -> int:
    """For a peer's command, when the fastest of them so far took so many seconds."""
    least, most = _TIME_LIMITS
    return math.ceil(min(max(_WELL_BEHIND * fastest, least), most))


@dataclass
class _Lane:
    """One contestant's runs of one workload."""

    workload: Workload
    contestant: Contestant
    entry: Entry
    #: The least time of any run, warm-ups included.
    best: float = math.inf
    last_job: Job | None = None

    def run(self, lanes: Sequence["_Lane"]) -> Sample | None:
        """None if the contestant is out of this workload; its entry then says why."""
        try:
            sample = self._checked_run(lanes)
        except (Failure, TooSlow) as error:
            self.entry.samples.clear()
            self.entry.failed = isinstance(error, Failure)
            self.entry.note = f"FAILED: {error}" if self.entry.failed else str(error)
            if not self.entry.failed:
                self.contestant.too_slow_at.add(self.workload.kind)
            return None
        self.best = min(self.best, sample.wall)
        return sample

    def warm_up(self, lanes: Sequence["_Lane"]) -> None:
        warm = self.contestant.warm
        long: float = _LONG_WARM_RUN if warm else _LONG_COMMAND
        if self.contestant.starts_cold:
            long = math.inf
        deadline = time.monotonic() + _WARM_UP_SECONDS
        for _ in range(_WARM_UP_RUNS if warm and not self.workload.stage.quick else 1):
            sample = self.run(lanes)
            if sample and self.entry.role == Role.PEER and sample.wall >= long:
                self.entry.samples.append(sample)
            if not sample or time.monotonic() > deadline:
                return

    def time_start_up(self) -> None:
        """By listing the root of the store that the workload used."""
        if self.last_job and self.entry.samples and Kind.LIST in self.contestant.kinds:
            empty = replace(self.last_job, kind=Kind.LIST, source="/", options={})
            runs = (self.contestant.run(empty) for _ in range(_EMPTY_RUNS))
            self.entry.start_up = median(run.sample.wall for run in runs)

    def _checked_run(self, lanes: Sequence["_Lane"]) -> Sample:
        workload = self.workload
        job = self.last_job = workload.prepare()
        if self.entry.role == Role.PEER:
            rivals = [each for each in lanes if each.entry.role == Role.PEER]
            fastest = min((each.best for each in rivals if not each.entry.warm), default=math.inf)
            job = replace(job, time_limit=time_limit(fastest))
        os.sync()  # Or this run would pay for what the last one left unwritten.
        before = workload.stage.server_cpu()
        run = self.contestant.run(job)
        server_cpu = workload.stage.server_cpu() - before
        if not self.contestant.is_checked(job):
            return replace(run.sample, server_cpu=server_cpu)
        workload.check(job, run)
        return replace(run.sample, server_cpu=server_cpu, stored=workload.stored(job))


def _lanes(workload: Workload, contestants: Sequence[Contestant]) -> list[_Lane]:
    lanes = []
    for each in contestants:
        entry = Entry(each.name, each.role, each.warm, is_probe=each.is_probe)
        if workload.kind not in each.kinds:
            entry.note = CANNOT
        elif workload.kind in each.too_slow_at:
            entry.note = "not run: stopped in an easier row"
        lanes.append(_Lane(workload, each, entry))
        if workload.tenth:
            lanes.append(_Lane(workload.tenth, each, Entry(f"{each.name}, a tenth", Role.TENTH)))
    return lanes


def measure(workload: Workload, contestants: Sequence[Contestant], repeats: int) -> Result:
    """A round of warm-ups, which also warms the server, then up to `repeats` measured rounds."""
    lanes = _lanes(workload, contestants)
    result = Result([lane.entry for lane in lanes], processors())
    for lane in lanes:
        is_plain_floor = lane.entry.role == Role.FLOOR and not lane.entry.is_probe
        if lane.workload.warms_up and not lane.entry.note and not is_plain_floor:
            lane.warm_up(lanes)
    for number in range(repeats):
        # Turn about, so that nobody always follows the same neighbour.
        for lane in lanes[:: -1 if number % 2 else 1]:
            if len(lane.entry.samples) > number or not wants_another_run(lane.entry, result):
                continue
            if sample := lane.run(lanes):
                lane.entry.samples.append(sample)
    if len(result.measured(Role.HOWDAH)) > 1:
        for lane in lanes:
            if lane.entry.role == Role.HOWDAH:
                lane.time_start_up()
    return result
