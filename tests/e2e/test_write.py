"""`howdah write`: one body, messages, lines, and bodies from files."""

import base64
import json
import os
import random
import signal
import subprocess

import pytest

from harness.waiting import wait_until

BINARY = bytes(range(256)) * 3


def test_standard_input_is_one_body(howdah, place):
    data = random.Random(1).randbytes(3_000_001)
    url = place.url("new/dirs/a b%+{é}.bin")
    result = howdah.ok("write", url, stdin=data)
    assert result.lines == [
        {"target": url, "body": url, "status": "written", "message.error": False}
    ]
    assert place.files() == {"new/dirs/a b%+{é}.bin": data}


@pytest.mark.parametrize(
    ("options", "status", "content"),
    [
        ([], 0, b"oldnew"),
        (["--mode", "overwrite"], 0, b"new"),
        (["--mode", "create"], 1, b"old"),
        (["--mode", "create", "--if-exists", "skip"], 0, b"old"),
        (["--if-exists", "skip"], 2, b"old"),
        (["--separator", r"\t;\n"], 0, b"oldnew\t;\n"),
    ],
)
def test_modes_on_a_file_that_exists(howdah, place, options, status, content):
    howdah("write", place.write("f", "old"), *options, stdin="new", status=status)
    assert place.files() == {"f": content}


def test_empty_input_replaces_no_data_unless_allowed(howdah, place):
    url = place.write("f", "old")
    assert "--allow-empty" in howdah("write", url, "--mode", "overwrite", status=1).stderr
    assert place.files() == {"f": b"old"}
    howdah.ok("write", url, "--mode", "overwrite", "--allow-empty")
    howdah.ok("write", place.url("g"), "--mode", "overwrite")
    assert place.files() == {"f": b"", "g": b""}


@pytest.mark.parametrize("mode", ["append", "create", "overwrite"])
def test_a_directory_is_not_written_to(howdah, place, mode):
    howdah("write", place.mkdir("d"), "--mode", mode, stdin="x", status=1)
    howdah("write", place.url("e/"), "--mode", mode, stdin="x", status=2)
    assert place.tree() == ["d/"]


