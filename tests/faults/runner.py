"""Runs scenarios into their faults, several at once, and judges each outcome."""

import shutil
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from itertools import batched, groupby
from pathlib import Path
from queue import SimpleQueue
from random import Random

from faults.scenarios import Scenario
from faults.scene import ClusterFault, Scene, Traffic
from faults.sites import HdfsSite, S3Site, Servers, Site, finish
from faults.tally import Verdict
from faults.workloads.base import Workload
from harness.command import TIMEOUT
from harness.waiting import wait_until

HDFS_LANES = 8
S3_LANES = 3
#: From the fault to the end of the job. It is below Hadoop's own time-outs (60 s for a DataNode,
#: 120 s for a NameNode), so it also shows that the short ones of a fault were obeyed.
HANG_LIMIT = 55
#: A try in which the fault missed the job is followed by one with an earlier hold.
TRIES = 6


class Runner:
    def __init__(self, servers: Servers, directory: Path) -> None:
        self._servers = servers
        self._directory = directory
        self._active = servers.cluster.active_namenode()
        self._rehearsed: dict[tuple[type[Workload], str], Traffic] = {}
        self._hosts: SimpleQueue[str] = SimpleQueue()
        for lane in range(HDFS_LANES):
            self._hosts.put(f"127.0.{lane + 1}.2")

    def run(self, scenarios: Sequence[Scenario]) -> list[Verdict]:
        verdicts = [Verdict(each) for each in scenarios]
        on_s3 = [each for each in verdicts if each.scenario.store == "s3"]
        on_hdfs = [each for each in verdicts if each.scenario.store == "hdfs"]
        outages = [each for each in on_hdfs if isinstance(each.scenario.fault, ClusterFault)]
        outages.sort(key=lambda each: each.scenario.fault.name)
        with ThreadPoolExecutor(S3_LANES) as s3, ThreadPoolExecutor(HDFS_LANES) as hdfs:
            meanwhile = s3.map(self._run_alone, on_s3)
            list(hdfs.map(self._run_alone, (each for each in on_hdfs if each not in outages)))
            for _, alike in groupby(outages, key=lambda each: each.scenario.fault.name):
                for batch in batched(alike, HDFS_LANES):
                    self._run_batch(batch, hdfs)
            list(meanwhile)
        return verdicts

    def _run_alone(self, verdict: Verdict) -> None:
        with _recording_failure(verdict):
            while not verdict.has_struck and verdict.tries < TRIES:
                with ExitStack() as stack:
                    if scene := self._bring_to_hold(verdict, stack):
                        verdict.scenario.fault.strike(scene)
                        _await_end(scene)
                        _judge(verdict, scene)

    def _run_batch(self, batch: Sequence[Verdict], pool: ThreadPoolExecutor) -> None:
        fault, cluster = batch[0].scenario.fault, self._servers.cluster
        assert isinstance(fault, ClusterFault)
        scenes: dict[Verdict, Scene] = {}

        def for_each(step: Callable[[Verdict, Scene], None]) -> None:
            def guarded(verdict: Verdict) -> None:
                with _recording_failure(verdict):
                    step(verdict, scenes[verdict])

            list(pool.map(guarded, (each for each in scenes if not each.failure)))

        def hold(verdict: Verdict, stack: ExitStack) -> None:
            with _recording_failure(verdict):
                while verdict not in scenes and verdict.tries < TRIES:
                    stack.close()
                    if scene := self._bring_to_hold(verdict, stack):
                        scenes[verdict] = scene

        with ExitStack() as stacks:
            list(pool.map(hold, batch, [stacks.enter_context(ExitStack()) for _ in batch]))
            try:
                fault.strike_cluster(cluster, self._active)
                missed = [each for each, scene in scenes.items() if scene.outcome.done()]
                for_each(lambda _, scene: fault.strike(scene))
                wait([scene.outcome for scene in scenes.values()], fault.lasts or HANG_LIMIT)
                for scene in scenes.values():
                    scene.outlasted = not scene.outcome.done()
            finally:
                fault.heal(cluster)
                self._active = cluster.active_namenode()
            for_each(
                lambda _, scene: _await_end(scene, has_hung=not fault.lasts and scene.outlasted)
            )
            for_each(_judge)
            for verdict in missed:
                verdict.has_struck = False

    def _bring_to_hold(self, verdict: Verdict, stack: ExitStack) -> Scene | None:
        """One try. None if the job ended before its hold; it has been judged all the same."""
        scenario, fault = verdict.scenario, verdict.scenario.fault
        traffic = self._rehearse(scenario)
        random = Random(f"{scenario.seed} {verdict.tries}")
        depth = random.random() / (1 + verdict.tries)
        verdict.tries += 1
        site = stack.enter_context(self._site(scenario, random))
        fault.set_up(site)
        scene = verdict.scene = Scene(site, scenario.workload(site), traffic, depth)
        fault.arm(scene)
        feeder = stack.enter_context(ThreadPoolExecutor(1))
        scene.running = site.start(scene.workload.job, fault.settings)
        stack.callback(scene.running.process.kill)
        scene.outcome = feeder.submit(finish, scene.running, scene.workload.job, 2 * TIMEOUT)
        wait_until(
            lambda: scene.outcome.done() or any(each.is_held() for each in site.proxies), "the hold"
        )
        if not scene.outcome.done():
            return scene
        _await_end(scene)
        _check(verdict, scene)
        return None

    def _rehearse(self, scenario: Scenario) -> Traffic:
        key = (scenario.workload, scenario.store)
        if key not in self._rehearsed:
            with self._site(scenario, Random(0)) as site:
                job = scenario.workload(site).job
                before = Traffic.at(site)
                result = finish(site.start(job), job, TIMEOUT).result
                assert result.status == 0, f"it fails without any fault: {result.stderr}"
                self._rehearsed[key] = Traffic.at(site).since(before)
        return self._rehearsed[key]

    @contextmanager
    def _site(self, scenario: Scenario, random: Random) -> Iterator[Site]:
        directory = self._directory / str(scenario.seed)
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, directory)
            if scenario.store == "s3":
                yield stack.enter_context(S3Site(self._servers, directory, random))
                return
            host = self._hosts.get()
            stack.callback(self._hosts.put, host)
            yield stack.enter_context(
                HdfsSite(self._servers, directory, random, host, self._active)
            )


