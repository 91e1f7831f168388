"""Runs the contestants of one workload in turn."""

import math
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from bench import namenode
from bench.contestant import Contestant, Failure, Run, TooSlow
from bench.jobs import Job, Kind
from bench.page_cache import PageCache
from bench.results import CANNOT, Entry, Result, Role, Sample
from bench.targets import Faster
from bench.workload import Workload
from tools.build import processors

#: A warm process repeats its warm-up this often, or for this many seconds; a JVM for longer.
_WARM_UP_RUNS = 5
_WARM_UP_SECONDS = 0.5
_COMPILING_SECONDS = 2
#: A peer's warm-up of this many seconds counts as a run, if it is a JVM and if it is not. The
#: others keep nothing from one run to the next, and howdah has warmed the server before them.
_LONG_COMPILING_RUN = 5
_LONG_RUN = 1
#: Seconds after which a peer gets no more runs: if it cannot change the verdict, and at all.
_OUTSIDER_BUDGET = 2
_BUDGET = 8
_WELL_BEHIND = 1.5
#: The least and the most seconds that a peer's command is given.
_TIME_LIMITS = (6, 25)
_EMPTY_RUNS = 3


def wants_another_run(entry: Entry, result: Result, lead: float = math.inf) -> bool:
    """`lead` is what the workload's target asks of howdah."""
    if entry.note:
        return False
    if entry.role in (Role.HOWDAH, Role.TENTH) or entry.is_probe or not entry.samples:
        return True
    spent = sum(sample.wall for sample in entry.samples)
    if entry.role == Role.FLOOR:
        return spent < _OUTSIDER_BUDGET
    rivals = [peer for peer in result.measured(Role.PEER) if peer.warm <= entry.warm]
    is_outsider = entry.wall > _WELL_BEHIND * min(peer.wall for peer in rivals)
    match = result.match(entry)
    is_hopeless = match is not None and match.speedup > 2 * lead
    return spent < (_OUTSIDER_BUDGET if is_outsider or is_hopeless else _BUDGET)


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
    page_cache: PageCache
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
        contestant = self.contestant
        twins = [each.best for each in lanes if each.entry.name == contestant.twin]
        if twins and _OUTSIDER_BUDGET < twins[0] < math.inf:
            self.entry.note = f"not run: start-up is a trifle of {contestant.twin}'s time"
            return
        long: float = _LONG_COMPILING_RUN if contestant.compiles else _LONG_RUN
        if contestant.starts_cold:
            long = math.inf
        seconds = _COMPILING_SECONDS if contestant.compiles else _WARM_UP_SECONDS
        deadline = time.monotonic() + seconds
        for _ in range(_WARM_UP_RUNS if contestant.warm and not self.workload.stage.quick else 1):
            sample = self.run(lanes)
            if sample and self.entry.role == Role.PEER and sample.wall >= long:
                self.entry.samples.append(sample)
            if not sample or time.monotonic() > deadline:
                return

    def needs_warm_up(self, lanes: Sequence["_Lane"]) -> bool:
        """The first of howdah's commands warms the server and the program for the others."""
        entry = self.entry
        if not self.workload.warms_up or entry.note:
            return False
        if entry.role == Role.HOWDAH:
            return entry.warm or self is lanes[0]
        return entry.role != Role.FLOOR or entry.is_probe

    def time_start_up(self) -> None:
        """By listing the root of the store that the workload used, with no delay added."""
        if self.last_job and self.entry.samples and Kind.LIST in self.contestant.kinds:
            empty = replace(self.last_job, kind=Kind.LIST, source="/", options={})
            runs = (self.contestant.run(empty) for _ in range(_EMPTY_RUNS))
            self.entry.start_up = median(run.sample.wall for run in runs)

    def _checked_run(self, lanes: Sequence["_Lane"]) -> Sample:
        workload, is_first = self.workload, self.last_job is None
        job = self.last_job = workload.prepare()
        if self.entry.role == Role.PEER:
            rivals = [each for each in lanes if each.entry.role == Role.PEER]
            fastest = min((each.best for each in rivals if not each.entry.warm), default=math.inf)
            job = replace(job, time_limit=time_limit(fastest))
        cluster = workload.stage.cluster
        # Only once, so that reading the metrics has little chance to disturb a measured run.
        if is_first and job.url.startswith("hdfs:") and namenode.counts_calls(cluster):
            before = namenode.calls(cluster)
            run = self._timed_run(job)
            self.entry.calls = dict(namenode.calls(cluster) - before)
        else:
            run = self._timed_run(job)
        if not self.contestant.is_checked(job):
            return run.sample
        workload.check(job, run)
        return replace(run.sample, stored=workload.stored(job))

    def _timed_run(self, job: Job) -> Run:
        os.sync()  # Or this run would pay for what the last one left unwritten.
        with self.page_cache.readied(), self.workload.conditions():
            before = self.workload.stage.server_cpu()
            run = self.contestant.run(job)
            server_cpu = self.workload.stage.server_cpu() - before
        return replace(run, sample=replace(run.sample, server_cpu=server_cpu))


def _lanes(workload: Workload, contestants: Sequence[Contestant]) -> list[_Lane]:
    lanes, page_cache = [], PageCache()
    for each in contestants:
        entry = Entry(each.name, each.role, each.warm, is_probe=each.is_probe)
        if workload.kind not in each.kinds:
            entry.note = CANNOT
        elif workload.kind in each.too_slow_at:
            entry.note = "not run: stopped in an easier row"
        lanes.append(_Lane(workload, each, entry, page_cache))
        if workload.tenth:
            tenth = Entry(f"{each.name}, a tenth", Role.TENTH)
            lanes.append(_Lane(workload.tenth, each, tenth, PageCache()))
    return lanes


def _warm_up(lanes: Sequence[_Lane]) -> None:
    for lane in lanes:
        if lane.needs_warm_up(lanes):
            lane.warm_up(lanes)
        if lane.entry.role == Role.TENTH:
            lanes[0].page_cache.demand = 10 * lane.page_cache.demand


def measure(workload: Workload, contestants: Sequence[Contestant], repeats: int) -> Result:
    """A round of warm-ups, which also warms the server, then up to `repeats` measured rounds."""
    lanes = _lanes(workload, contestants)
    result = Result([lane.entry for lane in lanes], processors())
    leads = [each.times for each in workload.targets if isinstance(each, Faster) and not each.peer]
    _warm_up(lanes)
    for number in range(repeats):
        # Turn about, so that nobody always follows the same neighbour.
        for lane in lanes[:: -1 if number % 2 else 1]:
            lead = math.inf if lane.contestant.starts_cold else max(leads, default=math.inf)
            if len(lane.entry.samples) > number or not wants_another_run(lane.entry, result, lead):
                continue
            if sample := lane.run(lanes):
                lane.entry.samples.append(sample)
    if len(result.measured(Role.HOWDAH)) > 1:
        for lane in lanes:
            if lane.entry.role == Role.HOWDAH:
                lane.time_start_up()
    return result
