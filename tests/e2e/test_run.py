"""run: job files, routes, failures, states and --validate."""

import json
import signal

import pytest

from harness.waiting import wait_until
from tools.workspace import ROOT


@pytest.fixture
def job(tmp_path):
    """Writes a job whose steps stand one on a line, from line 2."""

    def write(*steps):
        lines = "".join(f"- {json.dumps(each)}\n" for each in steps)
        (tmp_path / "job.yaml").write_text("steps:\n" + lines)
        return "job.yaml"

    return write


def step(name, source=None, **keys):
    return {"name": name, **({"from": source} if source else {}), **keys}


def log(name, source, place):
    return step(name, source, write={"path": place.url(name), "lines": True})


def logged(place, name):
    return [json.loads(line) for line in place.read(name).splitlines()]


def table(result):
    """Each step's state, count, failures and missing paths."""
    rows = (line.split() for line in result.stderr.splitlines() if not line.startswith("howdah:"))
    return {row[0]: (row[2], *map(int, row[3:6])) for row in rows if row[0] != "step"}


FIRST = "steps:\n- name: a\n  delete: {path: 'file:victim'}\n- name: b\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (FIRST + "  lsit: {}", 5, "step b: there is no key 'lsit'; did you mean 'list'?"),
        (FIRST + "  list:\n    path: .\n    older_than: 1d", 7, "did you mean 'older-than'?"),
        (FIRST + "  list:\n    path: .\n    older-than: soon", 7, "step b: older-than: "),
        (FIRST + "  list:\n    path: .\n    glob: '[a'", 7, "step b: glob: "),
        (FIRST + "  list:\n    path: [a, b]", 6, "one value"),
        (FIRST + "  list:\n    path: 'prdo:/x'", 6, "no connection"),
        (FIRST + "  list:\n    path: '${day}'", 6, "day"),
        (FIRST + "  list:\n    glob:\n    - '*'\n    - !old logs", 8, "! needs quotes"),
        (FIRST + "  list: {}", 4, "list needs 'path'"),
        (FIRST + "  comment: idle", 4, "it needs one of copy, delete"),
        (FIRST + "  from: aa\n  list: {}", 5, "there is no step 'aa'; did you mean 'a'?"),
        (FIRST + "  from: a.failures\n  list: {}", 5, "did you mean 'failure'?"),
        (FIRST + "  from: [a, a]\n  list: {}", 5, "twice"),
        (FIRST + "  from: c\n  list:\n- {name: c, from: b, list: {}}", 7, "b takes from c takes"),
        (FIRST + "  execution: disable\n  list: {}", 5, "did you mean 'disabled'?"),
        (FIRST + "  load:\n    dir: ./t\n    from: shpo\n    table: t", 7, "connection"),
        (FIRST + "  load: {dir: ./t, append: true, overwrite: true}", 5, "exclude each other"),
        (FIRST + "  extract: {dir: ./t, dialect: hvie}", 5, "hvie"),
        (FIRST + "  from: a\n  load: {dir: ./t, from: 'sqlite:/x', query: '${q}'}", 6, "is code"),
        (FIRST + "  write: {path: './<conuter>'}", 4, "conuter"),
        (FIRST + "  write: {}\n- {name: c, restore: {}}", 6, "b reads standard input already"),
        (FIRST + "  extract: {dir: t}\n- {name: c, from: b.original, delete: {}}", 6, "success"),
        (FIRST + "  extract: {dir: t}\n- {name: c, from: b, delete: {}}", 6, "format jsonl"),
        (FIRST + "  list: {path: .}\n- {name: a, list: {}}", 6, "line 2 has that name"),
        (FIRST + "  list: {path: .}\nconnections:\n  c: {uri: 'hdfs://n', usr: x}", 7, "usr"),
        ("version: 2\nstages: []", 1, "reads version 1"),
        ("step: []", 1, "did you mean 'steps'?"),
    ],
)
def test_a_mistake_is_reported_with_its_line_before_anything_runs(
    howdah, tmp_path, text, line, words
):
    (tmp_path / "victim").touch()
    (tmp_path / "job.yaml").write_text(text + "\n")
    error = howdah("run", "job.yaml", status=2).stderr
    assert error.startswith(f"howdah: job.yaml:{line}: ")
    assert words in error
    assert (tmp_path / "victim").exists()


