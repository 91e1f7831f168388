"""Plans, tasks and commits without Spark, so that attempts can be doubled, lost or late."""

import csv
import io
import json
import random
import re

import pytest

from harness.profiles import USER
from harness.proxy import ProxiedCluster
from harness.security import NO_TICKET
from harness.spread import Spread, parse
from harness.waiting import wait_until

ROWS = "".join(f"{i},k{i % 3},text {i}\n" for i in range(3000))


def rows_of(howdah, url, *options):
    text = howdah.ok("extract", url, "--recursive", *options).text
    return sorted(csv.reader(io.StringIO(text, newline="")))


def twice(spread):
    """Makes two attempts at each task, and hands in the first or the second in turn."""
    return lambda task: [spread.attempt(task), spread.attempt(task)][spread.tasks.index(task) % 2]


def is_tidy(place):
    return not any(".howdah-" in name or "_COPYING_" in name for name in place.tree())


@pytest.mark.every_store
def test_doubled_attempts_load_each_row_once(howdah, place):
    source = place.write("in.csv", "id,key,text\n" + ROWS)
    options = {"header": True, "parts": 4, "compress": "gzip"}
    spread = Spread(howdah, "load", dir=place.url("t"), input=source, **options)
    (result,) = spread.run(twice(spread))
    assert (spread.rounds, result["rows"]) == ([4], 3000)
    assert place.tree("t") == ["_SUCCESS", *result["files"]]
    assert len(result["files"]) == 4
    assert rows_of(howdah, place.url("t")) == sorted(csv.reader(ROWS.splitlines()))
    assert is_tidy(place)


def test_the_plan_is_that_of_splits(howdah, hdfs):
    hdfs.populate({"in/a": ROWS, "in/b": ROWS[: ROWS.index("900,")]})
    spread = Spread(howdah, "extract", dir=hdfs.url("in"), output=hdfs.url("out"), parts=3)
    planned = [
        (head["hosts"], [(each["offset"], each["length"]) for each in pieces])
        for head, _, *pieces in map(parse, spread.tasks)
    ]
    splits = howdah.ok("splits", hdfs.url("in"), "--parts", 3).lines
    assert len(planned) == 3
    for (hosts, pieces), split in zip(planned, splits, strict=True):
        assert sorted(hosts) == sorted(split["hosts"]) != []
        assert pieces == [(each["offset"], each["length"]) for each in split["pieces"]]


def test_partitions_go_through_parquet_and_back(howdah, local):
    source = local.write("in.csv", "id,key,text\n" + ROWS)
    options = {"header": True, "partition_by": "key", "file_format": "parquet", "parts": 3}
    Spread(howdah, "load", dir=local.url("t"), input=source, schema="id:int", **options).run()
    assert len(local.files("t")) == 1 + 3 * 3
    options = {"recursive": True, "format": "jsonl", "parts": 4}
    Spread(howdah, "extract", dir=local.url("t"), output=local.url("out"), **options).run()
    alone = howdah.ok("extract", local.url("t"), "--recursive", "--format=jsonl").stdout
    assert sorted(b"".join(local.files("out").values()).splitlines()) == sorted(alone.splitlines())
    assert json.loads(alone.splitlines()[0]) == {"id": 0, "text": "text 0", "key": "k0"}


def test_a_wrong_guess_is_redone(howdah, local):
    # What is inside the quotes looks like rows, further than a guess looks.
    inside = "7,x\n" * 100_000
    source = local.write("in.csv", f'1,a\n2,"{inside}"\n3,b\n')
    spread = Spread(howdah, "extract", dir=source, output=local.url("out"), parts=4)
    assert spread.run()[0]["rows"] == 3
    assert len(spread.rounds) > 1
    assert howdah.ok("extract", local.url("out")).stdout == local.read("in.csv")
    assert is_tidy(local)


@pytest.mark.parametrize("seed", range(4))
def test_any_cuts_give_the_rows_of_one_machine(howdah, local, seed):
    chance = random.Random(seed)
    csv.field_size_limit(1 << 24)
    for name in "abc":
        text = io.StringIO()
        values = ["x", "", 'a"b', "1,2\n" * 30_000, "1\n" * 50_000, "\r\n"]
        csv.writer(text).writerows([i, chance.choice(values)] for i in range(12))
        local.write(f"in/{name}", text.getvalue())
    local.populate({"in/blank": "\n" * 200_000, "in/empty": ""})
    parts = chance.randint(2, 12)
    Spread(howdah, "extract", dir=local.url("in"), output=local.url("out"), parts=parts).run()
    assert rows_of(howdah, local.url("out")) == rows_of(howdah, local.url("in"))


