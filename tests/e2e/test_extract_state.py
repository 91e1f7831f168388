"""extract --state: each row once, over many runs."""

import gzip
import json
import os

import pytest


def run(howdah, place, *options, status=0):
    return howdah("extract", place.url("t"), "--state", "state", *options, status=status)


def append(place, name, data):
    if place.kind != "local":
        place.oracle.append(place.path(name), data)
    else:
        with (place.root / name).open("ab") as file:
            file.write(data)


@pytest.mark.needs("renames")
def test_late_and_replaced_files_are_new_and_a_renamed_one_is_not(howdah, place):
    place.populate({"t/b": "1\n", "t/c": "2\n"})
    assert run(howdah, place).text == "1\n2\n"
    again = run(howdah, place)
    assert again.text == ""
    assert "no new files" in again.stderr
    place.write("t/a", "3\n")
    place.set_mtime("t/a", 1000)
    rename = place.oracle.rename if place.kind != "local" else os.rename
    rename(place.path("t/b"), place.path("t/moved"))
    place.remove("t/c")
    place.write("t/c", "4\n")
    assert run(howdah, place).text == "3\n4\n"
    assert run(howdah, place).text == ""


@pytest.mark.parametrize("header", ["", "a,b\n"])
@pytest.mark.needs("renames")
def test_of_a_grown_file_only_the_added_rows_come(howdah, place, header):
    options = ["--stored-header"] if header else []
    place.write("t/log", header + "1,x\n")
    assert run(howdah, place, *options).text == "1,x\n"
    append(place, "t/log", b'2,"y\nz"\n')
    assert run(howdah, place, *options).text == '2,"y\nz"\n'
    assert run(howdah, place, *options).text == ""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"1,a", b"1,ab\n"),
        (b"1,a\n2,b\n", b"3,c\n"),
        (b"1,a\n", b"2,b\n3,c\n"),
        (b"1,a\n" * 3000, b"1,a\n" * 2999 + b"2,b\n3,c\n"),
        (b"1,a\n" * 6001, b"1,a\n" * 3000 + b"2,b\n" + b"1,a\n" * 3001),
        (gzip.compress(b"1,a\n"), gzip.compress(b"1,a\n") + gzip.compress(b"2,b\n")),
    ],
    ids=["line-goes-on", "rewritten", "larger", "end-rewritten", "middle-rewritten", "compressed"],
)
def test_any_other_change_is_an_error(howdah, local, tmp_path, before, after):
    local.write("t/x", before)
    local.set_mtime("t/x", 1000)
    run(howdah, local)
    state = (tmp_path / "state").read_bytes()
    local.write("t/x", after)
    failed = run(howdah, local, status=1)
    assert "remove its line from the state file" in failed.stderr
    assert (failed.stdout, (tmp_path / "state").read_bytes()) == (b"", state)


def test_half_a_line_waits_for_its_end(howdah, local):
    local.write("t/log", "1,a\n2,")
    first = run(howdah, local)
    assert first.text == "1,a\n"
    assert "t/log: its last line has no line end" in first.stderr
    assert run(howdah, local).text == ""
    append(local, "t/log", b"b\n3,c")
    assert run(howdah, local).text == "2,b\n"
    with (local.root / "t/log").open("ab"):
        local.set_mtime("t/log", 1000)
        assert run(howdah, local).text == ""
    assert run(howdah, local).text == "3,c\n"
    assert run(howdah, local).text == ""


def test_a_file_that_was_truncated_and_refilled_has_not_grown(howdah, hdfs):
    hdfs.write("t/log", "1,a\n")
    run(howdah, hdfs)
    howdah.ok("dfs", "-truncate", "0", hdfs.path("t/log"))
    append(hdfs, "t/log", b"2,b\n3,c\n")
    assert "was altered" in run(howdah, hdfs, status=1).stderr


