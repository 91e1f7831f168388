"""`load --from`: types, names, ranges and failures."""

import signal
import sqlite3
import time
from contextlib import closing

import duckdb
import pytest

from harness.postgres import Interrupter

COLUMNS = """id int PRIMARY KEY, t text, b boolean, i2 smallint, i8 bigint, f4 real,
    f8 double precision, n numeric(30, 6), d date, tm time, ts timestamp, tz timestamptz, bin bytea,
    u uuid, j jsonb, a text[], iv interval, c char(3)"""
ROWS = r"""
    (1, 'plain', true, -32768, 9223372036854775807, 1.1, 0.1::float8 + 0.2::float8,
     123456789012345678901234.500001, '2027-01-02', '07:11:00.25', '2027-01-02 07:11:00.123456',
     '2027-01-02 07:11:00.5+02', '\x00ff5c0a27', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
     '{"k": "it''s"}', '{"a,b",NULL,"q\""}', '-1 day +02:03:04', 'x'),
    (2, '', false, 0, -9223372036854775808, 'NaN', '-Infinity', -0.000001, '0001-01-01', '00:00',
     '9999-12-31 23:59:59', '1969-12-31 23:59:59.999999+00', '', NULL, 'null', '{}', '0', ''),
    (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
     NULL, NULL)"""
TEXTS = r"""'NULL', 'null', '\N', '\.', 'a,b', '"q"', 'it''s', E'two\nlines', E'cr\r', E'\r\n',
    E'tab\t', 'back\slash\', ' padded ', 'Zürich 東京 🐘', E'\uFEFFmark', E'\x01\x08\x0b\x0c\x1a',
    repeat('é🐘', 9000)"""
FORMS = {
    "csv": [],
    "csv-null": ["--null", "NULL"],
    "tsv": ["--dialect", "tsv"],
    "sqoop2": ["--dialect", "sqoop2"],
    "parquet": [],
}
SERIES = "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {}) "


def make_every_type(pg):
    pg.run(f"""CREATE TABLE here ({COLUMNS}); CREATE TABLE back ({COLUMNS});
        INSERT INTO here VALUES {ROWS};
        INSERT INTO here (id, t)
          SELECT 10 + n, t FROM unnest(ARRAY[{TEXTS}]) WITH ORDINALITY x(t, n)
    """)


def exact_rows(pg, table):
    return pg.run(f"SET extra_float_digits = 3; SELECT r::text FROM {table} r ORDER BY id")


def loaded(howdah, url, *options):
    return howdah.ok("extract", url, *options).text.splitlines()


@pytest.mark.parametrize("form", FORMS)
def test_every_type_goes_to_hdfs_and_back_unchanged(howdah, hdfs, pg, form):
    make_every_type(pg)
    kind = ["--file-format", "parquet"] if form == "parquet" else []
    howdah.ok("load", hdfs.url("t"), "--from", pg.url, "--table", "here", *FORMS[form], *kind)
    result = howdah.ok("extract", hdfs.url("t"), "--to", pg.url, "--table", "back", *FORMS[form])
    assert result.lines == [
        {"path": hdfs.url("t"), "status": "exported", "table": "back", "rows": 20}
    ]
    assert exact_rows(pg, "back") == exact_rows(pg, "here")


def test_parquet_gets_the_databases_types(howdah, local, pg):
    make_every_type(pg)
    query = "SELECT b, i2, i8, f4, n, d, tm, ts, tz, bin, u FROM here"
    howdah.ok(
        "load", local.url("t"), "--from", pg.url, "--query", query, "--file-format", "parquet"
    )
    types = duckdb.read_parquet(local.path("t/part-*")).types
    assert ", ".join(map(str, types)) == (
        "BOOLEAN, SMALLINT, BIGINT, FLOAT, DECIMAL(30,6), DATE, TIME, TIMESTAMP, "
        "TIMESTAMP WITH TIME ZONE, BLOB, VARCHAR"
    )


def test_values_have_one_form_whatever_the_server_is_set_to(howdah, local, pg):
    make_every_type(pg)
    query = "SELECT b, f8, n, d, tm, ts, tz, bin, iv FROM here WHERE id = 1 -- the first;"
    howdah.ok("load", local.url("t"), "--from", pg.url, "--query", query, "--stored-header")
    assert loaded(howdah, local.url("t")) == [
        "b,f8,n,d,tm,ts,tz,bin,iv",
        "true,0.30000000000000004,123456789012345678901234.500001,2027-01-02,07:11:00.25,"
        r"2027-01-02 07:11:00.123456,2027-01-02 05:11:00.5+00,\x00ff5c0a27,-1 days +02:03:04",
    ]


