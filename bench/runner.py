"""Runs the contestants of one workload in turn."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace

from bench.contestant import Contestant, Failure, TooSlow
from bench.results import CANNOT, Entry, Result, Role, Sample
from bench.workload import Workload
from tools.build import processors

#: A warm process repeats its warm-up this often, or for this many seconds.
_WARM_UP_RUNS = 5
_WARM_UP_SECONDS = 2
#: A warm-up of this many seconds counts as a run: warming changes little, and repeating is dear.
_LONG_RUN = 5
#: Seconds after which a peer gets no more runs: if it is well behind another peer, and at all.
_OUTSIDER_BUDGET = 2
_BUDGET = 12


def wants_another_run(entry: Entry, result: Result) -> bool:
    if entry.note:
        return False
    if entry.role != Role.PEER or not entry.samples:
        return True
    rivals = [peer for peer in result.measured(Role.PEER) if peer.warm <= entry.warm]
    is_outsider = entry.wall > 1.5 * min(peer.wall for peer in rivals)
    spent = sum(sample.wall for sample in entry.samples)
    return spent < (_OUTSIDER_BUDGET if is_outsider else _BUDGET)


def _run_once(workload: Workload, contestant: Contestant, entry: Entry) -> Sample | None:
    """None if the contestant is out of this workload; its entry then says why."""
    job = workload.prepare()
    os.sync()  # Or this run would pay for what the last one left unwritten.
    before = workload.stage.server_cpu()
    try:
        run = contestant.run(job)
        server_cpu = workload.stage.server_cpu() - before
        if contestant.role == Role.FLOOR:
            return run.sample
        workload.check(job, run)
        return replace(run.sample, server_cpu=server_cpu, stored=workload.stored(job))
    except (Failure, TooSlow) as error:
        entry.samples.clear()
        entry.failed = isinstance(error, Failure)
        entry.note = f"FAILED: {error}" if entry.failed else str(error)
        return None


def _warm_up(workload: Workload, contestant: Contestant, entry: Entry) -> None:
    deadline = time.monotonic() + _WARM_UP_SECONDS
    for _ in range(_WARM_UP_RUNS if contestant.warm and not workload.stage.quick else 1):
        sample = _run_once(workload, contestant, entry)
        if sample and entry.role == Role.PEER and sample.wall >= _LONG_RUN:
            entry.samples.append(sample)
        if not sample or time.monotonic() > deadline:
            return


def measure(workload: Workload, contestants: Sequence[Contestant], repeats: int) -> Result:
    """A round of warm-ups, which also warms the server, then up to `repeats` measured rounds."""
    field = [(each, Entry(each.name, each.role, each.warm)) for each in contestants]
    result = Result([entry for _, entry in field], processors())
    for contestant, entry in field:
        if workload.kind not in contestant.kinds:
            entry.note = CANNOT
        elif workload.warms_up:
            _warm_up(workload, contestant, entry)
    workload.tidy()
    for number in range(repeats):
        # Turn about, so that nobody always follows the same neighbour.
        for contestant, entry in field[:: -1 if number % 2 else 1]:
            if len(entry.samples) > number or not wants_another_run(entry, result):
                continue
            if sample := _run_once(workload, contestant, entry):
                entry.samples.append(sample)
        workload.tidy()
    return result
