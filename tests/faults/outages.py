"""The faults that strike a daemon, and so a whole batch of jobs."""

from faults.catalogue import MOVES_BLOCKS, Refusal
from faults.scene import ClusterFault, Scene
from harness.cluster import Cluster
from harness.daemon import Daemon


class Failover(ClusterFault):
    name = "namenode-steps-down"
    _kills = False

    def strike_cluster(self, cluster: Cluster, active: Daemon) -> None:
        cluster.fail_over(kill=self._kills)

    def was_felt(self, scene: Scene) -> bool:
        return any(each.replies() for each in scene.site.fronts if each is not scene.site.front)


class NameNodeKilled(Failover):
    name = "namenode-killed"
    _kills = True

    def strike(self, scene: Scene) -> None:
        scene.site.front.cut()


class NameNodeFrozen(ClusterFault):
    """For longer than a call waits. It then wakes to find several copies of each."""

    name = "namenode-frozen"
    lasts = 3.5
    settings = {
        "ipc.client.rpc-timeout.ms": 1500,
        "dfs.client.failover.max.attempts": 200,
        "dfs.client.failover.sleep.base.millis": 20,
        "dfs.client.failover.sleep.max.millis": 100,
    }

    def strike_cluster(self, cluster: Cluster, active: Daemon) -> None:
        active.freeze()

    def was_felt(self, scene: Scene) -> bool:
        return scene.outlasted


class SafeMode(Refusal, ClusterFault):
    name = "safe-mode"
    needs = frozenset({"changes"})
    is_tidy = False

    def strike_cluster(self, cluster: Cluster, active: Daemon) -> None:
        cluster.oracle.safe_mode("ENTER")

    def heal(self, cluster: Cluster) -> None:
        cluster.oracle.safe_mode("LEAVE")


def _victim(cluster: Cluster) -> Daemon:
    """Any will do, since blocks are placed by chance."""
    return cluster.datanodes[0]


class DataNodeKilled(ClusterFault):
    """The job is in the middle of talking to the victim."""

    name = "datanode-killed"
    needs = MOVES_BLOCKS
    replication = 3

    def arm(self, scene: Scene) -> None:
        scene.hold_inside_a_block(only=_victim(scene.hdfs.cluster))

    def strike_cluster(self, cluster: Cluster, active: Daemon) -> None:
        _victim(cluster).kill()

    def strike(self, scene: Scene) -> None:
        scene.site.datanodes[_victim(scene.hdfs.cluster)].cut()
        scene.release()


class DownstreamKilled(DataNodeKilled):
    """The victim is further down a pipeline, so the job only hears about it."""

    name = "downstream-datanode-killed"
    needs = frozenset({"writes"})

    def arm(self, scene: Scene) -> None:
        scene.hold_inside_a_block(only=scene.hdfs.cluster.datanodes[1])

    def was_felt(self, scene: Scene) -> bool:
        """The job mended a pipeline, or gave one up. An append mends one in any case."""
        calls = ("updatePipeline", "abandonBlock")
        now = scene.site.front.traffic()
        return any(now[call] > scene.traffic.replies[call] for call in calls)


class DataNodeFrozen(DataNodeKilled):
    """The other DataNodes keep their long time-outs, so a writer may blame the wrong one."""

    name = "datanode-frozen"
    statuses = (0, 1)
    replication = 2
    lasts = 18
    settings = {"dfs.client.socket-timeout": 5000}

    def strike_cluster(self, cluster: Cluster, active: Daemon) -> None:
        _victim(cluster).freeze()

    def strike(self, scene: Scene) -> None:
        scene.release()
