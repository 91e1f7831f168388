"""Whether ten times the input takes howdah no more than eleven times as long."""

from bench.stage import Stage
from bench.targets import Scales
from bench.workload import Maker, Row, Workload
from bench.workloads.listing import Walk
from bench.workloads.rows import Extract, Load
from bench.workloads.transfers import Put, Read


def _with_tenth(make: Maker, repeats: int = 3) -> Maker:
    def make_both(stage: Stage) -> Workload:
        workload = make(stage)
        workload.tenth = make(stage.shrunk(0.1))
        workload.targets = (Scales(11),)
        workload.repeats = repeats
        workload.warms_up = False  # The tenth does.
        return workload

    return make_both


ROW = Row(
    [*map(_with_tenth, (Walk, Read, Put, Extract)), _with_tenth(Load, repeats=2)],
    contestants={"howdah"},
)