def test_a_slip_in_set_does_not_fall_back_on_the_default(howdah, job, local):
    local.touch(["a"])
    name = job(step("purge", delete={"path": local.url(), "glob": "${names=a}"}))
    for slip in ("nmaes=b", "NAMES=b"):
        assert "did you mean 'names'?" in howdah("run", name, "--set", slip, status=2).stderr
    assert "twice" in howdah("run", name, "--set=names=b", "--set=names=a", status=2).stderr
    howdah.ok("run", name, "--set=names=b", "--set=name=nightly")
    assert local.exists("a")
    assert howdah.ok("run", name, "--set=ticket=7").column("ticket") == ["7"]


def test_the_published_schema_is_current(howdah):
    published = json.loads((ROOT / "docs/job.schema.json").read_text())
    mend = "howdah run --schema | python -m json.tool --indent 1 > docs/job.schema.json"
    assert howdah.ok("run", "--schema").lines == [published], f"run: {mend}"


def test_each_route_gets_its_messages(howdah, job, place):
    place.populate({"d/a": "", "d/b": ""})
    messages = [{"path": place.url("d"), "n": 1}, {"path": place.url("no"), "n": 2}, {"n": 3}]
    routes = ["success", "failure", "not-found", "original"]
    name = job(step("ls", list={"stdin": True}), *(log(r, f"ls.{r}", place) for r in routes))
    result = howdah.ok("run", name, "--set", "day=1", stdin=messages)
    assert [(m["name"], m["n"]) for m in logged(place, "success")] == [("a", 1), ("b", 1)]
    assert logged(place, "original") == [messages[0] | {"day": "1"}]
    assert logged(place, "not-found") == [messages[1] | {"day": "1"}]
    (failure,) = logged(place, "failure")
    assert (failure.pop("error")["code"], failure) == ("bad-input", {"n": 3, "day": "1"})
    assert table(result)["ls"] == ("done", 2, 1, 1)


def test_a_status_inside_a_header_routes_nothing(howdah, job, local):
    name = job(step("ls", list={"stdin": True}), log("ok", "ls", local))
    howdah.ok("run", name, stdin=[{"path": local.write("a"), "last": {"status": "failed"}}])
    assert len(logged(local, "ok")) == 1


def test_a_failed_message_can_be_tried_elsewhere(howdah, job, local):
    local.write("a", "old")
    name = job(
        step("first", write={"path": local.url("${n}"), "mode": "create", "stdin": True}),
        step("second", "first.failure", write={"path": local.url("${n}.2")}),
        log("kept", "first.original", local),
    )
    messages = [{"n": "a", "body": "1"}, {"n": "b", "body": "2"}]
    howdah.ok("run", name, stdin=messages)
    assert [local.read(each) for each in ("a", "a.2", "b")] == [b"old", b"1", b"2"]
    assert logged(local, "kept") == messages[1:]


def test_a_failure_that_no_step_takes_stops_the_job(howdah, job, local):
    name = job(
        step("ls", list={"stdin": True}),
        step("idle", list={"path": local.url("never"), "wait": "1h"}),
    )
    running = howdah.popen("run", name)
    running.send([{"no": "path"}])
    running.process.wait(30)
    result = running.finish()
    assert result.status == 1
    assert "job.yaml:2: step ls: message 1: " in result.stderr
    assert table(result) == {"ls": ("failed", 0, 1, 0), "idle": ("stopped", 0, 0, 0)}


def test_with_continue_failures_are_printed_and_reach_no_step(howdah, job, local):
    name = job(step("ls", list={"stdin": True, "on-error": "continue"}), log("ok", "ls", local))
    result = howdah("run", name, stdin=[{}, {"path": local.write("a")}], status=1)
    assert sorted(result.column("status")) == ["failed", "written"]
    assert [each["name"] for each in logged(local, "ok")] == ["a"]