@pytest.mark.parametrize("driver", ["postgres", "odbc"])
def test_a_transaction_has_its_own_timeouts(howdah, local, pg, driver):
    names = ["idle_in_transaction_session_timeout", "lock_timeout", "synchronous_commit"]
    query = "SELECT " + ", ".join(f"current_setting('{name}')" for name in names)
    lax = {"PGOPTIONS": f"-c {names[0]}=1h -c {names[2]}=off"}
    url = pg.odbc() if driver == "odbc" else pg.url
    howdah.ok("load", local.url("t"), "--from", url, "--query", query, env=lax)
    assert loaded(howdah, local.url("t")) == ["0,1min,local"]


def test_odbc_reads_and_writes_the_same_as_libpq(howdah, local, pg):
    make_every_type(pg)
    howdah.ok("load", local.url("a"), "--from", pg.url, "--table", "here")
    howdah.ok("load", local.url("b"), "--from", pg.odbc(), "--table", "here")
    # The driver changes the letters of a UUID.
    assert howdah.ok("extract", local.url("b")).text.lower() == (
        howdah.ok("extract", local.url("a")).text.lower()
    )
    howdah.ok("extract", local.url("b"), "--to", pg.odbc(), "--table", "back")
    assert exact_rows(pg, "back") == exact_rows(pg, "here")


def test_odbc_keeps_values_that_it_has_no_form_for(howdah, local, pg):
    pg.run("CREATE TABLE t (d date, ts timestamp, tz timestamptz, m money)")
    rows = [
        "-infinity,-infinity,-infinity,0.00",
        "0044-03-15 BC,0044-03-15 01:00:00.5 BC,0044-03-15 01:00:00.5+00 BC,-1.50",
        "2027-01-02,2027-01-02 07:11:00.5,2027-01-02 07:11:00.5+00,92233720368547758.07",
        "12345-01-01,12345-01-01 01:00:00,12345-01-01 01:00:00+00,1.00",
        "infinity,infinity,infinity,2.00",
    ]
    file = local.write("a.csv", "\n".join(rows).replace("-02 07", "-02T07") + "\n")
    howdah.ok("extract", file, "--to", pg.odbc(), "--table", "t")
    for column in ("d", "tz", "m"):
        source = ["--from", pg.odbc(), "--table", "t", "--split-by", column, "--readers", 5]
        howdah.ok("load", local.url(column), *source)
        assert sorted(loaded(howdah, local.url(column))) == sorted(rows)


@pytest.mark.parametrize("driver", ["postgres", "odbc"])
def test_a_table_with_hidden_rows_is_read_only_if_that_is_meant(howdah, local, pg, driver):
    pg.run("""CREATE TABLE t AS SELECT generate_series(1, 2) id;
        CREATE POLICY p ON t USING (id > 1);
        ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY""")
    job = ["load", local.url("t"), "--from", pg.odbc() if driver == "odbc" else pg.url]
    assert "row-level security" in howdah(*job, "--table", "t", status=1).stderr
    assert local.tree() == []
    howdah.ok(*job, "--table", "t", env={"PGOPTIONS": "-c row_security=on"})
    howdah.ok(*job, "--query", "SELECT * FROM t", "--append")
    assert loaded(howdah, local.url("t")) == ["2", "2"]


def test_sqlite_keeps_its_values(howdah, local, sqlite):
    columns = "i INTEGER, f REAL, t TEXT, b BLOB, ok BOOLEAN, n DECIMAL(10, 2), d DATE"
    sqlite.run(f"""CREATE TABLE here ({columns}); CREATE TABLE back ({columns});
        INSERT INTO here VALUES
          (9223372036854775807, 0.1 + 0.2, '007', x'00ff', 1, 12.5, '2027-01-02'),
          ('no number', 9e999, '', x'', 0, 3, NULL),
          (NULL, NULL, 'a' || char(0, 10), NULL, NULL, NULL, NULL)""")
    howdah.ok("load", local.url("t"), "--from", sqlite.url, "--table", "here")
    assert loaded(howdah, local.url("t"))[:2] == [
        r"9223372036854775807,0.30000000000000004,007,\x00ff,true,12.50,2027-01-02",
        r'no number,Infinity,"",\x,false,3.00,',
    ]
    howdah.ok("extract", local.url("t"), "--to", sqlite.url, "--table", "back")
    assert sqlite.run("SELECT count(*) FROM (SELECT * FROM here INTERSECT SELECT * FROM back)") == [
        "3"
    ]


