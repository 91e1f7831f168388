"""The memory that howdah takes for a million entries, in the cases that `scale` leaves out."""

from collections.abc import Callable
from functools import partial

from bench import grove
from bench.jobs import Kind
from bench.stage import Stage
from bench.targets import HOLDING_MEMORY, WALKING_MEMORY
from bench.trees import Tree
from bench.workload import Row
from bench.workloads.listing import Listing


class LargeWalk(Listing):
    repeats = 1
    warms_up = False

    def __init__(
        self, stage: Stage, shape: Callable[[Stage], Tree], kind: Kind, format: str = "jsonl"
    ) -> None:
        tree = shape(stage)
        super().__init__(stage, tree, grove.path(stage, tree))
        self.title = f"{'list' if kind == Kind.WALK else kind} as {format}, {tree.description}"
        self.kind = kind
        self.targets = (HOLDING_MEMORY if format.startswith("nifi") else WALKING_MEMORY,)
        self.options = {"format": format}


_CASES = [
    (grove.tree, Kind.INFO, "nifi-content"),
    (grove.tree, Kind.INFO, "nifi-attributes"),
    (grove.flat, Kind.WALK, "jsonl"),
    (grove.flat, Kind.INFO, "jsonl"),
    (grove.flat, Kind.INFO, "nifi-content"),
    (grove.flat, Kind.INFO, "nifi-attributes"),
    (grove.partitions, Kind.WALK, "jsonl"),
]
ROW = Row(
    [partial(LargeWalk, shape=shape, kind=kind, format=format) for shape, kind, format in _CASES],
    grove.PROFILE,
    {"howdah"},
)