def test_original_makes_one_step_wait_for_another(howdah, job, local):
    local.populate({"in/a": "1,x\n", "in/b": "2,y\n"})
    name = job(
        step("copy", copy={"source": local.url("in"), "dest": local.url("out")}),
        step("rows", "copy.original", extract={"dir": local.url("${to}"), "output": "rows.csv"}),
        step("parts", "rows", splits={}),
    )
    result = howdah.ok("run", name, "--set", "to=out")
    assert (howdah.cwd / "rows.csv").read_text() == "1,x\n2,y\n"
    assert sum(line.get("bytes", 0) for line in result.lines if line.get("to")) == 8


def test_branches_that_part_and_meet_keep_every_line_whole(howdah, job, local):
    local.touch(["a"])
    messages = [
        {"path": local.url("a"), "n": n, "pad": "x" * (n * 7 % 90_000)}
        for n in range(0, 40_000, 200)
    ]
    name = job(
        step("source", list={"stdin": True}),
        step("left", "source", info={}),
        step("right", "source", list={}),
        log("all", ["left", "right", "source"], local),
    )
    howdah.ok("run", name, stdin=messages)
    assert sorted(m["n"] for m in logged(local, "all")) == sorted([m["n"] for m in messages] * 3)


def test_disabled_turns_off_all_downstream(howdah, job, local):
    local.touch(["a"])
    name = job(
        step("last", ["ls", "off"], delete={}),
        step("off", "ls", execution="disabled", list={}),
        step("ls", list={"path": local.url(), "state": "state"}),
    )
    for _ in range(2):
        result = howdah.ok("run", name)
        assert result.column("name") == ["a"]
    assert [row[0] for row in table(result).values()] == ["done", "disabled", "disabled"]


def test_messages_flow_into_load_as_rows(howdah, job, local):
    local.populate({"in/a": "1", "in/b": "22"})
    store = {"dir": local.url("out"), "stored-header": True}
    howdah.ok("run", job(step("ls", list={"path": local.url("in")}), step("t", "ls", load=store)))
    rows = howdah.ok("extract", local.url("out"), "--stored-header", "--format", "jsonl").lines
    assert [(row["name"], row["size"]) for row in rows] == [("a", "1"), ("b", "2")]


def test_rows_flow_from_extract_into_load(howdah, job, place):
    place.populate({"in/a": 'id,v\n1,""\n2,\n', "in/b": "id,v\n3,failed\n"})
    read = {"stored-header": True, "columns": "id,status", "format": "jsonl"}
    name = job(
        step("ls", list={"path": place.url("in")}),
        step("rows", "ls", extract=read),
        step("store", "rows", load={"dir": place.url("out"), "null": "NULL"}),
    )
    assert howdah.ok("run", name).column("rows") == [3]
    parts = (data for name, data in place.files("out").items() if name != "_SUCCESS")
    assert b"".join(parts) == b'1,""\n2,NULL\n3,failed\n'


@pytest.mark.parametrize("death", ["bad-row", "missing", "taken"])
@pytest.mark.parametrize("sink", ["load", "write"])
def test_nothing_is_committed_after_a_step_died_midway(howdah, job, local, sink, death):
    local.populate({"good": "1,a\n" * 50_000, "bad": '1,a\n2,"b\n', "out/part": "old\n"})
    last = {"bad-row": local.url("bad"), "missing": local.url("gone"), "taken": None}[death]
    options = {
        "load": {"dir": local.url("out"), "overwrite": True},
        "write": {"path": local.url("out/part"), "mode": "overwrite"},
    }
    name = job(
        step("ls", list={"stdin": True}),
        step("rows", ["ls", "ls.not-found"], extract={}),
        step("store", "rows", **{sink: options[sink]}),
        log("failures", "ls.failure", local),
    )
    result = howdah("run", name, stdin=[{"path": local.url("good")}, {"path": last}])
    assert result.status == (3 if death == "missing" else 1)
    assert local.files("out") == {"part": b"old\n"}
    assert local.exists("failures") == (death == "taken")


