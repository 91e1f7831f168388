"""list --state and list --wait."""

import os
import signal
import time

import pytest


def new(howdah, place, *options):
    return howdah.ok("list", place.url("in"), "--state", "state", *options).column("relative")


def test_each_file_comes_once_whatever_its_time_or_name(howdah, place):
    place.populate({"in/b": "1", "in/d/c": "2"})
    assert new(howdah, place, "--recursive") == ["b", "d/c"]
    assert new(howdah, place, "--recursive") == []
    place.write("in/a", "3")
    if place.kind in ("local", "hdfs"):
        place.set_mtime("in/a", 1000)
        rename = place.oracle.rename if place.kind == "hdfs" else os.rename
        rename(place.path("in/b"), place.path("in/moved"))
    place.write("in/d/c", "other")
    assert new(howdah, place, "--recursive") == ["a", "d/c"]


def test_unfinished_files_wait(howdah, hdfs):
    hdfs.touch(["in/x._COPYING_", "in/_temporary/0/part"])
    with hdfs.oracle.open(hdfs.path("in/open")) as stream:
        stream.write(b"12345")
        assert new(howdah, hdfs, "--recursive") == []
    (line,) = howdah.ok("list", hdfs.url("in"), "--state", "state").lines
    assert (line["name"], line["size"]) == ("open", 5)


def test_a_line_that_could_not_be_written_is_not_given(howdah, local):
    local.touch(["in/a"])
    running = howdah.popen("list", "--stdin", "--state", "state")
    running.process.stdout.close()
    running.send([{"path": local.url("in")}])
    assert running.process.wait(30) == 128 + signal.SIGPIPE
    assert new(howdah, local) == ["a"]


def test_state_has_no_directories_to_give(howdah, local):
    refused = howdah("list", local.url(), "--state", "state", "--only", "dirs", status=2)
    assert "--only dirs" in refused.stderr


def test_wait_sees_a_marker_in_a_directory_that_comes_later(howdah, place):
    running = howdah.popen("list", place.url("day"), "--glob", "_SUCCESS", "--wait", "1m")
    place.write("day/part", "1")
    with pytest.raises(TimeoutError):
        running.read_line(0.3)
    place.write("day/_SUCCESS")
    result = running.finish()
    assert (result.status, result.column("name")) == (0, ["_SUCCESS"])


def test_wait_gives_up_with_status_3(howdah, local):
    started = time.monotonic()
    assert "nothing came" in howdah("list", local.url(), "--wait", "1s", status=3).stderr
    assert time.monotonic() - started >= 1


def test_wait_with_state_waits_for_what_is_new(howdah, local):
    local.touch(["in/a"])
    assert new(howdah, local, "--wait", "1m") == ["a"]
    howdah("list", local.url("in"), "--state", "state", "--wait", "0s", status=3)