def test_names_are_quoted(howdah, local, db):
    table, column = '"Odd. ""t"" --"', '"Order {0} ?"'
    db.run(
        f'CREATE TABLE {table} ({column} int, "select" text);'
        f"INSERT INTO {table} VALUES (1, 'a'), (2, 'b')"
    )
    name = ("main." if db.driver == "sqlite" else "public.") + table
    where = ["--from", db.url, "--table", name, "--stored-header"]
    howdah.ok(
        "load", local.url("t"), *where, "--split-by", "order {0} ?", "--incremental", column[1:-1]
    )
    howdah.ok("extract", local.url("t"), "--to", *where[1:])
    assert db.run(f"SELECT * FROM {table} ORDER BY 1") == ["1|a", "1|a", "2|b", "2|b"]


def test_ranges_hold_every_row_once(howdah, local, db):
    day = "date('2027-01-01', n || ' days')" if db.driver == "sqlite" else "date '2027-01-01' + n"
    db.run(f"""CREATE TABLE t (id int, i bigint, n decimal(20, 3), d date, ts timestamp, s text,
          skewed int, empty int);
        INSERT INTO t {SERIES.format(300)} SELECT n, 9007199254740992 + n, n / 7.0, {day}, {day},
          'it''s \\' || n, CASE WHEN n > 290 THEN n ELSE 1 END, NULL FROM s;
        INSERT INTO t (id) VALUES (301), (302)""")
    for column in ("i", "n", "d", "ts", "s", "skewed", "empty"):
        howdah.ok("load", local.url(column), "--from", db.url, "--table", "t", "--split-by", column)
        ids = [int(line.split(",")[0]) for line in loaded(howdah, local.url(column))]
        assert sorted(ids) == list(range(1, 303)), column
    query = ["--query", "SELECT id FROM t WHERE id < 0;", "--split-by", "id"]
    assert howdah.ok("load", local.url("none"), "--from", db.url, *query).column("rows") == [0]


def test_ranges_are_even_and_have_a_connection_each(howdah, local, pg):
    pg.run("CREATE TABLE t AS SELECT power(1.01, n)::numeric v FROM generate_series(1, 3000) n")
    query = ["--query", "SELECT v, pg_backend_pid() FROM t, pg_sleep(0.2)", "--split-by", "v"]
    howdah.ok("load", local.url("t"), "--from", pg.url, *query, "--readers", 3)
    readers = [line.split(",")[1] for line in loaded(howdah, local.url("t"))]
    assert [readers.count(each) for each in set(readers)] == [1000, 1000, 1000]


def test_a_large_table_is_cut_by_a_sample(howdah, local, pg):
    pg.run("""CREATE TABLE t (id int, pad text) PARTITION BY HASH (id);
        CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (modulus 1, remainder 0);
        INSERT INTO t SELECT n, repeat('x', 200) FROM generate_series(1, 30000) n""")
    howdah.ok("load", local.url("t"), "--from", pg.url, "--table", "t", "--split-by", "id")
    ids = [int(line.split(",")[0]) for line in loaded(howdah, local.url("t"))]
    assert sorted(ids) == list(range(1, 30001))


def test_all_ranges_see_one_snapshot(howdah, local, pg):
    pg.run("""CREATE TABLE t AS SELECT n id FROM generate_series(1, 100) n;
        CREATE FUNCTION passes() RETURNS boolean LANGUAGE sql
          AS 'SELECT pg_advisory_xact_lock_shared(1) IS NOT NULL'""")
    query = ["--query", "SELECT id FROM t WHERE passes()", "--split-by", "id"]
    with pg.transaction("SELECT pg_advisory_xact_lock(1)", "UPDATE t SET id = id + 1000"):
        running = howdah.popen("load", local.url("t"), "--from", pg.url, *query)
        pg.wait_for("wait_event = 'advisory'")
    assert running.finish().status == 0
    assert sorted(map(int, loaded(howdah, local.url("t")))) == list(range(1, 101))


