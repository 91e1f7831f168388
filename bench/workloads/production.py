"""Row 13: the jobs of rows 2, 5 and 6 on a secured cluster, and on an erasure-coded one."""

from bench import trees
from bench.stage import Stage
from bench.targets import STREAMING_MEMORY, Faster
from bench.workload import Maker, Row, Workload
from bench.workloads.listing import Walk
from bench.workloads.transfers import Put, Read, uploaded

_CONTESTANTS = frozenset(
    {"howdah", "howdah-api", "probe-read"}
    | {"hdfs-native", "hdfs-native-warm"}
    | {"hdfs-dfs", "java-api", "java-batched"}
)
_POLICY = "RS-3-2-1024k"
_GROUP_WIDTH = 5
#: Of the large file: three blocks, or one whole group. All of it would take minutes longer.
_SHARE = 3 / 8


class StripedPut(Put):
    """Every block, parity included, must be the same as that of Hadoop's own client."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.expected = self.block_files(uploaded(stage, self.source))

    def block_names(self, path: str) -> list[str]:
        groups = [int(name.removeprefix("blk_")) for name in super().block_names(path)]
        return [f"blk_{first + index}" for first in groups for index in range(_GROUP_WIDTH)]


def _adapted(workload: Workload, setting: str) -> Workload:
    workload.title += f", {setting}"
    workload.targets = [Faster(2), *({STREAMING_MEMORY} & {*workload.targets})]
    workload.repeats = 3
    return workload


def _secured(make: Maker, share: float = _SHARE) -> Maker:
    return lambda stage: _adapted(make(stage.shrunk(share)), "Kerberos and AES")


def _striped(make: Maker) -> Maker:
    def make_striped(stage: Stage) -> Workload:
        stage.set_erasure_coding(_POLICY)
        return _adapted(make(stage.shrunk(_SHARE)), _POLICY)

    return make_striped


SECURED = Row(
    [_secured(lambda stage: Walk(stage, trees.plant), share=1), _secured(Read), _secured(Put)],
    "timed-secure",
    _CONTESTANTS | {"probe-write"},
)
STRIPED = Row([_striped(Read), _striped(StripedPut)], "timed-striped", _CONTESTANTS)
