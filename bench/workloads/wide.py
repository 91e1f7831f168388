"""Inputs and networks that howdah was not tuned to, through all its interfaces.

Each case meets only the peers that are the fastest at its kind of job.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from bench import grove
from bench.contestant import Run
from bench.contestants.howdah import INTERFACES
from bench.jobs import Job, Kind
from bench.stage import Stage
from bench.targets import NOT_BEHIND
from bench.terms import RANDOM_READ_SIZE
from bench.trees import Tree, expect_files, file_name
from bench.workload import Maker, Row, Workload, expect
from bench.workloads.deleting import DeleteByGlob
from bench.workloads.listing import Listing, Walk
from bench.workloads.many_files import GetMany, PutMany, place
from bench.workloads.transfers import Download, Put, Read, large_file
from harness.proxy import Proxy

_WALKERS = INTERFACES | {"hdfs-native", "java-batched"}
_LISTERS = INTERFACES | {"hdfs-native", "java-api"}
_READERS = INTERFACES | {"hdfs-native", "java-api", "go"}
_WRITERS = INTERFACES | {"java-api", "go"}
_IN_FILES = frozenset({"howdah-fsspec", "hdfs-native-fsspec", "java-api"})
_PRINTERS = frozenset({"howdah", "howdah-job", "hdfs-native"})
_PATTERN = r"[a-z]+-\d*[37]\d5\.(dat|csv)"
_SLOW_NODE_SECONDS = 0.05


class WalkOf(Listing):
    kind = Kind.WALK

    def __init__(self, stage: Stage, shape: Callable[[Stage], Tree]) -> None:
        tree = shape(stage)
        super().__init__(stage, tree, grove.path(stage, tree))
        self.title = f"walk {tree.description}"


def _usual_tree(stage: Stage) -> Tree:
    return grove.tree(stage.shrunk(0.1))


class WalkAs(WalkOf):
    def __init__(self, stage: Stage, format: str) -> None:
        super().__init__(stage, _usual_tree)
        self.title += f", as {format}"
        self.options = {"format": format}


class Filter(WalkOf):
    kind = Kind.FILTER

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, _usual_tree)
        self.title = f"filter {self.tree.files:,} files by a regular expression"
        names = map(file_name, range(self.tree.files))
        self._matches = sum(bool(re.fullmatch(_PATTERN, name)) for name in names)

    def prepare(self) -> Job:
        return self.job(self.root, _PATTERN)

    def check(self, job: Job, run: Run) -> None:
        expect_files(run, self._matches)


def _many_blocks(stage: Stage) -> Workload:
    place(stage, large_file(stage), "-Ddfs.blocksize=1m")
    workload = Read(stage)
    workload.title += ", in blocks of 1 MiB"
    return workload


class RandomReads(Download):
    kind = Kind.RANDOM_READS

    def __init__(self, stage: Stage) -> None:
        place(stage, source := large_file(stage.shrunk(3 / 8)))
        super().__init__(stage, source)
        starts = range(source.stat().st_size - RANDOM_READ_SIZE)
        offsets = random.Random(64).sample(starts, stage.size(1000, 20))
        self.title = f"{len(offsets):,} random reads of {RANDOM_READ_SIZE >> 10} KiB"
        self._offsets, self._sum = ",".join(map(str, offsets)), 0
        with source.open("rb") as file:
            for offset in offsets:
                file.seek(offset)
                self._sum += RANDOM_READ_SIZE + file.read(1)[0]

    def prepare(self) -> Job:
        return self.job(self.remote, self._offsets)

    def check(self, job: Job, run: Run) -> None:
        expect("the sum", run.count, self._sum)


def _case(make: Maker, entrants: frozenset[str], share: float = 1, repeats: int = 3) -> Maker:
    def make_case(stage: Stage) -> Workload:
        workload = make(stage.shrunk(share))
        workload.targets, workload.entrants, workload.repeats = (NOT_BEHIND,), entrants, repeats
        return workload

    return make_case


@contextmanager
def _delay(proxies: Sequence[Proxy], seconds: float) -> Iterator[None]:
    for proxy in proxies:
        proxy.delay(seconds)
    try:
        yield
    finally:
        for proxy in proxies:
            proxy.delay(0)


def _replicated(make: Maker, setting: str, seconds: float = 0, one_node: bool = False) -> Maker:
    def make_replicated(stage: Stage) -> Workload:
        assert (network := stage.network)
        late = [*network.datanodes.values()][:1] if one_node else network.proxies
        workload = make(stage)
        workload.title += f", {setting}"
        workload.url = network.url
        workload.conditions = partial(_delay, late, seconds)
        return workload

    return make_replicated


def _distant(milliseconds: int, share: float) -> list[Maker]:
    """`share` keeps short the peers that wait for one answer at a time."""
    cases = [
        _case(Walk, _WALKERS, share / 10),
        _case(DeleteByGlob, _LISTERS, share / 25),
        _case(partial(PutMany, count=50, largest=8192), _WRITERS, share),
        _case(partial(GetMany, count=200, largest=8192), _LISTERS, share),
        _case(Put, _WRITERS, 1 / 16),
        _case(Read, _READERS, 1 / 8),
    ]
    return [_replicated(each, f"{milliseconds} ms added", milliseconds / 1000) for each in cases]


SHAPES = Row(
    [
        _case(partial(WalkOf, shape=grove.flat), _WALKERS, repeats=2),
        _case(partial(WalkOf, shape=grove.chain), _LISTERS),
        _case(partial(WalkOf, shape=grove.sparse), _WALKERS),
        *(_case(partial(WalkAs, format=each), _PRINTERS) for each in ("jsonl", "xml")),
        _case(partial(WalkAs, format="table"), _PRINTERS - {"howdah-job"}),
        _case(Filter, _WALKERS),
        _case(_many_blocks, _READERS, 1 / 4),
        _case(RandomReads, _IN_FILES),
        _case(partial(PutMany, count=300, largest=100), _WRITERS),
        _case(partial(GetMany, count=1000, largest=100), _LISTERS),
    ],
    grove.PROFILE,
    _WALKERS | _READERS | _IN_FILES,
)
NETWORK = Row(
    [
        _replicated(_case(Put, _WRITERS, 1 / 8), "three replicas"),
        _replicated(
            _case(partial(GetMany, count=200, largest=1 << 19), _LISTERS),
            f"one DataNode {_SLOW_NODE_SECONDS * 1000:.0f} ms late",
            _SLOW_NODE_SECONDS,
            one_node=True,
        ),
        *_distant(2, 1),
        *_distant(20, 1 / 5),
    ],
    "timed-network",
    _WALKERS | _READERS,
)