def test_a_bad_row_is_named_as_on_one_machine_and_nothing_is_loaded(howdah, local):
    source = local.write("in.csv", ROWS + "1,2\n" + ROWS)
    error = Spread(howdah, "load", dir=local.url("t"), input=source, parts=5).error()
    assert "line 3001" in error["message"]
    assert error["message"] in howdah("extract", source, status=1).stderr
    assert local.tree() == ["in.csv"]


@pytest.mark.parametrize(("other", "words"), [("a,c\n1,2\n", "'a,c'"), ("a\n1234567", "1 columns")])
def test_files_of_different_tasks_must_agree(howdah, local, other, words):
    local.populate({"in/1.csv": "a,b\n1,2\n", "in/2.csv": other})
    options = {"input": local.url("in"), "header": True, "parts": 2}
    assert words in Spread(howdah, "load", dir=local.url("t"), **options).error()["message"]


def test_json_keys_are_those_of_the_first_object(howdah, local):
    source = local.write("in.jsonl", '{"a":1,"b":2}\n')
    other = local.write("other.jsonl", '{"b":2,"a":1}\n' * 999)
    options = {"input": [source, other], "format": "jsonl", "parts": 3}
    Spread(howdah, "load", dir=local.url("t"), **options).run()
    assert rows_of(howdah, local.url("t")) == [["1", "2"]] * 1000


@pytest.mark.parametrize(
    ("start", "option"), [("", {"encoding": "latin1"}), ("x\n", {"skip_lines": 1})]
)
def test_a_file_is_not_cut_where_only_its_start_tells_how_to_read_it(howdah, local, start, option):
    source = local.write("in.csv", (start + "é,1\n" * 999).encode(option.get("encoding", "utf-8")))
    (result,) = Spread(howdah, "load", dir=local.url("t"), input=source, parts=3, **option).run()
    assert len(result["files"]) == 3
    assert rows_of(howdah, local.url("t")) == [["é", "1"]] * 999


def test_a_replaced_file_is_not_spliced(howdah, hdfs):
    spread = Spread(howdah, "extract", dir=hdfs.write("a", ROWS), output=hdfs.url("t"), parts=2)
    hdfs.write("a", ROWS.upper())
    assert spread.error()["code"] == "changed"


def test_no_rows_replace_nothing(howdah, local):
    local.populate({"t/old": "1\n", "in.csv": ""})
    options = {"dir": local.url("t"), "input": local.url("in.csv"), "overwrite": True}
    assert "--allow-empty" in Spread(howdah, "load", **options).error()["message"]
    assert local.files("t") == {"old": b"1\n"}


def test_a_late_attempt_adds_no_file_and_revives_no_directory(howdah, place):
    place.mkdir("t")
    spread = Spread(howdah, "load", dir=place.url("t"), input=place.write("in", ROWS), parts=2)
    task = spread.tasks[0]
    spread.run()
    place.remove("t")
    assert "the job is over" in spread.attempt(task)
    assert place.tree() == ["in"]


def test_an_attempt_that_just_misses_the_end_stores_nothing(howdah, hdfs, local, tmp_path):
    hdfs.mkdir("t")
    with ProxiedCluster(hdfs.cluster, tmp_path / "proxied") as proxied:
        [proxy] = proxied.proxies
        howdah.environment |= proxied.environment()
        spread = Spread(howdah, "load", dir=hdfs.path("t"), input=local.write("in", ROWS))
        blocks = proxy.replies("addBlock")
        proxy.hold_at_reply("getFileInfo", 2)
        late = howdah.popen("spread", "task")
        late.send(f"{spread.job}\n{spread.tasks[0]}\n")
        wait_until(proxy.is_held, "the look at the marker before the first file")
        hdfs.remove(hdfs.tree()[1])
        proxy.release()
        assert "the job is over" in late.finish().text
        assert (proxy.replies("addBlock"), hdfs.tree()) == (blocks, ["t/"])


