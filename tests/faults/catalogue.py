"""Faults. Each has the proxies hold traffic at a seeded point, and strikes while the job waits."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, field
from random import Random

from faults.workloads import BLOCK_SIZE, Workload
from harness.daemon import Daemon
from harness.oracle import Block
from harness.profiles import Settings
from harness.proxy import ProxiedCluster


@dataclass(frozen=True)
class Scene:
    proxied: ProxiedCluster
    workload: Workload
    random: Random
    #: The NameNode that was active when the job began.
    active: Daemon
    #: The blocks that were being written when the fault struck.
    interrupted: list[Block] = field(default_factory=list)

    def files(self) -> list[str]:
        place = self.workload.place
        return [place.path(name) for name in place.tree() if not name.endswith("/")]

    def open_blocks(self) -> list[Block]:
        oracle = self.workload.place.oracle
        unfinished = (path for path in self.files() if not oracle.is_closed(path))
        return [block for path in unfinished for block in oracle.blocks(path)[-1:]]

    def hold_at_reply(self, method: str) -> None:
        nth = self.random.randint(1, self.workload.calls[method])
        print(f"holding reply {nth} to {method}")
        self.proxied.namenodes[self.active].hold_at_reply(method, nth)

    def hold_inside_a_block(self) -> None:
        blocks = self.random.randrange(2) + self.random.uniform(0.2, 0.8)
        print(f"holding each DataNode after {blocks:.2f} blocks")
        for proxy in self.proxied.datanodes.values():
            proxy.hold_after_bytes(int(blocks * BLOCK_SIZE))

    def held_datanode(self) -> Daemon:
        return next(node for node, proxy in self.proxied.datanodes.items() if proxy.is_held())

    def hold_datanodes(self) -> None:
        for proxy in self.proxied.datanodes.values():
            proxy.hold()

    def release_datanodes(self, but: Daemon | None = None) -> None:
        for node, proxy in self.proxied.datanodes.items():
            if node is not but:
                proxy.release()


class Fault(ABC):
    profile = "ha"
    #: The exit statuses that the job may end with.
    statuses: tuple[int, ...] = (0,)
    replication = 3
    #: Given to the command with -D.
    settings: Settings = {}

    def suits(self, workload: type[Workload]) -> bool:
        return True

    @abstractmethod
    def arm(self, scene: Scene) -> None:
        """Sets a hold, before the job starts."""

    @abstractmethod
    def strike(self, scene: Scene) -> None:
        """Called once a proxy holds."""

    def check_felt(self, scene: Scene) -> None:  # noqa: B027 (the hold is often proof enough)
        """After the job: it really had to cope."""


@dataclass(frozen=True)
class Failover(Fault):
    kill: bool

    def __str__(self) -> str:
        return "namenode_killed" if self.kill else "namenode_steps_down"

    def arm(self, scene: Scene) -> None:
        scene.hold_at_reply(scene.workload.midway)

    def strike(self, scene: Scene) -> None:
        scene.proxied.cluster.fail_over(kill=self.kill)
        proxy = scene.proxied.namenodes[scene.active]
        if self.kill:
            proxy.cut()
        else:
            proxy.release()

    def check_felt(self, scene: Scene) -> None:
        successor = scene.proxied.cluster.active_namenode()
        assert successor is not scene.active
        assert scene.proxied.namenodes[successor].replies() > 0


@dataclass(frozen=True)
class SwallowedReply(Fault):
    method: str
    profile: str

    def __str__(self) -> str:
        return f"{self.method}_reply_lost_on_{self.profile}"

    def suits(self, workload: type[Workload]) -> bool:
        return self.method in workload.calls

    def arm(self, scene: Scene) -> None:
        scene.hold_at_reply(self.method)

    def strike(self, scene: Scene) -> None:
        scene.proxied.namenodes[scene.active].cut()


class UnsettledReply(SwallowedReply):
    """The client is told that the NameNode has no retry cache, so it must not send again."""

    statuses = (0, 1)  # Looking at the result may still settle it.
    settings = {"dfs.namenode.enable.retrycache": "false"}

    def __str__(self) -> str:
        return f"{self.method}_reply_lost_for_good"


class DataNodeFault(Fault):
    def suits(self, workload: type[Workload]) -> bool:
        return workload.reads or workload.writes

    def arm(self, scene: Scene) -> None:
        scene.hold_inside_a_block()


class DataNodeKilled(DataNodeFault):
    """Kills the node that the client is talking to."""

    def __str__(self) -> str:
        return "datanode_killed"

    def choose_victim(self, scene: Scene, held: Daemon) -> Daemon:
        return held

    def strike(self, scene: Scene) -> None:
        held = scene.held_datanode()
        scene.hold_datanodes()
        scene.interrupted.extend(block for block in scene.open_blocks() if held.port in block.ports)
        victim = self.choose_victim(scene, held)
        victim.kill()
        scene.proxied.datanodes[victim].cut()
        scene.release_datanodes()

    def check_felt(self, scene: Scene) -> None:
        if scene.workload.writes:
            # Recovery gives a block a new generation, or abandons it.
            oracle = scene.workload.place.oracle
            final = [block for path in scene.files() for block in oracle.blocks(path)]
            before = {(block.name, block.generation) for block in scene.interrupted}
            assert before - {(block.name, block.generation) for block in final}


class DownstreamKilled(DataNodeKilled):
    """Kills a node further down the pipeline, which the client only hears about."""

    def __str__(self) -> str:
        return "downstream_datanode_killed"

    def suits(self, workload: type[Workload]) -> bool:
        return workload.writes

    def choose_victim(self, scene: Scene, held: Daemon) -> Daemon:
        # The parts of an upload have a pipeline each, and no node need be in all of them.
        uses = Counter(port for block in scene.interrupted for port in block.ports)
        del uses[held.port]
        busiest = sorted(port for port, count in uses.items() if count == max(uses.values()))
        return scene.proxied.cluster.datanode_at(scene.random.choice(busiest))


_IMPATIENT = {
    "ipc.client.rpc-timeout.ms": 1000,
    "dfs.client.failover.max.attempts": 2,
    "dfs.client.failover.sleep.base.millis": 10,
    "dfs.client.retry.max.attempts": 1,
}


@dataclass(frozen=True)
class SilentNameNodes(Fault):
    profile: str
    statuses = (1,)
    settings = _IMPATIENT

    def __str__(self) -> str:
        return f"namenodes_silent_on_{self.profile}"

    def arm(self, scene: Scene) -> None:
        scene.hold_at_reply(scene.workload.midway)

    def strike(self, scene: Scene) -> None:
        for proxy in scene.proxied.namenodes.values():
            proxy.hold()


class SilentDataNodes(DataNodeFault):
    statuses = (1,)
    settings = {
        "dfs.client.socket-timeout": 500,
        "dfs.datanode.socket.write.timeout": 500,
        "dfs.client.retry.window.base": 10,
        "dfs.client.max.block.acquire.failures": 1,
        "dfs.client.block.write.retries": 0,
    }
    replication = 1  # A writer waits 5 s longer for each node of its pipeline.

    def __str__(self) -> str:
        return "datanodes_silent"

    def strike(self, scene: Scene) -> None:
        scene.hold_datanodes()


class SilentReplica(DataNodeFault):
    settings = {"dfs.client.socket-timeout": 2000}

    def __str__(self) -> str:
        return "one_datanode_silent"

    def suits(self, workload: type[Workload]) -> bool:
        return workload.reads

    def strike(self, scene: Scene) -> None:
        scene.release_datanodes(but=scene.held_datanode())


_CHANGES = (
    "create",
    "append",
    "addBlock",
    "updatePipeline",
    "complete",
    "concat",
    "rename2",
    "delete",
)

FAULTS: tuple[Fault, ...] = (
    *(SwallowedReply(method, profile) for profile in ("standard", "ha") for method in _CHANGES),
    *(UnsettledReply(method, "standard") for method in ("append", "rename2", "delete")),
    SilentNameNodes("standard"),
    SilentNameNodes("ha"),
    SilentReplica(),
    SilentDataNodes(),
    Failover(kill=False),
    Failover(kill=True),
    DataNodeKilled(),
    DownstreamKilled(),
)
