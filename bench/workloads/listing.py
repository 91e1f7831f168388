"""Rows 1 to 3: listing and walking."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bench import trees
from bench.contestant import Contestant, Run
from bench.jobs import Job, Kind
from bench.stage import Stage
from bench.targets import Faster, NoMoreCalls, Target
from bench.trees import Flat, Tree
from bench.workload import Workload
from harness.profiles import LOOPBACK
from harness.proxy import Proxy


class Listing(Workload):
    def __init__(self, stage: Stage, tree: Tree, root: str) -> None:
        super().__init__(stage)
        self.tree = tree
        self.root = root

    def prepare(self) -> Job:
        return self.job(self.root)

    def check(self, job: Job, run: Run) -> None:
        self.tree.check(run)


class ShortList(Listing):
    title = "list 20 entries, whole process"
    kind = Kind.LIST
    targets = (Faster(1.5), Faster(100, "hdfs-dfs"))
    common_targets = (NoMoreCalls(),)  # It is all start-up, so interfaces are not compared.
    repeats = 25

    def __init__(self, stage: Stage) -> None:
        tree = Flat(20)
        super().__init__(stage, tree, trees.create(stage, tree))
        # The runs themselves make too few calls to get the NameNode's code compiled.
        for _ in range(stage.size(3000, 1)):
            stage.oracle.list(self.root)

    def admits(self, contestant: Contestant) -> bool:
        return not contestant.warm and super().admits(contestant)


class Walk(Listing):
    kind = Kind.WALK
    targets: Sequence[Target] = (Faster(4),)

    def __init__(self, stage: Stage, make: Callable[[Stage, Tree], str] = trees.create) -> None:
        tree = Tree(stage.size(100_000, 400))
        super().__init__(stage, tree, make(stage, tree))
        self.title = f"walk {tree.description}"


class DistantWalk(Walk):
    targets = (Faster(20),)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.title = "the same walk, 2 ms added to each round trip"
        self._proxy = Proxy(stage.cluster.namenodes[0].port)
        self._proxy.delay(0.002)

    def prepare(self) -> Job:
        return replace(super().prepare(), url=f"hdfs://{LOOPBACK}:{self._proxy.port}")

    def close(self) -> None:
        self._proxy.close()
