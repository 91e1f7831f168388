"""The faults that strike one job and leave the servers as they are."""

import resource
import signal
import time
from contextlib import suppress

from faults.scene import Fault, Scene
from faults.sites import Site, finish, is_hidden
from faults.workloads.base import INTRUSION
from harness.command import TIMEOUT
from harness.oracle import JavaError
from harness.profiles import LOOPBACK

MOVES_BLOCKS = frozenset({"reads", "writes"})


class ReplyLost(Fault):
    """The server has acted, and the connection breaks before the job hears of it."""

    name = "reply-lost"

    def arm(self, scene: Scene) -> None:
        scene.hold_at_reply(changes_only=True)

    def strike(self, scene: Scene) -> None:
        scene.site.front.cut()

    def allows(self, scene: Scene) -> bool:
        """MinIO may drop an upload's parts if the request that completes it is cut meanwhile."""
        errors = scene.outcome.result().result.stderr
        return super().allows(scene) or (scene.status == 1 and "parts could not be found" in errors)


class WithoutHa(Fault):
    """The job knows only the active NameNode."""

    def set_up(self, site: Site) -> None:
        super().set_up(site)
        site.settings["fs.defaultFS"] = f"hdfs://{LOOPBACK}:{site.front.port}"


class ReplyLostWithoutHa(WithoutHa, ReplyLost):
    name = "reply-lost-without-ha"


class ReplyLostForGood(ReplyLost):
    """The job is told that the NameNode has no retry cache, so it must not send a change again."""

    name = "reply-lost-for-good"
    needs = frozenset({"changes"})
    statuses = (0, 1)
    is_tidy = False
    settings = {"dfs.namenode.enable.retrycache": "false"}


class CallCut(ReplyLost):
    name = "call-cut"

    def arm(self, scene: Scene) -> None:
        scene.hold_inside_a_call()


class PacketCut(Fault):
    name = "packet-cut"
    needs = MOVES_BLOCKS
    replication = 3

    def arm(self, scene: Scene) -> None:
        scene.hold_inside_a_block()

    def strike(self, scene: Scene) -> None:
        held = scene.held_datanode()
        scene.release(but=held)
        scene.site.datanodes[held].cut()


class ServerSilent(Fault):
    """No NameNode answers any more, or no MinIO. The job may have been as good as done."""

    name = "server-silent"
    statuses = (0, 1)
    is_tidy = False
    settings = {
        "ipc.client.rpc-timeout.ms": 1000,
        "dfs.client.failover.max.attempts": 1,
        "dfs.client.failover.sleep.base.millis": 10,
        "dfs.client.retry.max.attempts": 1,
        "fs.s3a.connection.timeout": 1000,
    }

    def strike(self, scene: Scene) -> None:
        for proxy in scene.site.fronts:
            proxy.hold()


class ServerSilentWithoutHa(WithoutHa, ServerSilent):
    name = "server-silent-without-ha"


class DataNodesSilent(Fault):
    name = "datanodes-silent"
    needs = MOVES_BLOCKS
    statuses = (0, 1)
    settings = {
        "dfs.client.socket-timeout": 500,
        "dfs.client.retry.window.base": 10,
        "dfs.client.max.block.acquire.failures": 1,
        "dfs.client.block.write.retries": 0,
    }

    def arm(self, scene: Scene) -> None:
        scene.hold_inside_a_block()

    def strike(self, scene: Scene) -> None:
        for proxy in scene.site.datanodes.values():
            proxy.hold()


class ReplicaSilent(PacketCut):
    name = "replica-silent"
    needs = frozenset({"reads"})
    replication = 3
    settings = {"dfs.client.socket-timeout": 2000}

    def strike(self, scene: Scene) -> None:
        scene.release(but=scene.held_datanode())


class ReplicasCorrupt(Fault):
    """Two of the three replicas of each file's first block."""

    name = "replicas-corrupt"
    needs = frozenset({"reads"})
    replication = 3
    _spared = 1

    def arm(self, scene: Scene) -> None:
        scene.hold_at_start()

    def strike(self, scene: Scene) -> None:
        self._flip_bits(scene)
        scene.release()

    def _flip_bits(self, scene: Scene) -> None:
        site = scene.hdfs
        for name in (each for each in site.names() if each.startswith("remote/")):
            for block in site.oracle.blocks(site.path(name))[:1]:
                for port in block.ports[self._spared :]:
                    site.cluster.flip_bit(block, port)

    def was_felt(self, scene: Scene) -> bool:
        return scene.site.front.replies("reportBadBlocks") > 0


