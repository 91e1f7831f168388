"""The memory that howdah takes to walk a million entries."""

from dataclasses import replace
from functools import partial

from bench import trees
from bench.contestant import Contestant
from bench.jobs import Job, Kind
from bench.stage import Stage
from bench.targets import Memory
from bench.trees import Tree
from bench.workloads.listing import Listing


class LargeWalk(Listing):
    repeats = 1
    warms_up = False

    def __init__(self, stage: Stage, kind: Kind, format: str, megabytes: int, flat: bool) -> None:
        tree = Tree(stage.size(1_000_000, 3000), flat)
        super().__init__(stage, tree, trees.plant(stage, tree, replace(tree, flat=not flat)))
        self.title = f"{'list' if kind == Kind.WALK else kind} as {format}, {tree.description}"
        self.kind = kind
        self.targets = (Memory(megabytes),)
        self._format = format

    def admits(self, contestant: Contestant) -> bool:
        return contestant.name == "howdah"

    def prepare(self) -> Job:
        return replace(super().prepare(), options={"format": self._format})


WORKLOADS = [
    partial(LargeWalk, kind=kind, format=format, megabytes=megabytes, flat=flat)
    for flat in (False, True)
    for kind, format, megabytes in (
        (Kind.WALK, "jsonl", 50),
        (Kind.INFO, "jsonl", 50),
        # These put totals before contents, so the whole tree is held.
        (Kind.INFO, "nifi-content", 250),
        (Kind.INFO, "nifi-attributes", 250),
    )
]
