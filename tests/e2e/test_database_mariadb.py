"""A second database behind ODBC, whose driver and server differ from PostgreSQL's."""

import signal
from contextlib import closing

import pytest

from harness.debian import LIBRARIES, unpacked
from harness.mariadb import MariaDb
from harness.waiting import wait_until

pytestmark = pytest.mark.full

REPLACE = ["--export-mode", "replace"]


@pytest.fixture(scope="module")
def server():
    with closing(MariaDb()) as started:
        yield started


@pytest.fixture
def my(server):
    server.run("""SET foreign_key_checks = 0; DROP DATABASE IF EXISTS other; DROP DATABASE shop;
        CREATE DATABASE shop CHARACTER SET utf8mb4; CREATE DATABASE other""")
    return server


@pytest.fixture
def load(howdah, local, my):
    def run(*options, attributes=""):
        source = ["--from", my.url + attributes, *options]
        howdah.ok("load", local.url("t"), "--overwrite", *source, env=my.environment)
        return howdah.ok("extract", local.url("t")).text.splitlines()

    return run


@pytest.fixture
def export(howdah, local, my):
    def run(table, text, *options, status=0):
        target = ["--to", my.url, "--table", table, *options]
        file = local.write("in.csv", text)
        return howdah("extract", file, *target, status=status, env=my.environment).stderr

    return run


def test_values_go_there_and_back(export, load, my):
    my.run("""CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, t longtext, b bit(1), bits bit(8),
        u bigint unsigned, f double, n decimal(30, 6), tm time(6), at datetime(6), bin blob)""")
    rows = [
        rf"0,{'é🐘' * 9000},false,\xc8,18446744073709551615,0.30000000000000004,"
        r"123456789012345678901234.500001,-838:59:58.5,2027-01-02 07:11:00.123456,\x00ff",
        r'1,"",true,\x00,0,0,0.000000,00:00:00,2027-01-02 00:00:00,\x',
        "2,,,,,,,,,",
    ]
    export("t", "\n".join(rows) + "\n")
    assert my.run("SELECT id, b + 0 FROM t") == ["0|0", "1|1", "2|NULL"]
    assert load("--table", "t") == rows
    assert load("--table", "t", attributes=";CHARSET=latin1") == rows


def test_a_text_is_read_past_a_nul(load):
    assert load("--query", "SELECT concat('a', char(0 USING utf8mb4), 'b')") == ["a\0b"]


def test_the_servers_limit_on_results_does_not_apply(load):
    assert len(load("--table", "seq_1_to_3000")) == 3000


@pytest.mark.parametrize("bad", ["abc,1,2027-01-02", "a,300,2027-01-02", "a,1,2027-02-30"])
def test_a_value_is_not_cut_to_fit(export, my, bad):
    my.run("CREATE TABLE t (v varchar(2), n tinyint, d date)")
    good = "a,1,2027-01-02\n"
    assert "line 3: " in export("t", f"{good}{good}{bad}\n{good}", status=1)
    assert my.run("SELECT * FROM t") == []


def test_a_table_without_transactions_is_refused(export, my):
    my.run("CREATE TABLE other.t (id int) ENGINE MyISAM; INSERT INTO other.t VALUES (1)")
    assert "MyISAM" in export("other.t", "2\nx\n", *REPLACE, status=1)
    assert my.run("SELECT * FROM other.t") == ["1"]


def test_keys_are_those_of_the_named_table(export, my):
    my.run("""CREATE TABLE t_1 (a int, b int PRIMARY KEY);
        CREATE TABLE other.tx1 (a int, b int PRIMARY KEY);
        CREATE TABLE other.t_1 (a int PRIMARY KEY, b int); INSERT INTO other.t_1 VALUES (1, 1)""")
    export("other.t_1", "1,2\n2,1\n", "--export-mode", "upsert")
    assert my.run("SELECT * FROM other.t_1") == ["1|2", "2|1"]
    export("other.t_1", "3,3\n4,4\n", *REPLACE)
    assert my.run("SELECT * FROM other.t_1") == ["3|3", "4|4"]


@pytest.mark.parametrize("follower", ["other.child", "shop.t"])
def test_replace_does_not_reach_into_other_tables(export, my, follower):
    my.run(f"""CREATE TABLE other.t (id int PRIMARY KEY); CREATE VIEW v AS SELECT * FROM other.t;
        CREATE TABLE {follower} (id int,
            FOREIGN KEY (id) REFERENCES other.t (id) ON DELETE CASCADE);
        INSERT INTO other.t VALUES (1); INSERT INTO {follower} VALUES (1)""")
    assert "foreign key" in export("other.t", "1\n", *REPLACE, status=2)
    assert "is a view" in export("v", "1\n", *REPLACE, status=1)
    assert my.run(f"SELECT * FROM {follower}") == ["1"]


def test_ranges_of_a_type_that_sorts_otherwise_than_it_compares(load, my):
    my.run("""CREATE TABLE t (id int, e enum('b', 'd', 'a', 'c'));
        INSERT INTO t SELECT seq, 1 + seq % 4 FROM seq_1_to_40""")
    ids = [int(line.split(",")[0]) for line in load("--table", "t", "--split-by", "e")]
    assert sorted(ids) == list(range(1, 41))


def test_a_signal_ends_the_query_in_the_server(howdah, local, my):
    query = ["--query", "SELECT benchmark(1e12, md5('x'))"]
    running = howdah.popen("load", local.url("t"), "--from", my.url, *query, env=my.environment)
    busy = "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT benchmark%'"
    wait_until(lambda: my.run(f"{busy} AND time_ms > 100"), "the query to run")
    running.process.send_signal(signal.SIGTERM)
    assert running.finish(timeout=20).status in (143, -signal.SIGTERM)
    wait_until(lambda: not my.run(busy), "the query to end", timeout=5)


def test_sqlites_odbc_driver_is_refused(howdah, local, sqlite):
    sqlite.run("CREATE TABLE t (a)")
    root = unpacked("sqliteodbc", ["libsqliteodbc"], lambda _: False)
    driver = root / LIBRARIES / "odbc/libsqlite3odbc.so"
    url = f"odbc:Driver={driver};Database={sqlite.url.removeprefix('sqlite:')}"
    result = howdah("load", local.url("t"), "--from", url, "--table", "t", status=1)
    assert "sqlite:FILE" in result.stderr
