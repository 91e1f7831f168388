"""Which operation meets which fault on which store, for each seed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from faults import catalogue, outages
from faults.scene import Fault
from faults.workloads import WORKLOADS
from faults.workloads.base import Workload

#: How many seeds of a round each fault gets. Those that cost waits or a restart get few.
#: A bucket's scenarios run while the cluster is out, so they stand among the outages.
_SHARES: tuple[tuple[type[Fault], str, int], ...] = (
    (catalogue.ReplyLost, "hdfs", 20),
    (catalogue.ReplyLostWithoutHa, "hdfs", 6),
    (catalogue.ReplyLostForGood, "hdfs", 8),
    (catalogue.CallCut, "hdfs", 5),
    (catalogue.PacketCut, "hdfs", 8),
    (catalogue.ServerSilent, "hdfs", 4),
    (catalogue.ServerSilentWithoutHa, "hdfs", 2),
    (catalogue.DataNodesSilent, "hdfs", 3),
    (catalogue.ReplicaSilent, "hdfs", 2),
    (catalogue.ReplicasCorrupt, "hdfs", 3),
    (catalogue.BlockCorrupt, "hdfs", 2),
    (catalogue.SpaceQuota, "hdfs", 4),
    (catalogue.NameQuota, "hdfs", 3),
    (catalogue.DiskFull, "hdfs", 3),
    (catalogue.LeaseTaken, "hdfs", 6),
    (catalogue.Rival, "hdfs", 11),
    (catalogue.Terminated, "hdfs", 13),
    (catalogue.Killed, "hdfs", 13),
    (outages.Failover, "hdfs", 8),
    (catalogue.ReplyLost, "s3", 13),
    (outages.NameNodeFrozen, "hdfs", 7),
    (catalogue.CallCut, "s3", 7),
    (outages.SafeMode, "hdfs", 8),
    (catalogue.ServerSilent, "s3", 4),
    (outages.NameNodeKilled, "hdfs", 7),
    (catalogue.DiskFull, "s3", 2),
    (outages.DataNodeFrozen, "hdfs", 6),
    (catalogue.RivalInBucket, "s3", 9),
    (outages.DataNodeKilled, "hdfs", 6),
    (catalogue.Terminated, "s3", 10),
    (outages.DownstreamKilled, "hdfs", 5),
    (catalogue.Killed, "s3", 12),
)
_SLOTS = [(kind, store, nth, share) for kind, store, share in _SHARES for nth in range(share)]
#: So many seeds in a row hold every fault.
ROUND = len(_SLOTS)


@dataclass(frozen=True)
class Scenario:
    seed: int
    workload: type[Workload]
    store: str
    fault: Fault

    @classmethod
    def of(cls, seed: int) -> "Scenario":
        """Over the rounds, a fault meets each workload that suits it before any a second time."""
        rounds, slot = divmod(seed - 1, ROUND)
        kind, store, nth, share = _SLOTS[slot]
        fault = kind()
        suited = [each for each in WORKLOADS if store in each.stores and fault.suits(each)]
        Random(f"{fault.name} {store}").shuffle(suited)
        return cls(seed, suited[(rounds * share + nth) % len(suited)], store, fault)

    def __str__(self) -> str:
        return f"{self.workload.name}:{self.store}:{self.fault.name}"


def choose(seeds: Iterable[int], pattern: str = "") -> list[Scenario]:
    return [each for each in map(Scenario.of, seeds) if re.search(pattern, str(each))]