@pytest.mark.parametrize("killed", [True, False])
def test_an_attempt_that_stalls_with_a_file_open_changes_nothing(howdah, local, tmp_path, killed):
    gate = tmp_path / "gate"
    gate.touch()
    script = f'while [ -n "$STALL" ] && [ -e {gate} ]; do sleep 0.02; done; exec cat'
    codec = {"compress": "custom", "codec_command": f"sh -c '{script}'", "codec_extension": ".c"}
    spread = Spread(howdah, "load", dir=local.url("t"), input=local.write("in", ROWS), **codec)
    stalled = howdah.popen("spread", "task", env={"STALL": "1"})
    stalled.send(f"{spread.job}\n{spread.tasks[0]}\n")
    wait_until(lambda: any(name.endswith("/0") for name in local.tree()), "the attempt's file")
    if killed:
        stalled.kill()
    (result,) = spread.run()
    gate.unlink()
    assert killed or parse(stalled.finish().text)[-1]["error"]["code"] == "changed"
    assert local.files("t") == {"_SUCCESS": b"", result["files"][0]: ROWS.encode()}
    assert is_tidy(local)


def test_a_driver_that_loses_its_caller_or_gets_a_wrong_report_leaves_nothing(howdah, local):
    options = {"dir": local.url("t"), "input": local.write("in", ROWS), "parts": 2}
    spread = Spread(howdah, "load", **options)
    spread.attempt(spread.tasks[0])
    assert spread.driver.finish().status == 1
    spread = Spread(howdah, "load", **options)
    spread.hand_in([spread.attempt(spread.tasks[0])] * 2)
    assert "of another" in spread.error()["message"]
    assert local.tree() == ["in"]


def test_a_task_of_another_release_is_refused(howdah, local):
    spread = Spread(howdah, "load", dir=local.url("t"), input=local.write("in", ROWS))
    job = spread.job.replace('"version":1', '"version":2')
    assert "another release" in howdah("spread", "task", stdin=f"{job}\n{spread.tasks[0]}\n").stderr


@pytest.mark.parametrize(
    ("operation", "options", "words"),
    [
        ("extract", {"limit": 1}, "--limit"),
        ("extract", {"rejects": "r"}, "--rejects"),
        ("extract", {"state": "s"}, "--state"),
        ("extract", {"to": "sqlite:x"}, "--to"),
        ("extract", {}, "--output"),
        ("extract", {"hiden": True}, "no option --hiden"),
        ("load", {}, "standard input"),
        ("load", {"from_": "sqlite:x", "table": "t"}, "sqlite"),
        ("load", {"from_": "postgresql://u:hunter2@127.0.0.1/d", "table": "t"}, "password"),
        ("load", {"input": "./in", "D": "fs.s3a.secret.key=hunter2"}, "fs.s3a.secret.key"),
        ("copy", {"bandwidth": "1M"}, "--bandwidth"),
    ],
)
def test_what_cannot_be_honoured_is_refused(howdah, local, operation, options, words):
    (howdah.cwd / "in").write_text("1\n")
    error = Spread(howdah, operation, dir=local.url("t"), **options).error()
    assert (error["code"], words in error["message"]) == ("usage", True), error
    assert "hunter2" not in str(error)
    assert local.tree() == []


@pytest.fixture
def orders(pg):
    pg.run("CREATE TABLE t AS SELECT i AS id, i % 2 = 0 AS even FROM generate_series(1, 999) i")
    return pg


def test_all_attempts_see_the_drivers_snapshot(howdah, local, orders):
    options = {"from_": orders.url, "table": "t", "split_by": "id"}
    spread = Spread(howdah, "load", dir=local.url("t"), **options)
    orders.run("UPDATE t SET id = 5000 - id")
    spread.run(twice(spread))
    assert spread.rounds[0] >= 4
    expected = [[str(i), "false" if i % 2 else "true"] for i in range(1, 1000)]
    assert rows_of(howdah, local.url("t")) == sorted(expected)


def test_ranges_through_odbc_fill_the_parts_that_were_asked_for(howdah, local, orders):
    options = {"from_": orders.odbc(), "table": "t", "split_by": "id", "readers": 5, "parts": 2}
    (result,) = Spread(howdah, "load", dir=local.url("t"), **options).run()
    assert len(result["files"]) == 2
    assert sorted(int(row[0]) for row in rows_of(howdah, local.url("t"))) == list(range(1, 1000))


def test_an_incremental_mark_is_shared_with_one_machine(howdah, local, orders):
    options = {"from_": orders.url, "table": "t", "split_by": "id", "incremental": "id"}
    assert Spread(howdah, "load", dir=local.url("t"), **options).run()[0]["rows"] == 999
    orders.run("INSERT INTO t VALUES (1000), (1001)")
    assert Spread(howdah, "load", dir=local.url("t"), **options).run()[0]["rows"] == 2
    again = howdah.ok("load", local.url("t"), "--from", orders.url, "--table=t", "--incremental=id")
    assert again.column("rows") == [0]


