"""A run that ends early stops its statements, and does not wait for a silent server."""

import signal

import pytest

from harness.postgres import Interrupter
from harness.waiting import wait_until

#: As before PostgreSQL 14: the server does not look whether the client is still there.
UNAWARE = {"PGOPTIONS": "-c client_connection_check_interval=1h"}
ASLEEP = "wait_event = 'PgSleep'"

each_driver = pytest.mark.parametrize("driver", ["postgres", "odbc"])


def address(database, driver):
    return database.odbc() if driver == "odbc" else database.url


def stop(running):
    running.process.send_signal(signal.SIGTERM)
    assert running.finish(timeout=20).status in (143, -signal.SIGTERM)


def wait_until_none_sleeps(pg):
    query = f"SELECT 1 FROM pg_stat_activity WHERE datname = '{pg.name}' AND {ASLEEP}"
    wait_until(lambda: not pg.run(query), "the statement to end", timeout=10)


@each_driver
def test_a_signal_cancels_the_query(howdah, local, pg, driver):
    source = ["--from", address(pg, driver), "--query", "SELECT pg_sleep(600)::text"]
    running = howdah.popen("load", local.url("t"), *source, env=UNAWARE)
    pg.wait_for(ASLEEP)
    stop(running)
    wait_until_none_sleeps(pg)


@each_driver
def test_a_signal_cancels_an_export(howdah, local, pg, driver):
    pg.run("CREATE TABLE t (id int CHECK (pg_sleep(600)::text = ''))")
    target = ["--to", address(pg, driver), "--table", "t"]
    running = howdah.popen("extract", local.write("a.csv", "1\n2\n"), *target, env=UNAWARE)
    pg.wait_for(ASLEEP)
    stop(running)
    wait_until_none_sleeps(pg)


@each_driver
def test_a_range_that_fails_cancels_the_others(howdah, local, pg, driver):
    pg.run("CREATE TABLE t AS SELECT generate_series(1, 4) id")
    slow = (
        "CASE id WHEN 1 THEN 1 / length(pg_sleep(0.3)::text) ELSE length(pg_sleep(600)::text) END"
    )
    pg.run(f"""CREATE FUNCTION f(id int) RETURNS int STABLE LANGUAGE plpgsql
        AS 'BEGIN RETURN {slow}; END'""")
    source = ["--from", address(pg, driver), "--query", "SELECT id, f(id) FROM t"]
    result = howdah("load", local.url("t"), *source, "--split-by", "id", env=UNAWARE, status=1)
    assert "division by zero" in result.stderr
    wait_until_none_sleeps(pg)


@each_driver
def test_a_signal_ends_a_load_from_a_silent_server(howdah, local, pg, driver):
    pg.run("CREATE TABLE t AS SELECT generate_series(1, 100) id")
    with Interrupter(pg, b'"id" >= ', delivers=False, then="stall") as way:
        source = ["--from", address(way, driver), "--table", "t", "--split-by", "id"]
        running = howdah.popen("load", local.url("t"), *source, "--readers", 8)
        assert way.struck.wait(60)
        stop(running)
    assert local.tree() == []


@each_driver
def test_a_signal_ends_an_export_to_a_silent_server(howdah, local, pg, driver):
    pg.run("CREATE TABLE t (v text)")
    with Interrupter(pg, b"the row", delivers=False, then="stall") as way:
        target = ["--to", address(way, driver), "--table", "t"]
        running = howdah.popen("extract", local.write("a.csv", "the row\n"), *target)
        assert way.struck.wait(60)
        stop(running)
    assert pg.run("SELECT * FROM t") == []


@pytest.mark.full
@each_driver
def test_a_signal_at_a_silent_commit_leaves_the_outcome_open(howdah, local, pg, driver):
    pg.run("CREATE TABLE t (id int)")
    with Interrupter(pg, b"COMMIT\0", delivers=True, then="stall") as way:
        target = ["--to", address(way, driver), "--table", "t"]
        running = howdah.popen("extract", local.write("a.csv", "1\n"), *target)
        assert way.struck.wait(60)
        running.process.send_signal(signal.SIGTERM)
        assert "COMMIT had been sent" in running.finish(timeout=20).stderr