def test_a_bare_path_is_refused_without_a_cluster(howdah, tmp_path):
    assert "file:out" in howdah("write", "out", stdin="x", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_result_is_the_headers_under_its_own_keys(howdah, place):
    line = '{"n":1.10,"path":"/theirs","target":"old","body":"x","k":{"v":"é"},"error":{}}'
    url = place.url("é")
    result = howdah.ok("write", place.url("${k.v}"), "--stdin", stdin=line)
    assert result.text == (
        f'{{"n":1.10,"path":"/theirs","k":{{"v":"é"}},"target":"{url}","body":"{url}",'
        '"status":"written","message.error":false}\n'
    )


def test_bodies_are_written_byte_for_byte(howdah, place):
    encoded = base64.b64encode(BINARY).decode()
    messages = [{"data_base64": encoded}, {"data": "é\r\n", "body": "no"}, {"data": {"a": 1}}]
    howdah.ok("write", place.url("f"), "--stdin", "--body-key", "data", stdin=messages)
    assert place.read("f") == BINARY + 'é\r\n{"a": 1}'.encode()


def test_many_messages_keep_their_order(howdah, place):
    rng = random.Random(2)
    messages = [{"i": i, "k": rng.randrange(20), "body": f"{i:0200}"} for i in range(30_000)]
    result = howdah.ok("write", place.url("${k}"), "--stdin", "--separator", "\n", stdin=messages)
    assert result.column("i") == list(range(len(messages)))
    assert place.files() == {
        str(k): "".join(f"{m['body']}\n" for m in messages if m["k"] == k).encode()
        for k in range(20)
    }


@pytest.mark.parametrize("options", [[], ["--body-from", "./${i}"]])
def test_mixed_modes_give_what_one_at_a_time_would(howdah, place, tmp_path, options):
    rng = random.Random(3)
    messages, expected, statuses = [], {}, []
    for i in range(120):
        name, body = f"f{rng.randrange(8)}", f"<{i}>".encode()
        mode = rng.choice(["append", "append", "Append", "create", "overwrite"])
        messages.append({"i": i, "name": name, "storage.writeMode": mode, "body": body.decode()})
        (tmp_path / str(i)).write_bytes(body)
        statuses.append("skipped" if mode == "create" and name in expected else "written")
        if statuses[-1] == "written":
            expected[name] = (b"" if mode == "overwrite" else expected.get(name, b"")) + body
    result = howdah.ok(
        "write", place.url("${name}"), "--stdin", "--if-exists", "skip", *options, stdin=messages
    )
    assert result.column("status") == statuses
    assert place.files() == expected


def test_more_files_than_may_be_open(howdah, local):
    running = howdah.popen("write", local.url("${k}"), "--stdin")
    for turn in "ab":
        running.send([{"k": k, "body": turn} for k in range(600)])
        assert [running.read_message()["k"] for _ in range(600)] == list(range(600))
        assert len(os.listdir(f"/proc/{running.process.pid}/fd")) < 300
    assert running.finish().status == 0
    assert local.files() == {str(k): b"ab" for k in range(600)}


def test_a_result_comes_while_input_stays_open_and_is_true(howdah, place):
    running = howdah.popen("write", place.url("f"), "--stdin")
    for count in (1, 2, 3):
        running.send([{"body": "ab"}])
        assert running.read_message()["status"] == "written"
        assert place.read("f") == b"ab" * count
    assert running.finish().status == 0


def test_an_idle_file_is_closed_and_opened_again(howdah, hdfs):
    running = howdah.popen("write", hdfs.url("f"), "--lines")
    running.send("a\n")
    running.read_message()
    assert not hdfs.oracle.is_closed(hdfs.path("f"))
    wait_until(lambda: hdfs.oracle.is_closed(hdfs.path("f")), "the idle file to close")
    assert running.finish("b\n").status == 0
    assert hdfs.read("f") == b"a\nb\n"


def test_lines_are_bodies_and_json_lines_have_headers(howdah, place):
    first = b'\xef\xbb\xbf{"k":"a","status":"failed","body":"kept"}\r\n'
    rest = b'plain \xff\n\n{"k":"a"\nno line end'
    result = howdah.ok("write", place.url("${k=other}"), "--lines", stdin=first + rest)
    assert result.column("status") == ["written"] * 5
    assert place.files() == {"a": first, "other": rest}


def test_the_counter_passes_over_names_that_exist(howdah, place):
    place.populate({"f01": "old", "f03": "old"})
    template = place.url("f<counter:2>")
    howdah.ok("write", template, "--lines", stdin="a\nb\n")
    howdah.ok("write", template, stdin="c")
    howdah.ok("write", template, "--mode", "create", stdin="d")
    howdah.ok("write", template, "--mode", "overwrite", stdin="e")
    contents = [b"e", b"a\n", b"old", b"b\n", b"c", b"d"]
    assert place.files() == {f"f0{i + 1}": data for i, data in enumerate(contents)}


def test_runs_that_count_at_once_share_no_file(howdah, place):
    runs = [howdah.popen("write", place.url("<counter>"), "--lines") for _ in range(3)]
    for number, running in enumerate(runs):
        running.send("".join(f"{number}.{i}\n" for i in range(15)))
    results = [running.finish() for running in runs]
    files = place.files()
    assert len(files) == 45
    for number, result in enumerate(results):
        names = [target.rsplit("/", 1)[1] for target in result.column("target")]
        assert [files[name] for name in names] == [f"{number}.{i}\n".encode() for i in range(15)]


@pytest.mark.parametrize(
    "bad",
    [
        {"body": "x"},
        {"k": "", "body": "x"},
        {"k": "../up", "body": "x"},
        {"k": "b"},
        {"k": "b", "body_base64": "?"},
        {"k": "b", "body": "x", "storage.writeMode": "truncate"},
    ],
)
def test_a_bad_message_stops_the_run_after_those_before_it(howdah, local, bad):
    messages = [{"k": "a", "body": "1"}, bad, {"k": "c", "body": "3"}]
    result = howdah("write", local.url("d/${k}"), "--stdin", stdin=messages, status=1)
    assert result.column("k") == ["a"]
    assert "line 2" in result.stderr
    assert local.files() == {"d/a": b"1"}


@pytest.mark.parametrize("mode", ["append", "create"])
def test_all_that_was_written_around_a_failure_is_reported(howdah, place, mode):
    place.mkdir("20")
    messages = [{"k": k, "body": "x"} for k in range(100)]
    arguments = ["write", place.url("${k}"), "--stdin", "--mode", mode]
    reported = howdah(*arguments, stdin=messages, status=1).column("k")
    assert reported[:20] == list(range(20))
    assert {name for name, data in place.files().items() if data} == set(map(str, reported))


def test_failed_lines_can_be_fed_in_again(howdah, place, tmp_path):
    place.mkdir("b")
    lines = b'{"k":"a"}\n{"k":"b"}\nno header \xff\n'
    arguments = ["write", place.url("${k}"), "--lines", "--errors", "errors"]
    assert howdah(*arguments, stdin=lines, status=1).column("k") == ["a"]
    place.remove("b")
    failed = (tmp_path / "errors").read_bytes()
    howdah.ok("write", place.url("${k=c}"), "--stdin", stdin=failed)
    assert place.files() == {"a": b'{"k":"a"}\n', "b": b'{"k":"b"}\n', "c": b"no header \xff\n"}


def test_an_append_that_failed_midway_is_never_sent_again(howdah, local):
    url = local.write("f")
    running = howdah.popen("write", url, "--stdin")
    running.send([{"body": "a"}])
    running.read_message()
    local.remove("f")
    result = running.finish([{"body": "b"}])
    assert (result.status, result.column("status")) == (1, ["outcome-unknown"])
    assert howdah.ok("write", url, "--stdin", stdin=result.stdout).stdout == result.stdout
    assert not local.exists("f")


@pytest.mark.needs("open-files")
def test_a_live_writer_keeps_its_file(howdah, place):
    first = howdah.popen("write", place.url("f"), "--lines")
    first.send("a\n")
    first.read_message()
    takes_turns = "holds_no_lease" in place.traits
    if takes_turns:
        howdah.ok("write", place.url("f"), stdin="guest\n")
    elif place.kind == "local":
        howdah("write", place.url("f"), stdin="intruder", status=1)
    else:
        second = howdah.popen("write", place.url("f"), "--lines")
        second.send("intruder\n")
        with pytest.raises((TimeoutError, EOFError)):
            second.read_line(timeout=1)
        second.kill()
    assert first.finish("b\n").status == 0
    assert place.read("f") == (b"a\nguest\nb\n" if takes_turns else b"a\nb\n")


@pytest.mark.parametrize("options", [[], ["--lines"]])
def test_a_file_is_not_appended_to_itself_through_standard_input(howdah, local, options):
    local.write("f", "a\n")
    local.symlink("link", "f")
    with open(local.path("f"), "rb") as file:
        command = [howdah.binary, "write", local.url("link"), *options]
        ran = subprocess.run(command, stdin=file, env=howdah.environment, timeout=60, check=False)
    assert ran.returncode == 2
    assert local.read("f") == b"a\n"


def test_a_file_is_not_appended_to_itself_as_a_body(howdah, place):
    url = place.write("f", "a")
    assert "itself" in howdah("write", url, "--body-from", url, status=1).stderr
    howdah.ok("write", url, "--body-from", url, "--mode", "overwrite")
    assert place.files() == {"f": b"a"}


@pytest.mark.needs("renames")
def test_a_signal_leaves_an_overwritten_file_as_it_was(howdah, place):
    running = howdah.popen("write", place.write("f", "old"), "--mode", "overwrite")
    running.send("new" * 1_000_000)  # More than a store holds back.
    wait_until(lambda: len(place.tree()) == 2, "the hidden file")
    assert place.read("f") == b"old"
    running.process.send_signal(signal.SIGTERM)
    assert running.process.wait(60) == 128 + signal.SIGTERM
    assert place.files() == {"f": b"old"}


def test_a_signal_closes_an_append_and_says_what_it_holds(howdah, place):
    running = howdah.popen("write", place.write("f", "old"))
    running.send("new")
    wait_until(lambda: place.read("f") == b"oldnew", "the input to show")
    running.process.send_signal(signal.SIGINT)
    assert running.process.wait(60) == 128 + signal.SIGINT
    assert "the first 3 bytes" in running.finish().stderr
    howdah.ok("write", place.url("f"), stdin="!", timeout=20)
    assert place.read("f") == b"oldnew!"


def test_after_a_signal_the_results_say_exactly_what_was_written(howdah, place, tmp_path):
    lines = "".join(json.dumps({"k": i % 5, "i": i}) + "\n" for i in range(50_000))
    with open(tmp_path / "out", "wb") as out:
        command = [howdah.binary, "write", place.url("${k}"), "--lines"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=out, env=howdah.environment
        ) as process:
            process.stdin.write(lines.encode())
            wait_until(lambda: os.path.getsize(tmp_path / "out"), "a first result")
            process.stdin.write(lines.encode())
            process.stdin.flush()
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 128 + signal.SIGTERM
    results = [json.loads(line) for line in (tmp_path / "out").read_bytes().splitlines()]
    assert {result["status"] for result in results} == {"written"}
    for name, data in place.files().items():
        in_file = [json.loads(line)["i"] for line in data.splitlines()]
        assert in_file == [result["i"] for result in results if str(result["k"]) == name]


def test_bodies_from_files_cross_between_stores(howdah, place, tmp_path):
    rng = random.Random(4)
    files = {f"d{i % 3}/f{i}": rng.randbytes(i * 300) for i in range(30)}
    files["large"] = rng.randbytes(5_000_000)
    for name, data in files.items():
        (tmp_path / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "src" / name).write_bytes(data)
    messages = [{"name": name} for name in files]
    options = ["--stdin", "--mode", "create", "-D", "dfs.blocksize=1m", "--body-from"]
    howdah.ok("write", place.url("${name}"), *options, "./src/${name}", stdin=messages)
    assert place.files() == files
    howdah.ok("write", "./back/${name}", *options, place.url("${name}"), stdin=messages)
    assert {name: (tmp_path / "back" / name).read_bytes() for name in files} == files


def test_bodies_from_files_append_in_order(howdah, place):
    messages = [{"path": place.write(f"in/{i}", str(i))} for i in range(5)]
    options = ["--stdin", "--body-from", "${path}", "--separator", ","]
    howdah.ok("write", place.url("all"), *options, stdin=messages)
    assert place.read("all") == b"0,1,2,3,4,"


@pytest.mark.parametrize("mode", ["append", "create", "overwrite"])
@pytest.mark.needs("modes")
def test_a_copy_is_as_private_as_its_source(howdah, place, mode):
    source = place.write("secret", "x")
    place.chmod("secret", 0o600)
    howdah.ok("write", place.url("copy"), "--body-from", source, "--mode", mode)
    if place.kind == "local":
        assert os.stat(place.path("copy")).st_mode & 0o777 == 0o600
    else:
        assert place.oracle.stat(place.path("copy")).mode == 0o600
    assert place.read("copy") == b"x"


def test_a_source_that_is_still_open_is_copied_as_far_as_it_is_flushed(howdah, hdfs, tmp_path):
    with hdfs.oracle.open(hdfs.path("open")) as stream:
        stream.write(b"one")
        stream.write(b"two")
        howdah.ok("write", "./copy", "--body-from", hdfs.url("open"), "--mode", "create")
    assert (tmp_path / "copy").read_bytes() == b"onetwo"


@pytest.mark.parametrize("name", ["f", "<counter>"])
@pytest.mark.parametrize("parent", ["file", "dangling"])
def test_a_parent_that_is_no_directory_does_not_pass_for_a_taken_name(howdah, local, parent, name):
    local.write("file")
    local.symlink("dangling", "nowhere")
    options = ["--mode", "create", "--if-exists", "skip"]
    howdah("write", local.url(f"{parent}/{name}"), *options, stdin="x", status=1, timeout=20)


def test_a_missing_source_writes_nothing(howdah, place):
    missing = place.url("missing")
    howdah("write", place.url("f"), "--body-from", missing, status=3)
    options = ["--stdin", "--body-from", "${path}", "--on-error", "continue"]
    result = howdah("write", place.url("f"), *options, stdin=[{"path": missing}], status=1)
    assert result.column("status") == ["failed"]
    assert place.tree() == []


@pytest.mark.parametrize(
    "options", [["--lines", "--stdin"], ["--lines", "--body-from", "./a"], ["--body-key", "k"]]
)
def test_options_that_contradict_are_refused(howdah, local, options):
    howdah("write", local.url("f"), *options, stdin="{}", status=2)
    assert local.tree() == []


@pytest.mark.parametrize(
    ("group", "before", "after"),
    [
        (None, 0o640, "rw-r-----"),
        ("hr", 0o640, "rw-------"),
        ("hr", 0o604, "rw-------"),
        ("hr", 0o664, "rw-r--r--"),
    ],
)
def test_a_replacement_is_open_to_nobody_new(howdah, hdfs, group, before, after):
    url = hdfs.write("f", "old")
    hdfs.chmod("f", before)
    if group:
        hdfs.oracle.superuser.set_owner(hdfs.path("f"), None, group)
    howdah.ok("write", url, "--mode", "overwrite", stdin="new")
    assert howdah.ok("list", url).column("permissions") == [after]
    assert hdfs.files() == {"f": b"new"}


@pytest.mark.parametrize("mode", [0o640, 0o644, 0o600])
def test_a_replacement_keeps_a_group_that_its_writer_is_in(howdah, hdfs, mode):
    url = hdfs.write("f", "old")
    hdfs.chmod("f", mode)
    hdfs.oracle.superuser.set_owner(hdfs.path("f"), None, "data")
    hdfs.oracle.superuser.set_owner(hdfs.path(), None, "hr")
    howdah.ok("write", url, "--mode", "overwrite", stdin="new")
    now = hdfs.oracle.stat(hdfs.path("f"))
    assert (now.group, now.mode, hdfs.read("f")) == ("data", mode, b"new")


@pytest.mark.parametrize("name", ["d/" * 1001 + "f", ".snapshot"])
def test_a_name_past_the_namenodes_limits_is_an_invalid_path(howdah, hdfs, name):
    options = ("--stdin", "--on-error", "continue")
    result = howdah("write", hdfs.url(name), *options, stdin=[{"body": ""}], status=1)
    assert result.lines[0]["error"]["code"] == "invalid-path"