def test_ctrl_c_commits_nothing(howdah, job, local):
    local.populate({"a": "", "out/part": "old\n"})
    name = job(
        step("ls", list={"stdin": True}),
        step("store", "ls", load={"dir": local.url("out"), "overwrite": True}),
        log("seen", "ls", local),
    )
    running = howdah.popen("run", name)
    running.send([{"path": local.url("a")}])
    assert running.read_message()["status"] == "written"
    running.process.send_signal(signal.SIGINT)
    assert running.process.wait(10) == 128 + signal.SIGINT
    assert table(running.finish())["store"][0] == "stopped"
    assert local.tree() == ["a", "out/", "out/part", "seen"]
    assert local.read("out/part") == b"old\n"


def test_trash_lines_that_no_step_has_stored_are_printed_once(howdah, job, hdfs, local):
    files = {f"{n:03}": b"x" for n in range(40)}
    hdfs.touch(files, b"x")
    local.write("file")
    name = job(
        step("purge", delete={"path": hdfs.url(), "glob": "*"}),
        step("one", "purge", write={"path": local.url("file/log"), "lines": True}),
        step("other", "purge", load={"dir": local.url("table")}),
    )
    stopped = howdah("run", name, status=1)
    assert stopped.lines
    howdah.ok("restore", stdin=[line for line in stopped.lines if line["status"] == "trashed"])
    assert hdfs.files() == files


def test_an_interrupt_prints_only_what_was_not_dealt_with(howdah, job, local):
    def interrupt(*takers):
        name = job(step("purge", delete={"stdin": True}), log("seen", "purge", local), *takers)
        running = howdah.popen("run", name)
        for each in "ab":
            running.send([{"path": local.write(each)}])
            assert running.read_message()["status"] == "written"
        running.process.send_signal(signal.SIGINT)
        running.process.wait(10)
        return [(line["name"], line["status"]) for line in running.finish().lines]

    assert interrupt() == []
    audit = step("audit", "purge", load={"dir": local.url("table")})
    assert interrupt(audit) == [("a", "deleted"), ("b", "deleted")]


def test_a_closed_pipe_ends_the_job(howdah, job, local):
    running = howdah.popen("run", job(step("ls", list={"stdin": True})))
    running.process.stdout.close()
    running.send([{"path": local.write("a")}])
    assert wait_until(running.process.poll, "the end") == 128 + signal.SIGPIPE


def test_a_file_is_given_only_once_the_steps_downstream_have_succeeded(howdah, job, place):
    place.populate({"in/a": "1", "in/b": "2", "out/b": "in the way"})
    steps = [
        step("new", list={"path": place.url("in"), "state": "state"}),
        step("copy", "new", copy={"dest": place.url("out/${name}")}),
    ]
    howdah("run", job(*steps), status=1)
    assert not (howdah.cwd / "state").exists()
    name = job(*steps, log("failures", "copy.failure", place))
    assert table(howdah.ok("run", name))["new"][1] == 2
    place.remove("out/b")
    assert howdah.ok("run", name).column("name") == ["b"]
    assert howdah.ok("run", name).lines == []


def test_extracted_rows_are_given_only_once_they_are_loaded(howdah, job, local):
    local.populate({"in/a": "1\n", "out/part": "in the way\n"})
    name = job(
        step("rows", extract={"dir": local.url("in"), "state": "state"}),
        step("store", "rows", load={"dir": local.url("out")}),
    )
    howdah("run", name, status=1)
    for rows in (1, 0):
        local.remove("out")
        assert howdah.ok("run", name).column("rows") == [rows]