TREE = {"a": "1", "d/b": ROWS, "d/_SUCCESS": "", "d/e/c": "", "d/e/ü %": "2", "empty/": ""}


@pytest.mark.every_store
def test_markers_and_deletions_wait_for_the_driver(howdah, local, place):
    local.populate({f"from/{name}": data for name, data in TREE.items()})
    place.write("to/extra", "x")
    options = {"delete": True, "permanent": True, "tasks": 3}
    spread = Spread(howdah, "copy", source=local.url("from"), dest=place.url("to"), **options)
    reports = list(map(twice(spread), spread.tasks))
    assert (place.exists("to/extra"), place.exists("to/d/_SUCCESS")) == (True, False)
    spread.hand_in(reports)
    assert sorted(line["status"] for line in spread.run()) == ["copied"] * 5 + ["deleted"]
    assert spread.rounds == [3]
    assert place.files("to") == local.files("from")
    assert place.tree("to") == local.tree("from")


def test_only_the_driver_removes_what_is_moved(howdah, local):
    local.populate({f"from/{name}": data for name, data in TREE.items()})
    local.chmod("from/d", 0o750)
    before = local.files("from")
    options = {"move": True, "preserve": True, "tasks": 2}
    spread = Spread(howdah, "copy", source=local.url("from"), dest=local.url("to"), **options)
    task = spread.tasks[0]
    reports = list(map(twice(spread), spread.tasks))
    assert local.files("from") == before
    local.write("to/d/.b.0123456789abcdef._COPYING_", "of an attempt that was killed")
    spread.hand_in(reports)
    assert {line["status"] for line in spread.run()} == {"moved"}
    assert (local.files("to"), local.tree("from")) == (before, [])
    assert (local.root / "to/d").stat().st_mode & 0o777 == 0o750
    local.remove("to")
    assert "is over" in howdah("spread", "task", stdin=f"{spread.job}\n{task}\n").stderr
    assert local.tree() == ["from/"]


def test_a_file_that_differs_fails_and_holds_back_its_marker(howdah, local):
    local.populate({"from/a": "1", "from/b": "2", "from/_SUCCESS": "", "to/a": "other"})
    results = Spread(howdah, "copy", source=local.url("from"), dest=local.url("to")).run()
    assert {line["name"]: line["status"] for line in results} == {"a": "failed", "b": "copied"}
    assert local.files("to") == {"a": b"other", "b": b"2"}


def test_tasks_are_the_drivers_user_without_its_saved_connection(howdah, hdfs, cluster, tmp_path):
    howdah.ok("connection", "add", "prod", cluster.url, "--user", USER)
    hdfs.write("in", ROWS)
    spread = Spread(howdah, "load", dir="prod:" + hdfs.path("t"), input="prod:" + hdfs.path("in"))
    stranger = {"HOME": str(tmp_path / "nowhere"), "HADOOP_USER_NAME": "guest"}
    spread.run(lambda task: spread.attempt(task, stranger))
    assert set(howdah.ok("list", hdfs.url("t")).column("owner")) == {USER}


class TestWithKerberos:
    @pytest.fixture
    def cluster(self, clusters):
        return clusters["secure"]

    def test_tasks_have_tokens_until_the_job_ends(self, howdah, zone, cluster):
        keytab = str(cluster.directory / "kdc" / f"{USER}.keytab")
        source = zone.write("in", ROWS)
        login = {"principal": USER, "keytab": keytab}
        spread = Spread(howdah, "load", dir=zone.url("t"), input=source, parts=2, **login)
        assert "keytab" not in spread.job.replace(zone.path(), "")
        tokens = re.search('hadoop.tokens=([^"]+)', spread.job)[1]
        by_token = {**NO_TICKET, "HADOOP_TOKEN": tokens}
        assert howdah.ok("extract", source, env=by_token).text == ROWS

        # A driver that has nothing but tokens passes them on, and leaves them valid.
        own, howdah.environment = howdah.environment, howdah.environment | by_token
        inner = Spread(howdah, "load", dir=zone.url("u"), input=source)
        inner.run(lambda task: inner.attempt(task, {"HADOOP_TOKEN": None}))
        howdah.environment = own

        spread.run(lambda task: spread.attempt(task, NO_TICKET))
        for table in "tu":
            assert rows_of(howdah, zone.url(table)) == rows_of(howdah, source)
        howdah("extract", source, env=by_token, status=1)
