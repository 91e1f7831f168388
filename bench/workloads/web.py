"""Row 15 on WebHDFS: the jobs of rows 2, 4, 5, 6 and 7 through the cluster's web servers."""

from dataclasses import replace

from bench.contestant import Run
from bench.jobs import Job
from bench.stage import Stage
from bench.targets import STREAMING_MEMORY, Faster
from bench.workload import Maker, Row, Workload
from bench.workloads.deleting import DeleteByGlob
from bench.workloads.listing import Walk
from bench.workloads.transfers import Get, GetFiles, Put, PutFiles
from harness.web_places import web_origin


class OverWebHdfs(Workload):
    repeats = 3

    def __init__(self, inner: Workload) -> None:
        super().__init__(inner.stage)
        self._inner = inner
        self.kind = inner.kind
        self.title = f"{inner.title}, WebHDFS"
        self.targets = [Faster(2), *({STREAMING_MEMORY} & {*inner.targets})]

    def prepare(self) -> Job:
        return replace(self._inner.prepare(), url=web_origin(self.stage.cluster))

    def check(self, job: Job, run: Run) -> None:
        self._inner.check(job, run)

    def close(self) -> None:
        self._inner.close()


def _at(share: float, make: Maker) -> Maker:
    def make_smaller(stage: Stage) -> Workload:
        return OverWebHdfs(make(stage if stage.quick else stage.shrunk(share)))

    return make_smaller


# rclone has no WebHDFS.
ROW = Row(
    [
        _at(1 / 5, Walk),
        _at(1 / 10, DeleteByGlob),
        _at(1 / 2, PutFiles),
        _at(1 / 2, GetFiles),
        _at(1 / 4, Put),
        _at(1 / 4, Get),
    ],
    contestants=frozenset({"howdah", "howdah-api", "hdfs-dfs", "java-api", "probe-webhdfs"}),
)