@contextmanager
def _recording_failure(verdict: Verdict) -> Iterator[None]:
    """One scenario's failure does not stop the others."""
    try:
        yield
    except Exception:
        verdict.failure = traceback.format_exc(limit=-3)


def _await_end(scene: Scene, *, has_hung: bool = False) -> None:
    assert not has_hung and wait([scene.outcome], HANG_LIMIT).done, "the job hangs"
    scene.workload.runs.append(scene.outcome.result())
    scene.cut()


def _judge(verdict: Verdict, scene: Scene) -> None:
    fault = verdict.scenario.fault
    was_felt = fault.was_felt(scene)
    fault.mend(scene)
    _check(verdict, scene)
    verdict.has_struck = was_felt
    verdict.was_rerun = scene.status != 0


def _check(verdict: Verdict, scene: Scene) -> None:
    """What the job left behind, and that another run finishes its work."""
    fault, workload = verdict.scenario.fault, scene.workload
    assert fault.allows(scene), f"the status is {scene.status}"
    if scene.status != 0:
        assert scene.status != 1 or workload.runs[-1].result.stderr, "it does not say what failed"
        _let_settle(scene.site)
    workload.check(done=scene.status == 0)
    if fault.is_tidy:
        workload.check_tidy()
    if scene.status == 0:
        return
    if job := workload.again():
        workload.runs.append(finish(scene.site.start(job), job, HANG_LIMIT))
        assert workload.runs[-1].result.status == 0, "running it again fails"
    workload.check(done=True)


def _let_settle(site: Site) -> None:
    """A server may still be working on the calls of a job that has ended."""
    before = None
    while before != (before := site.names()):
        time.sleep(0.1)
