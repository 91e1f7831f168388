"""Row 11: a table between PostgreSQL and CSV on the cluster."""

from contextlib import ExitStack, closing
from pathlib import Path

from bench.contestant import Run
from bench.jobs import Job, Kind
from bench.stage import REMOTE_SCRATCH, Stage
from bench.targets import STREAMING_MEMORY, Faster, NearFloor
from bench.terms import TABLE
from bench.workload import Row, Workload, expect
from bench.workloads.tables import digest, fetched_parts
from bench.workloads.transfers import uploaded
from harness.postgres import Postgres

#: Room for the table, and no checkpoint in the middle of a run.
_SETTINGS = {"shared_buffers": "1GB", "max_wal_size": "8GB", "autovacuum": "off"}
_COLUMNS = "id bigint, customer int, amount numeric(12, 2), placed timestamp, state text, note text"
_ROWS = """SELECT n, (n * 7919 % 100000)::int, (n * 104729 % 10000000 / 100.0)::numeric(12, 2),
    timestamp '2026-01-01' + n * interval '5 s', (ARRAY['new', 'paid', 'sent'])[1 + n % 3],
    CASE WHEN n % 10 = 0 THEN NULL WHEN n % 10 = 1 THEN 'call first, "urgent"' ELSE md5(n::text) END
    FROM generate_series({}::bigint, {}) n"""
_SUMMARY = f"SELECT count(*), sum(hashtext(t::text)) FROM {TABLE} t"
#: Spark reads files in parallel.
_FILES = 4


class Transfer(Workload):
    targets = (Faster(2), NearFloor(1.25), STREAMING_MEMORY)
    repeats = 3
    direction: str

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._count = stage.size(5_000_000, 20_000)
        self.title = f"{self._count:,} rows {self.direction}"
        self._stack = ExitStack()
        server = self._stack.enter_context(closing(Postgres(_SETTINGS)))
        self.database = server.create_database()
        self.text = stage.local_input(f"table-{self._count}", self._make)
        rows = _ROWS.format(1, self._count)
        self.database.run(f"CREATE TABLE {TABLE} ({_COLUMNS}); INSERT INTO {TABLE} {rows}")

    def close(self) -> None:
        self._stack.close()
        self.stage.oracle.delete(REMOTE_SCRATCH)

    def _make(self, folder: Path) -> None:
        folder.mkdir()
        for part in range(_FILES):
            first, last = (self._count * each // _FILES for each in (part, part + 1))
            rows = " ".join(_ROWS.format(first + 1, last).split())
            self.database.run(rf"\copy ({rows}) TO '{folder}/part-{part}.csv' CSV")


class FromDatabase(Transfer):
    kind = Kind.FROM_DATABASE
    direction = "from PostgreSQL to HDFS"

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.database.run(
            f"ALTER TABLE {TABLE} ADD PRIMARY KEY (id); VACUUM FREEZE ANALYZE {TABLE}"
        )
        self.database.server.admin.run("CHECKPOINT")
        self._expected = digest(self.text.iterdir())

    def prepare(self) -> Job:
        self.stage.oracle.delete(REMOTE_SCRATCH)
        return self.job(self.database.url, f"{REMOTE_SCRATCH}/table")

    def check(self, job: Job, run: Run) -> None:
        expect("the digest of the lines", digest(fetched_parts(self.stage, job)), self._expected)


class ToDatabase(Transfer):
    kind = Kind.TO_DATABASE
    direction = "from HDFS to PostgreSQL"

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._expected = self.database.run(_SUMMARY)

    def prepare(self) -> Job:
        self.database.run(f"TRUNCATE {TABLE}")
        self.database.server.admin.run("CHECKPOINT")
        return self.job(uploaded(self.stage, self.text), self.database.url, local_copy=self.text)

    def check(self, job: Job, run: Run) -> None:
        expect("the count and digest of the rows", self.database.run(_SUMMARY), self._expected)


ROW = Row([FromDatabase, ToDatabase], contestants={"howdah", "spark", "psql"})