def test_an_inline_connection_hides_a_saved_one(howdah, hdfs, cluster, tmp_path):
    hdfs.touch(["a"])
    howdah.ok("connection", "add", "prod", cluster.url, "--user", "nobody")
    (tmp_path / "job.yaml").write_text(f"""
connections:
  prod: {{uri: "{cluster.url}", user: etl}}
steps:
  - {{name: ls, list: {{path: "prod:{hdfs.path()}"}}}}
  - {{name: rm, from: ls, delete: {{permanent: true}}}}
""")
    assert howdah.ok("run", "job.yaml").column("path") == [f"prod:{hdfs.path('a')}"]
    assert hdfs.tree() == []


def test_secrets_are_not_printed(howdah, job, local):
    url = "postgresql://etl:hunter2@127.0.0.1:no-port/shop"
    name = job(step("in", load={"dir": local.url("t"), "from": url, "table": "t"}))
    for result in (howdah("run", name), howdah("run", name, "--set", f"db={url}", status=2)):
        assert result.status != 0
        assert "hunter2" not in result.stderr + result.text


def test_validate_previews_fifty_results_of_endless_input(howdah, job, local):
    shown = {"execution": "validate-and-execute"}
    name = job(
        step("ls", list={"stdin": True}),
        step("out", "ls", write={"path": local.url("${n}"), "lines": True}, **shown),
        step("unasked", list={"path": local.url("missing")}),
    )
    running = howdah.popen("run", name, "--validate")
    running.send([{"path": local.write("a"), "n": n} for n in range(60)])
    assert running.process.wait(30) == 0
    result = running.finish()
    assert [each["target"] for each in result.column("result")] == [
        local.url(str(n)) for n in range(50)
    ]
    assert table(result)["unasked"][0] == "checked"


def test_validate_changes_nothing(howdah, job, hdfs, sqlite, tmp_path):
    hdfs.populate({"in/a": "1\n", "in/b": "2\n", "old/x": "9\n", "table/part": "8\n", "gone": ""})
    trashed = howdah.ok("delete", hdfs.url("gone")).stdout
    sqlite.run("CREATE TABLE t (n int); INSERT INTO t VALUES (7); SELECT 1")
    source, export = hdfs.url("in"), {"to": sqlite.url, "table": "t", "export-mode": "replace"}
    steps = [
        step("new", list={"path": source, "state": "list.state"}),
        step("trash", "new", delete={"errors": "errors.jsonl"}),
        step("empty", delete={"path": hdfs.url("old"), "contents": True, "permanent": True}),
        step("append", "new", write={"path": hdfs.url("old/x"), "lines": True}),
        step("count", "new", write={"path": hdfs.url("n/<counter>"), "body-from": "${path}"}),
        step(
            "move", copy={"source": source, "dest": hdfs.url("to"), "move": True, "preserve": True}
        ),
        step("mirror", copy={"source": source, "dest": hdfs.url("old"), "delete": True}),
        step("rows", extract={"dir": source, "state": "rows.state", "rejects": "rejects.jsonl"}),
        step("replace", "rows", load={"dir": hdfs.url("table"), "overwrite": True}),
        step("body", "rows", write={"path": hdfs.url("old/x"), "mode": "overwrite"}),
        step("export", extract={"dir": source, "state": "export.state", **export}),
        step("file", extract={"dir": source, "output": "rows.csv"}),
        step("back", restore={}),
        step("parts", splits={"dir": source}),
    ]
    name = job(*(each | {"execution": "validate-and-execute"} for each in steps))

    def everything():
        roots = (hdfs.path(), hdfs.trash())
        remote = [(hdfs.oracle.stat(r), hdfs.oracle.list(r, recursive=True)) for r in roots]
        here = {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in tmp_path.iterdir()}
        return remote, hdfs.files(), here

    before = everything()
    result = howdah.ok("run", name, "--validate", stdin=trashed)
    assert everything() == before
    assert set(result.column("step")) == {each["name"] for each in steps}
    statuses = {line["result"].get("status") for line in result.lines if "result" in line}
    verbs = ["delete", "write", "move", "copy", "load", "export", "extract", "restore"]
    assert statuses == {None, *(f"would-{verb}" for verb in verbs)}
