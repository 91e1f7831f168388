"""Runs one workload into one fault, and judges the outcome."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

from faults.catalogue import Fault, Scene
from faults.workloads import BLOCK_SIZE, Workload
from harness.command import TIMEOUT, Howdah, Result
from harness.places import HdfsPlace
from harness.proxy import ProxiedCluster
from harness.waiting import wait_until

#: For a job that cannot succeed. Far above the deadlines that such faults set, and below Hadoop's
#: defaults (60 s for a DataNode, 120 s for a NameNode), so it shows that the settings were obeyed.
GIVE_UP_WITHIN = 30


def _run_into(fault: Fault, scene: Scene, howdah: Howdah) -> Result:
    settings = {"dfs.blocksize": BLOCK_SIZE, "dfs.replication": fault.replication, **fault.settings}
    flags = [part for key, value in settings.items() for part in ("-D", f"{key}={value}")]
    fault.arm(scene)
    running = howdah.popen(*scene.workload.arguments, *flags, env=scene.proxied.environment())
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(running.finish, scene.workload.stdin, TIMEOUT)
        try:
            proxies = scene.proxied.proxies
            wait_until(lambda: job.done() or any(each.is_held() for each in proxies), "the hold")
            assert not job.done(), f"the job ended before the fault: {job.result().stderr}"
            fault.strike(scene)
            return job.result(TIMEOUT if 0 in fault.statuses else GIVE_UP_WITHIN)
        finally:
            running.process.kill()


def run(
    kind: type[Workload],
    fault: Fault,
    seed: int,
    howdah: Howdah,
    place: HdfsPlace,
    proxied: ProxiedCluster,
) -> None:
    """The seed fixes the data and the point of the fault. Timing and block placement still vary."""
    random = Random(f"{kind.__name__} {fault} {seed}")
    workload = kind(place, random, fault.replication)
    scene = Scene(proxied, workload, random, proxied.cluster.active_namenode())
    try:
        result = _run_into(fault, scene, howdah)
        print(result.stderr)
        assert result.status in fault.statuses
        if result.status == 0:
            fault.check_felt(scene)
            workload.check_done(result)
        else:
            assert result.stderr
            for proxy in proxied.proxies:
                proxy.cut()
            workload.check_harmless(result)
    finally:
        proxied.cluster.heal()
