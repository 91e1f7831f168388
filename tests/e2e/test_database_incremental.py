"""`load --incremental`: no row is doubled or missed."""

import json
import random
import time
from contextlib import closing

import pytest

from harness.postgres import Database, Interrupter, Postgres

MANY = 50_001


class Job:
    def __init__(self, howdah, place, url, column, source=("--table", "t")):
        self.howdah, self.directory = howdah, place.url("t")
        self.arguments = ["load", self.directory, "--from", url, *source, "--incremental", column]

    def __call__(self, *more):
        """The number of rows that it adds."""
        return self.howdah.ok(*self.arguments, *more).lines[0]["rows"]

    def refused(self, *more, status):
        return self.howdah(*self.arguments, *more, status=status).stderr

    def ids(self):
        lines = self.howdah.ok("extract", self.directory).text.splitlines()
        return sorted(int(line.split(",")[0]) for line in lines)


def test_each_run_adds_what_is_new(howdah, place, db):
    db.run("CREATE TABLE t (id int PRIMARY KEY, v text)")
    job = Job(howdah, place, db.url, "id")
    assert job() == 0
    db.run("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (9, 'c')")
    assert [job(), job()] == [3, 0]
    db.run("UPDATE t SET v = 'changed'; INSERT INTO t VALUES (10, 'd'), (11, 'e'), (12, 'f')")
    assert [job("--split-by", "id"), job()] == [3, 0]
    assert job.ids() == [1, 2, 9, 10, 11, 12]
    assert [job("--overwrite"), job()] == [6, 0]


@pytest.mark.parametrize("source", [("--table", "t"), ("--query", "SELECT * FROM t")])
def test_later_rows_with_the_marks_value_or_with_null_are_found(howdah, local, db, source):
    db.run("CREATE TABLE t (id int PRIMARY KEY, at timestamp)")
    job = Job(howdah, local, db.url, "at", source)
    chance, second, rows = random.Random(4), 10, 0
    for _ in range(8):
        values = []
        for _ in range(chance.randrange(4)):
            rows += 1
            second += chance.random() < 0.3
            at = "NULL" if chance.random() < 0.3 else f"'2027-01-02 07:11:{second}.5'"
            values.append(f"({rows}, {at})")
        if values:
            db.run(f"INSERT INTO t VALUES {', '.join(values)}")
        assert job() == len(values)
    assert job.ids() == list(range(1, rows + 1))


def test_equal_rows_are_counted_and_a_changed_one_is_not_new(howdah, local, db):
    db.run("CREATE TABLE t (id int, v text); INSERT INTO t VALUES (1, 'a')")
    job = Job(howdah, local, db.url, "id")
    assert job() == 1
    db.run("INSERT INTO t VALUES (1, 'a')")
    assert job() == 1
    db.run("UPDATE t SET v = 'b'")
    assert job() == 0


def test_a_transaction_that_commits_a_lower_id_late_is_waited_for(howdah, local, pg):
    pg.run("CREATE TABLE t (id serial PRIMARY KEY); CREATE TABLE other (id serial)")
    job = Job(howdah, local, pg.url, "id")
    for first, last in [
        ("INSERT INTO t DEFAULT VALUES", ""),
        ("SELECT nextval('t_id_seq')", "INSERT INTO t VALUES (currval('t_id_seq'))"),
    ]:
        with pg.transaction(first, last):
            pg.run("INSERT INTO t DEFAULT VALUES")
            assert "still open after 100ms" in job.refused("--wait-for-writers", "100ms", status=1)
            running = howdah.popen(*job.arguments)
            pg.wait_for("query LIKE '%RowExclusiveLock%'")
        assert running.finish().column("rows") == [2]
    with pg.transaction("SELECT FROM t; INSERT INTO other DEFAULT VALUES"):
        pg.run("INSERT INTO t DEFAULT VALUES")
        assert job("--wait-for-writers", "100ms") == 1
    assert job.ids() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("kind", ["timestamp", "timestamptz"])
def test_a_transaction_that_has_yet_to_write_its_now_is_waited_for(howdah, local, pg, kind):
    pg.run(
        f"CREATE TABLE t (id int, at {kind} DEFAULT now()); INSERT INTO t VALUES (0, '2020-01-01')"
    )
    job = Job(howdah, local, pg.url, "at")
    with pg.transaction("SELECT 1", "INSERT INTO t VALUES (1)"):
        assert job() == 1
        pg.run("INSERT INTO t VALUES (2)")
        assert "still open" in job.refused("--wait-for-writers", "100ms", status=1)
    assert job() == 2


@pytest.mark.full
def test_a_standby_waits_for_the_primarys_transactions(howdah, local, pg):
    pg.run("CREATE TABLE t (id serial PRIMARY KEY)")
    with closing(Postgres({}, primary=pg.server)) as server:
        standby = Database(server, pg.name)
        job = Job(howdah, local, standby.url, "id")
        with pg.transaction("INSERT INTO t DEFAULT VALUES"):
            pg.run("INSERT INTO t DEFAULT VALUES")
            standby.wait_for("false UNION SELECT id FROM t")
            assert "on the primary" in job.refused("--wait-for-writers", "100ms", status=1)
        job("--split-by", "id")
    assert job.ids() == [1, 2]