def test_a_table_that_is_refilled_meanwhile_does_not_look_empty(howdah, local, pg):
    pg.run("CREATE TABLE t AS SELECT 1 id")
    with pg.transaction("TRUNCATE t; INSERT INTO t VALUES (2)"):
        running = howdah.popen("load", local.url("t"), "--from", pg.url, "--table", "t")
        pg.wait_for("wait_event = 'relation'")
    assert running.finish().status == 0
    assert loaded(howdah, local.url("t")) == ["2"]


def test_sqlite_is_read_beside_an_open_writer(howdah, local, sqlite):
    sqlite.run(f"PRAGMA journal_mode = WAL; CREATE TABLE t AS {SERIES.format(50)} SELECT n FROM s")
    with closing(sqlite3.connect(sqlite.url.removeprefix("sqlite:"))) as writer:
        writer.execute("DELETE FROM t")
        howdah.ok("load", local.url("t"), "--from", sqlite.url, "--table", "t", "--split-by", "n")
    assert sorted(map(int, loaded(howdah, local.url("t")))) == list(range(1, 51))


def test_limit_columns_and_partitions_apply(howdah, local, db):
    db.run("CREATE TABLE t (a int, b text); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (3, 'z')")
    options = ["--limit", 2, "--columns", "id,kind", "--partition-by", "kind"]
    howdah.ok("load", local.url("t"), "--from", db.url, "--table", "t", *options)
    assert sorted(each for each in local.tree("t") if each.endswith("/")) == ["kind=x/", "kind=y/"]


def test_a_query_cannot_change_the_database(howdah, local, db):
    db.run("CREATE TABLE t (a int); INSERT INTO t VALUES (1)")
    for query in ("DELETE FROM t RETURNING a", "SELECT a FROM t; DELETE FROM t"):
        howdah("load", local.url("t"), "--from", db.url, "--query", query, "--overwrite")
        assert db.run("SELECT a FROM t") == ["1"]


def test_what_is_missing_is_named_and_nothing_is_made(howdah, local, db):
    db.run("CREATE TABLE t (a int)")
    start = ["load", local.url("t"), "--from", db.url, "--table"]
    assert "absent" in howdah(*start, "absent", status=3).stderr
    assert "no column 'b'; there are a" in howdah(*start, "t", "--split-by", "b", status=2).stderr
    assert local.tree() == []


def test_a_missing_sqlite_file_is_not_created(howdah, local, tmp_path):
    result = howdah("load", local.url("t"), "--from", "sqlite:absent.db", "--table", "t", status=3)
    assert "absent.db" in result.stderr
    assert not (tmp_path / "absent.db").exists()


@pytest.mark.parametrize(
    "options",
    [
        "--table t",
        "--from sqlite:x",
        "--from sqlite:x --table t --query q",
        "--from sqlite:x --table t --header",
        "--from sqlite:x --table a..b",
        "--from sqlite:x --table t --readers 2",
        "--from sqlite:x --table t --incremental id --limit 1",
        "--from sqlite:x --table t --last-value 1",
        "--from unsaved --table t",
    ],
)
def test_wrong_options_are_refused(howdah, local, options):
    howdah("load", local.url("t"), *options.split(), status=2)
    assert local.tree() == []


def test_a_query_that_fails_late_loads_nothing(howdah, local, pg):
    query = "SELECT n, 1 / (90000 - n) FROM generate_series(1, 90000) n"
    for split in ([], ["--split-by", "n"]):
        result = howdah(
            "load", local.url("t"), "--from", pg.url, "--query", query, *split, status=1
        )
        assert "division by zero" in result.stderr
        assert local.tree() == []


def test_a_cut_connection_loads_nothing(howdah, local, pg):
    with Interrupter(pg, b"TO STDOUT", delivers=True, then="cut") as cut:
        howdah("load", local.url("t"), "--from", cut.url, "--query", "SELECT 1", status=1)
    assert local.tree() == []


def test_a_signal_ends_a_long_query(howdah, local, db, pg):
    db.run("CREATE TABLE t (a int)")
    endless = SERIES.format(10**15) + "SELECT max(n) FROM s"
    query = endless if db.driver == "sqlite" else "SELECT pg_sleep(600)::text"
    running = howdah.popen("load", local.url("t"), "--from", db.url, "--query", query)
    time.sleep(0.3) if db.driver == "sqlite" else pg.wait_for("wait_event = 'PgSleep'")
    running.process.send_signal(signal.SIGTERM)
    assert running.finish(timeout=20).status in (143, -signal.SIGTERM)
    assert local.tree() == []
