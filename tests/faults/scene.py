"""A job that is under way, the points at which it can be held, and what every fault is."""

from abc import ABC, abstractmethod
from collections import Counter
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import ClassVar

from faults.sites import HdfsSite, Run, Site
from faults.workloads.base import Workload
from harness.cluster import Cluster
from harness.command import Running
from harness.daemon import Daemon
from harness.profiles import Settings

_ONLY_LOOK = ("get", "is", "GET", "HEAD")


@dataclass(frozen=True)
class Traffic:
    """What a job made pass when nothing struck it, and so where another like it can be held."""

    replies: Counter[str]
    front_bytes: int
    datanode_bytes: int

    @classmethod
    def at(cls, site: Site) -> "Traffic":
        replies = site.front.traffic()
        front_bytes = replies.pop("bytes")
        del replies["renewLease"]  # The clock sends it.
        moved = sum(proxy.traffic()["bytes"] for proxy in site.datanodes.values())
        return cls(replies, front_bytes, moved)

    def since(self, earlier: "Traffic") -> "Traffic":
        return Traffic(
            self.replies - earlier.replies,
            self.front_bytes - earlier.front_bytes,
            self.datanode_bytes - earlier.datanode_bytes,
        )


@dataclass
class Scene:
    site: Site
    workload: Workload
    traffic: Traffic
    #: How far into the job the hold is, from 0 to 1.
    depth: float
    #: Where the job was held, for the report of a failure.
    point: str = "not held"
    #: Whether the job was still running when the cluster was healed.
    outlasted: bool = False
    running: Running = field(init=False)
    outcome: Future[Run] = field(init=False)

    @property
    def hdfs(self) -> HdfsSite:
        assert isinstance(self.site, HdfsSite)
        return self.site

    @property
    def status(self) -> int:
        return self.outcome.result().result.status

    def hold_at_reply(self, *, changes_only: bool = False) -> None:
        """After the server has acted. A rare call gets its turn beside a frequent one."""
        replies = self.traffic.replies
        changes = [method for method in sorted(replies) if not method.startswith(_ONLY_LOOK)]
        methods = changes if changes and changes_only else sorted(replies)
        weights = [min(replies[each], 4) * (4 if each in changes else 1) for each in methods]
        [method] = self.site.random.choices(methods, weights)
        nth = 1 + int(self.depth * replies[method])
        self.point = f"held at reply {nth} to {method}"
        self.site.front.hold_at_reply(method, nth)

    def hold_at_start(self) -> None:
        self.point = "held at its first byte"
        self.site.front.hold_after_bytes(1)

    def hold_inside_a_call(self) -> None:
        count = 1 + int(self.depth * self.traffic.front_bytes)
        self.point = f"held after {count} bytes"
        self.site.front.hold_after_bytes(count)

    def hold_inside_a_block(self, only: Daemon | None = None) -> None:
        """One of the DataNodes is sure to get its share of the bytes."""
        count = 1 + int(self.depth * self.traffic.datanode_bytes / len(self.site.datanodes))
        self.point = f"held after {count} bytes at {only.name if only else 'a DataNode'}"
        for node, proxy in self.site.datanodes.items():
            if only in (node, None):
                proxy.hold_after_bytes(count)

    def hold_anywhere(self) -> None:
        if self.site.random.random() < 0.75:
            self.hold_at_reply()
        elif self.traffic.datanode_bytes:
            self.hold_inside_a_block()
        else:
            self.hold_inside_a_call()

    def held_datanode(self) -> Daemon:
        return next(node for node, proxy in self.site.datanodes.items() if proxy.is_held())

    def hold_all(self) -> None:
        for proxy in self.site.proxies:
            proxy.hold()

    def release(self, but: Daemon | None = None) -> None:
        for proxy in self.site.proxies:
            if but is None or proxy is not self.site.datanodes[but]:
                proxy.release()

    def cut(self) -> None:
        for proxy in self.site.proxies:
            proxy.cut()


class Fault(ABC):
    """It has the proxies hold the job at a seeded point, and strikes while the job waits there."""

    name: ClassVar[str]
    #: It suits a workload that does any of these; with none, every workload.
    needs: ClassVar[frozenset[str]] = frozenset()
    #: The exit statuses that the job may end with.
    statuses: ClassVar[tuple[int, ...]] = (0,)
    #: Whether the job must leave no hidden file and no commit half made, however it ends.
    is_tidy: ClassVar[bool] = True
    replication: ClassVar[int] = 1
    #: For the run that it strikes.
    settings: ClassVar[Settings] = {}

    def suits(self, workload: type[Workload]) -> bool:
        return not self.needs or bool(self.needs & workload.does)

    def set_up(self, site: Site) -> None:
        """Before the workload prepares its files."""
        site.layout["replication"] = self.replication

    def arm(self, scene: Scene) -> None:
        """Sets a hold, before the job starts."""
        scene.hold_at_reply()

    @abstractmethod
    def strike(self, scene: Scene) -> None:
        """Called once a proxy holds."""

    def allows(self, scene: Scene) -> bool:
        """Whether the job may end as it has."""
        return scene.status in self.statuses

    def was_felt(self, scene: Scene) -> bool:
        """After the job: whether it had to cope. If not, the scenario does not count."""
        return True

    def mend(self, scene: Scene) -> None:  # noqa: B027 (most leave nothing to mend)
        """After the job, so that another run can succeed."""


class ClusterFault(Fault):
    """It harms a daemon, so it strikes a batch of held jobs at once, and no other may run."""

    #: Seconds until the cluster is healed, if the jobs have not ended by then.
    lasts: ClassVar[float | None] = None

    @abstractmethod
    def strike_cluster(self, cluster: Cluster, active: Daemon) -> None:
        """Called once all jobs are held. `strike` follows for each."""

    def strike(self, scene: Scene) -> None:
        scene.release()

    def heal(self, cluster: Cluster) -> None:
        cluster.heal()
