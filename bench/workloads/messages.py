"""Row 12: many small messages into a hundred files."""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.contestant import Run
from bench.jobs import Job, Kind
from bench.stage import Stage
from bench.targets import STREAMING_MEMORY, Faster
from bench.workload import Row, expect
from bench.workloads.transfers import Upload

_FILES = 100
#: With the line end that each writer adds.
_BODY_SIZE = 200


def _messages(count: int) -> Iterator[tuple[str, str]]:
    rng = random.Random(12)
    for _ in range(count):
        yield f"s{rng.randrange(_FILES):02}", rng.randbytes(_BODY_SIZE).hex()[: _BODY_SIZE - 1]


class WriteMessages(Upload):
    kind = Kind.MESSAGES
    targets = (Faster(2), STREAMING_MEMORY)
    repeats = 3

    def __init__(self, stage: Stage) -> None:
        count = stage.size(1_000_000, 2000)

        def make(path: Path) -> None:
            with path.open("w") as file:
                for sensor, body in _messages(count):
                    print(json.dumps({"sensor": sensor, "body": body}), file=file)

        super().__init__(stage, stage.local_input(f"messages-{count}", make))
        self.title = f"write {count:,} messages of {_BODY_SIZE} bytes to {_FILES} files"
        digests = defaultdict[str, Any](hashlib.sha256)
        for sensor, body in _messages(count):
            digests[sensor].update(f"{body}\n".encode())
        self._expected = {name: digest.hexdigest() for name, digest in digests.items()}

    def check(self, job: Job, run: Run) -> None:
        oracle = self.stage.oracle
        found = {Path(each.path).name: oracle.sha256(each.path) for each in oracle.list(job.target)}
        expect("the digest of each file", found, self._expected)


ROW = Row([WriteMessages], contestants={"howdah", "howdah-job", "java-api", "probe-write"})