def test_an_object_has_grown_only_if_all_its_old_bytes_are_there(howdah, s3):
    half = "1,a\n" * 3000
    s3.write("t/log", half * 2)
    run(howdah, s3)
    howdah.ok("write", s3.url("t/log"), stdin="2,b\n")
    assert run(howdah, s3).text == "2,b\n"
    s3.write("t/log", half + "9" + half[1:] + "2,b\n3,c\n")
    assert "was altered" in run(howdah, s3, status=1).stderr


@pytest.mark.needs("renames")
def test_a_state_from_an_earlier_release_goes_on(howdah, place, tmp_path):
    place.write("t/log", "1,a\n")
    run(howdah, place)
    heading, record = map(json.loads, (tmp_path / "state").read_text().splitlines())
    del record["sample"]
    if place.kind == "local":
        record["sample"] = "03e7485c6fe00d5d"
    (tmp_path / "state").write_text(f"{json.dumps(heading)}\n{json.dumps(record)}\n")
    assert run(howdah, place).text == ""
    append(place, "t/log", b"2,b\n")
    assert run(howdah, place).text == "2,b\n"


def test_a_file_that_is_being_written_waits(howdah, hdfs):
    with hdfs.oracle.open(hdfs.path("t/open")) as stream:
        stream.write(b"1\n")
        assert run(howdah, hdfs).text == ""
        stream.write(b"2\n")
    assert run(howdah, hdfs).text == "1\n2\n"


def test_a_run_that_fails_or_is_killed_counts_for_nothing(howdah, local):
    rows = "1,a\n" * 500_000
    local.populate({"t/a": rows, "t/b": "bad\n"})
    run(howdah, local, status=1)
    local.remove("t/b")
    blocked = howdah.popen("extract", local.url("t"), "--state", "state")
    blocked.read_line()
    assert "another process holds it" in run(howdah, local, status=1).stderr
    blocked.process.kill()
    blocked.process.wait()
    assert run(howdah, local).text == rows


def test_rows_that_could_not_be_written_are_not_counted(howdah, local):
    local.write("t/a", "1\n")
    run(howdah, local, "--output", "/dev/full", status=1)
    assert run(howdah, local).text == "1\n"


def test_a_narrower_run_forgets_nothing_but_what_is_long_gone(howdah, local, tmp_path):
    local.populate({"t/a": "1\n", "t/b": "2\n", "t/c": "3\n"})
    run(howdah, local)
    state = tmp_path / "state"
    heading, *records = map(json.loads, state.read_text().splitlines())
    aged = [heading, *(record | {"seen": 1} for record in records)]
    state.write_text("".join(json.dumps(line) + "\n" for line in aged))
    local.remove("t/c")
    run(howdah, local, "--glob", "a")
    assert len(state.read_text().splitlines()) == 3
    assert run(howdah, local).text == ""


@pytest.mark.parametrize(
    ("content", "status", "words"),
    [
        ("id,name\n", 2, "no state file"),
        ('{"howdah_state":2}\n', 1, "upgrade"),
        ('{"howdah_state":1,"store":"hdfs://other/"}\n', 2, "is about hdfs://other/"),
    ],
)
def test_a_file_that_is_not_its_own_is_left_alone(howdah, local, tmp_path, content, status, words):
    local.write("t/a", "1\n")
    (tmp_path / "state").write_text(content)
    assert words in run(howdah, local, status=status).stderr
    assert (tmp_path / "state").read_text() == content


@pytest.mark.parametrize("options", [("--limit", "1"), ("--output", "state")])
def test_options_that_would_lose_rows_are_refused(howdah, local, options):
    local.write("t/a", "1\n2\n")
    run(howdah, local, *options, status=2)
    assert run(howdah, local).text == "1\n2\n"


def test_later_runs_keep_the_rejected_rows_of_earlier_ones(howdah, local, tmp_path):
    for name in "ab":
        local.write(f"t/{name}", f"1,2\n3,4\n{name}\n")
        run(howdah, local, "--rejects", "bad")
    run(howdah, local, "--rejects", "bad")
    lines = (tmp_path / "bad").read_text().splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["a", "b"]