class BlockCorrupt(ReplicasCorrupt):
    """No replica is good until the fault is mended."""

    name = "block-corrupt"
    statuses = (1,)
    replication = 1
    settings = {"dfs.client.retry.window.base": 10}
    _spared = 0

    def was_felt(self, scene: Scene) -> bool:
        return True

    def mend(self, scene: Scene) -> None:
        self._flip_bits(scene)


class Refusal(Fault):
    """A fault that the job cannot get past, unless it comes too late."""

    statuses = (0, 1)

    def was_felt(self, scene: Scene) -> bool:
        return scene.status != 0


class SpaceQuota(Refusal):
    name = "space-quota-full"
    needs = frozenset({"writes"})
    _kind = "space"

    def strike(self, scene: Scene) -> None:
        scene.hdfs.oracle.set_quota(scene.site.remote.path(), **{self._kind: 1})
        scene.release()

    def mend(self, scene: Scene) -> None:
        scene.hdfs.oracle.set_quota(scene.site.remote.path(), **{self._kind: 1 << 40})


class NameQuota(SpaceQuota):
    name = "name-quota-full"
    needs = frozenset({"names"})
    _kind = "names"


class DiskFull(Refusal):
    """A limit on the size of the job's files stands for the end of the disk."""

    name = "local-disk-full"
    needs = frozenset({"saves"})

    def arm(self, scene: Scene) -> None:
        scene.hold_at_start()

    def strike(self, scene: Scene) -> None:
        size = 2000 + int(scene.depth**2 * 100_000)  # Standard error is a file too.
        resource.prlimit(scene.running.process.pid, resource.RLIMIT_FSIZE, (size, size))
        scene.release()


class LeaseTaken(Refusal):
    """Java takes each open file from the job, and appends to those that are not hidden."""

    name = "lease-taken"
    needs = frozenset({"writes"})

    def arm(self, scene: Scene) -> None:
        scene.hold_inside_a_block()

    def strike(self, scene: Scene) -> None:
        site = scene.hdfs
        scene.hold_all()
        for name in site.names():
            with suppress(JavaError):  # A call that was under way has renamed it.
                if site.is_open(name):
                    site.close_for_writer(name)
                    if not is_hidden(name):
                        site.oracle.append(site.path(name), INTRUSION)
                        site.intrusions[name] += 1
        scene.release()


class Rival(Fault):
    """Another howdah does its whole job on the same files while this one stands still."""

    name = "rival"
    needs = frozenset({"changes", "saves"})
    statuses = (0, 1)
    is_tidy = False

    def arm(self, scene: Scene) -> None:
        scene.hold_anywhere()

    def strike(self, scene: Scene) -> None:
        scene.hold_all()
        self._run_rival(scene)
        scene.release()

    def _run_rival(self, scene: Scene) -> None:
        job = scene.workload.rival()
        running = scene.site.start(job, {"howdah.lease.wait": "200ms"}, direct=True)
        scene.workload.runs.append(finish(running, job, TIMEOUT))


class RivalInBucket(Rival):
    """MinIO locks a key while it is uploaded, so the waiting job loses its connections."""

    def strike(self, scene: Scene) -> None:
        scene.running.process.send_signal(signal.SIGSTOP)
        scene.cut()
        self._run_rival(scene)
        scene.running.process.send_signal(signal.SIGCONT)


class Terminated(Refusal):
    name = "sigterm"
    statuses = (0, 128 + signal.SIGTERM)

    def arm(self, scene: Scene) -> None:
        scene.hold_anywhere()

    def strike(self, scene: Scene) -> None:
        scene.running.process.terminate()
        time.sleep(0.05)  # So that it mostly sees the signal before the reply.
        scene.release()


class Killed(Terminated):
    name = "sigkill"
    statuses = (0, -signal.SIGKILL)
    is_tidy = False

    def strike(self, scene: Scene) -> None:
        scene.running.process.kill()
