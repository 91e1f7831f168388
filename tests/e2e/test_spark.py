"""`howdah.spark` on real Spark, with two executor processes."""

import json
import subprocess
from pathlib import Path

import pytest

from harness.spark import prepare_spark

pytestmark = pytest.mark.release_only

DRIVER = Path(__file__).parent.parent / "harness" / "spark_driver.py"
ROWS = "".join(f'{i},k{i % 3},"two\nlines {i}"\n' for i in range(20_000))
TREE = {f"tree/d{i % 3}/f{i}": str(i) * 1000 for i in range(20)} | {"tree/_SUCCESS": ""}


def run_spark(directory, calls, variables):
    """Gives the result of each call, and Spark's events."""
    home = directory / "spark"
    python, environment = prepare_spark(home)
    done = subprocess.run(
        [python, "-P", DRIVER, json.dumps(calls)],
        cwd=home,
        env=environment | variables,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    (home / "driver.log").write_text(done.stderr)
    assert done.returncode == 0, done.stderr[-5000:]
    (log,) = (home / "events").glob("app-*")
    events = [json.loads(line) for line in log.read_text().splitlines()]
    return json.loads(done.stdout.splitlines()[-1]), events


def named(events, name):
    return [event for event in events if event["Event"] == f"SparkListener{name}"]


def three_jobs(place, **common):
    place.populate({"in.csv": "id,key,text\n" + ROWS, **TREE})
    url = place.url
    load = {"input": url("in.csv"), "header": True, "partition_by": ["key"], "parts": 4}
    extract = {"output": url("out"), "recursive": True, "format": "tsv", "parts": 4}
    return [
        ("load", [url("table")], load | common),
        ("extract", [url("table")], extract | common),
        ("copy", [url("tree"), url("copy")], {"tasks": 4} | common),
    ]


def check_against_one_machine(howdah, place, results):
    assert [results[0]["rows"], results[1]["rows"]] == [20_000, 20_000]
    howdah.ok(
        "load", place.url("alone"), "--header", "--partition-by=key", stdin=place.read("in.csv")
    )
    alone, spread = (
        sorted(
            howdah.ok("extract", place.url(t), "--recursive", "--format=tsv").stdout.splitlines()
        )
        for t in ("alone", "table")
    )
    assert spread == alone
    assert sorted(place.files("table")) == ["_SUCCESS", *results[0]["files"]]
    assert sorted(b"".join(place.files("out").values()).splitlines()) == alone
    assert place.files("copy") == place.files("tree")
    assert [line["status"] for line in results[2]] == ["copied"] * len(TREE)
    assert not any(".howdah-" in name for name in place.tree())


def test_jobs_survive_the_death_of_an_executor(howdah, hdfs, pg, tmp_path):
    variables = hdfs.cluster.environment()
    client = {"conf": variables["HADOOP_CONF_DIR"], "user": variables["HADOOP_USER_NAME"]}
    pg.run("CREATE TABLE t AS SELECT generate_series(1, 5000) AS id")
    database = {"from_": pg.url, "table": "t", "split_by": "id", "client": client}
    calls = [
        *three_jobs(hdfs, client=client, kill=True),
        ("load", [hdfs.url("db")], database),
        ("copy", [hdfs.url("missing"), hdfs.url("x")], {"client": client}),
    ]
    results, events = run_spark(tmp_path, calls, {})
    check_against_one_machine(howdah, hdfs, results)
    ids = howdah.ok("extract", hdfs.url("db")).text.split()
    assert sorted(map(int, ids)) == list(range(1, 5001))
    assert results[4] == {"raised": "FileNotFoundError", "code": "not-found"}

    tasks = named(events, "TaskEnd")
    lost = [task for task in tasks if task["Task End Reason"]["Reason"] == "ExecutorLostFailure"]
    assert len({task["Stage ID"] for task in lost}) >= 3
    # A task without a preference, as a database's is, counts as PROCESS_LOCAL.
    last = tasks[-1]["Stage ID"]
    localities = {(task["Stage ID"] == last, task["Task Info"]["Locality"]) for task in tasks}
    assert localities == {(False, "NODE_LOCAL"), (True, "PROCESS_LOCAL")}


@pytest.mark.full
class TestWithKerberos:
    @pytest.fixture
    def cluster(self, clusters):
        return clusters["secure"]

    def test_executors_need_no_ticket(self, howdah, zone, cluster, tmp_path):
        variables = cluster.environment()
        client = {"conf": variables["HADOOP_CONF_DIR"], "ticket_cache": variables["KRB5CCNAME"]}
        calls = three_jobs(zone, client=client)
        results, _ = run_spark(tmp_path, calls, {"KRB5_CONFIG": variables["KRB5_CONFIG"]})
        check_against_one_machine(howdah, zone, results)
        home = tmp_path / "spark"
        logs = [home / "driver.log", *home.glob("events/app-*"), *home.glob("work/*/*/std*")]
        assert len(logs) > 2
        assert not any("hadoop.tokens" in log.read_text() for log in logs)