def test_too_many_ties_are_never_guessed_at(howdah, local, pg):
    pg.run(f"""CREATE TABLE t AS SELECT n id, 1 batch, date '2020-01-01' AS day, NULL::int nothing
        FROM generate_series(1, {MANY}) n""")
    assert "COALESCE" in Job(howdah, local, pg.url, "nothing").refused(status=1)

    by_batch = Job(howdah, local, pg.url, "batch")
    assert [by_batch(), by_batch()] == [MANY, 0]
    pg.run("INSERT INTO t VALUES (0, 1, '2020-01-01')")
    assert "cannot be told from the new ones" in by_batch.refused(status=1)

    by_day = Job(howdah, local, pg.url, "day")
    local.remove("t")
    for _ in range(2):
        result = howdah.ok(*by_day.arguments)
        assert result.column("rows") == [0]
        assert "once a later date appears" in result.stderr
    pg.run("INSERT INTO t VALUES (-1, 1, '2020-01-02')")
    assert [by_day(), by_day()] == [MANY + 2, 0]


def test_a_directory_without_a_mark_needs_a_last_value(howdah, local, db):
    db.run("CREATE TABLE t (id int); INSERT INTO t VALUES (9), (10), (NULL)")
    local.write("t/part-m-00000", "9\n10\n")
    job = Job(howdah, local, db.url, "id")
    assert "--last-value" in job.refused(status=2)
    assert job("--last-value", 10) == 0
    db.run("INSERT INTO t VALUES (10), (100)")
    assert [job("--last-value", 10), job("--last-value", 10)] == [2, 0]


def test_a_mark_belongs_to_one_column_of_one_table(howdah, local, sqlite):
    sqlite.run(
        "CREATE TABLE t (id int, n int); CREATE TABLE u (id int); INSERT INTO t VALUES (1, 2)"
    )
    job = Job(howdah, local, sqlite.url, "id")
    assert job() == 1
    assert "by column id" in Job(howdah, local, sqlite.url, "n").refused(status=2)
    assert '"u"' in Job(howdah, local, sqlite.url, "id", ("--table", "u")).refused(status=2)

    [path] = local.root.glob("t/_howdah-mark-*")
    mark = json.loads(path.read_text())
    assert (mark["version"], mark["column"], mark["value"]) == (1, "id", "1")
    path.write_text(json.dumps(mark | {"version": 2}))
    assert "version 2" in job.refused(status=1)
    path.write_text("{")
    assert "no valid" in job.refused(status=1)


def test_the_slower_of_two_runs_adds_nothing(howdah, local, pg):
    pg.run("""CREATE TABLE t AS SELECT 1 id; CREATE VIEW v AS SELECT id FROM t
        WHERE current_user = 'admin' OR pg_advisory_xact_lock_shared(1) IS NOT NULL""")
    slow = Job(howdah, local, pg.url, "id", ("--table", "v"))
    quick = Job(howdah, local, pg.server.url(pg.name, "admin"), "id", ("--table", "v"))
    assert slow() == 1
    pg.run("INSERT INTO t VALUES (2)")
    with pg.transaction("SELECT pg_advisory_xact_lock(1)"):
        running = howdah.popen(*slow.arguments)
        pg.wait_for("wait_event = 'advisory'")
        assert quick() == 1
    assert "got there first" in running.finish().stderr
    assert slow.ids() == [1, 2]


def test_a_run_that_is_killed_while_reading_is_made_up_for(howdah, place, pg):
    pg.run("CREATE TABLE t AS SELECT generate_series(1, 5) id")
    with Interrupter(pg, b'"id" = ', delivers=True, then="silence") as way:
        job = Job(howdah, place, way.url, "id")
        running = howdah.popen(*job.arguments)
        assert way.struck.wait(60)
        running.kill()
        assert job() == 5
    assert job.ids() == [1, 2, 3, 4, 5]


def test_runs_that_are_killed_at_any_time_neither_double_nor_miss(howdah, place, pg):
    pg.run("CREATE TABLE t (id serial PRIMARY KEY)")
    job = Job(howdah, place, pg.url, "id")
    started = time.monotonic()
    job()
    usual, chance = time.monotonic() - started, random.Random(1)
    for _ in range(12):
        pg.run("INSERT INTO t SELECT FROM generate_series(1, 10)")
        running = howdah.popen(*job.arguments)
        time.sleep(chance.uniform(0.3, 1.3) * usual)
        running.kill()
    job()
    assert job.ids() == list(range(1, 121))


def test_later_runs_keep_the_rejected_rows_of_earlier_ones(howdah, local, db, tmp_path):
    db.run("CREATE TABLE t (id int PRIMARY KEY, v text)")
    db.run("INSERT INTO t VALUES (1, 'a,b'), (2, 'c')")
    job = Job(howdah, local, db.url, "id")
    assert [job("--dialect", "sqoop1", "--rejects", "bad") for _ in range(2)] == [1, 0]
    assert "a,b" in json.loads((tmp_path / "bad").read_text())["text"]


@pytest.mark.parametrize(
    "column", ["GENERATED ALWAYS AS IDENTITY (CACHE 10)", "DEFAULT nextval('s')"]
)
def test_a_sequence_with_a_cache_is_refused(howdah, local, pg, column):
    pg.run(f"CREATE SEQUENCE s CACHE 10; CREATE TABLE t (id int {column}, n serial)")
    job = ["--from", pg.url, "--table", "t", "--incremental"]
    assert "CACHE" in howdah("load", local.url("a"), *job, "id", status=1).stderr
    howdah.ok("load", local.url("a"), *job, "id", "--wait-for-writers", 0)
    howdah.ok("load", local.url("b"), *job, "n")
