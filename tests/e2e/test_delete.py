"""howdah delete and howdah restore."""

import json
import signal
import time
from pathlib import Path

import pytest

from harness.command import Howdah, Result
from harness.places import HdfsPlace, LocalPlace, Place
from harness.proxy import ProxiedCluster

OLD = time.time() - 9 * 86400
both_ways = pytest.mark.parametrize("way", [[], ["--permanent"]], ids=["default", "permanent"])


def gone(place: Place) -> str:
    return "trashed" if place.kind == "hdfs" else "deleted"


def statuses(result: Result, place: Place) -> dict[str, str]:
    return {line["path"].removeprefix(place.url() + "/"): line["status"] for line in result.lines}


def write_old(place: Place, *names: str) -> None:
    place.touch(names)
    for name in names:
        place.set_mtime(name, OLD)


def test_named_paths(howdah: Howdah, place: Place, tmp_path: Path) -> None:
    place.populate({"a": "12", "b": "3", "c": ""})
    result = howdah.ok("delete", place.url("b"), place.url("a"), "--report", tmp_path / "report")
    assert list(statuses(result, place).items()) == [("b", gone(place)), ("a", gone(place))]
    assert place.tree() == ["c"]
    report = json.loads((tmp_path / "report").read_text())
    assert (report["count"], report["bytes"]) == (2, 3)


def test_missing_path(howdah: Howdah, place: Place) -> None:
    result = howdah("delete", place.url("x"), place.write("a"), status=3)
    assert statuses(result, place) == {"x": "not-found", "a": gone(place)}
    howdah("delete", place.url("x"), "--glob", "*", status=3)
    assert howdah.ok("delete", place.url("x"), "--missing-ok").stderr == ""


@pytest.mark.needs("times")
def test_directories_need_a_flag(howdah: Howdah, place: Place) -> None:
    write_old(place, "d/e/f")
    for options in ([], ["--older-than", "1d"]):
        assert "--recursive" in howdah("delete", place.url("d"), *options, status=1).stderr
    assert statuses(howdah.ok("delete", place.url(), "--glob", "*"), place) == {"d": "skipped"}
    piped = howdah.ok("delete", "--stdin", stdin=[{"path": place.url("d")}])
    assert piped.column("reason") == ["directory"]
    howdah("delete", place.url("d/e/f"), "--contents", status=1)
    assert place.exists("d/e/f")
    howdah.ok("delete", place.url("d"), "--recursive")
    assert place.tree() == []


def test_no_match_is_said(howdah: Howdah, place: Place) -> None:
    result = howdah.ok("delete", place.url(), "--glob", "*.csv")
    assert result.stdout == b""
    assert "nothing matches" in result.stderr


def test_refusals_come_before_any_deletion(howdah: Howdah, hdfs: HdfsPlace, tmp_path: Path) -> None:
    (tmp_path / "a").touch()
    url = hdfs.write("a")
    for refused in ("./a", "ftp://host/a", ""):
        assert howdah("delete", url, refused).status != 0
    for root in ("/", "/user/.."):
        assert "root" in howdah("delete", url, root, "--contents", "--dry-run", status=1).stderr
    assert hdfs.exists("a")
    assert (tmp_path / "a").exists()


def test_links_are_never_followed(howdah: Howdah, local: LocalPlace) -> None:
    write_old(local, "target/a")
    for link in ("link", "d/link", "e/link"):
        local.symlink(link, "target")
    howdah("delete", local.url("link"), "--glob", "*", status=1)
    howdah("delete", local.url("link"), "--contents", status=1)
    howdah.ok("delete", local.url("link/"), local.url("d"), "--recursive")
    howdah.ok("delete", local.url(), "--glob", "e", "--glob", "!x", "--recursive")
    assert local.tree() == ["target/", "target/a"]


@both_ways
@pytest.mark.needs("times")
def test_age(howdah: Howdah, place: Place, way: list[str]) -> None:
    write_old(place, "file", "old/x/a", "old/b", "mixed/a", "mixed/old/a")
    place.populate({"mixed/z/new": "", "new": "", "fresh/": "", "stale/": ""})
    place.set_mtime("stale", OLD)
    options = ("--older-than", "1d", "--recursive", *way)
    named = howdah.ok("delete", place.url("mixed"), place.url("new"), *options)
    assert named.column("reason") == ["too-new", "too-new"]
    result = howdah.ok("delete", place.url(), "--glob", "**", *options)
    assert result.column("relative") == ["file", "old", "stale"]
    assert sorted(place.files()) == ["mixed/a", "mixed/old/a", "mixed/z/new", "new"]
    howdah.ok("delete", place.url("mixed/old"), *options)
    assert not place.exists("mixed/old")
    howdah.ok("delete", place.url(), "--glob", "**", "--older-than", "1d", *way)
    assert sorted(place.files()) == ["mixed/z/new", "new"]


def test_a_file_being_written_stays(howdah: Howdah, hdfs: HdfsPlace) -> None:
    write_old(hdfs, "d/closed")
    with hdfs.oracle.open(hdfs.path("d/e/open")) as stream:
        stream.write(b"x")
        hdfs.set_mtime("d/e/open", OLD)
        assert howdah.ok("delete", hdfs.url(), "--contents", "--older-than", "1d").lines == []
        howdah.ok("delete", hdfs.url("d/e/open"), "--older-than", "1d")
        howdah.ok("delete", hdfs.url(), "--glob", "**", "--older-than", "1d")
    assert hdfs.files() == {"d/e/open": b"x"}


@both_ways
@pytest.mark.parametrize("globs", [["*", "!*.pdf"], ["*[!{.pdf}]"], ["d", "e", "!d/x/*.pdf"]])
def test_exclusions_thin_a_directory(
    howdah: Howdah, place: Place, globs: list[str], way: list[str]
) -> None:
    place.touch(["d/a", "d/x/a", "d/x/keep.pdf", "d/y/a", "e/a"])
    options = (*(f"--glob={each}" for each in globs), "--recursive", *way)
    plan = howdah.ok("delete", place.url(), *options, "--dry-run")
    result = howdah.ok("delete", place.url(), *options)
    assert result.column("relative") == plan.column("relative") == ["d/a", "d/x/a", "d/y", "e"]
    assert place.tree() == ["d/", "d/x/", "d/x/keep.pdf"]


@pytest.mark.needs("times")
def test_an_excluded_new_file_keeps_its_directory_whole(howdah: Howdah, place: Place) -> None:
    write_old(place, "d/a", "e/a", "e/keep/old")
    place.write("d/keep/new")
    howdah.ok("delete", place.url(), "--contents", "--glob=*", "--glob=!keep", "--older-than=1d")
    assert sorted(place.files()) == ["d/a", "d/keep/new", "e/keep/old"]


@pytest.mark.parametrize("options", ["--older-than=1d", "--glob=!keep", "--max-files=9"])
def test_an_unreadable_directory_stays(howdah: Howdah, hdfs: HdfsPlace, options: str) -> None:
    write_old(hdfs, "d/a", "d/locked/a", "z/a")
    hdfs.chmod("d/locked", 0)
    result = howdah("delete", hdfs.url(), "--glob=*", "--recursive", options, status=1)
    assert statuses(result, hdfs) == {"d": "failed", "z": "trashed"}
    assert result.lines[0]["error"]["code"] == "permission-denied"
    assert hdfs.exists("d/a")


def test_max_files_counts_the_whole_run(howdah: Howdah, place: Place) -> None:
    place.touch(["a", "d/b", "d/e/c"])
    urls = [place.url("a"), place.url("d")]
    messages = [{"path": url} for url in urls]
    for arguments in (urls, ["--stdin"], [place.url(), "--glob", "**"]):
        result = howdah("delete", *arguments, "--recursive", "--max-files=2", stdin=messages)
        assert (result.status, result.stdout) == (1, b"")
        assert "3 files" in result.stderr
    assert len(place.files()) == 3
    howdah.ok("delete", "--stdin", "--recursive", "--max-files=3", stdin=messages)
    assert place.tree() == []


@pytest.mark.needs("times")
def test_a_dry_run_is_a_plan(howdah: Howdah, place: Place) -> None:
    write_old(place, "grown", "same", "touched", "vanished", "gained/a", "retyped", "whole/a")
    place.set_mtime("gained", OLD)
    before = place.tree()
    plan = howdah.ok("delete", place.url(), "--contents", "--dry-run")
    assert set(plan.column("status")) == {"would-delete"}
    assert place.tree() == before
    place.remove("vanished")
    place.remove("retyped")
    place.populate({"grown": "more", "touched": "", "gained/b": "", "retyped/a": ""})
    place.set_mtime("grown", OLD)
    result = howdah.ok("delete", "--stdin", "--recursive", stdin=plan.stdout)
    assert statuses(result, place) == {
        **dict.fromkeys(["gained", "grown", "retyped", "touched"], "skipped"),
        **dict.fromkeys(["same", "whole"], gone(place)),
        "vanished": "not-found",
    }


@pytest.mark.parametrize("options", [["--older-than=1d"], ["--glob=!*.pdf"], []])
@pytest.mark.needs("times")
def test_a_plan_notices_changes_deep_in_a_directory(
    howdah: Howdah, place: Place, options: list[str]
) -> None:
    write_old(place, *(f"{name}/x/y/a" for name in ("gained", "grown", "same")))
    plan = howdah.ok("delete", place.url(), "--glob=*", "--recursive", "--dry-run", *options)
    place.populate({"gained/x/y/keep.pdf": "", "grown/x/y/a": "more"})
    place.set_mtime("grown/x/y/a", OLD)
    result = howdah.ok("delete", "--stdin", "--recursive", stdin=plan.stdout)
    assert statuses(result, place) == {"gained": "skipped", "grown": "skipped", "same": gone(place)}
    assert len(place.files()) == 3


def test_the_plan_for_a_named_directory_covers_all_of_it(howdah: Howdah, place: Place) -> None:
    place.touch(["d/x/a", "e/x/a"])
    plan = howdah.ok("delete", place.url("d"), place.url("e"), "--recursive", "--dry-run")
    place.write("d/x/b")
    result = howdah.ok("delete", "--stdin", "--recursive", "--max-files=1", stdin=plan.stdout)
    assert statuses(result, place) == {"d": "skipped", "e": gone(place)}


def test_a_long_listing_is_deleted_in_order(howdah: Howdah, place: Place) -> None:
    place.touch(f"d{d:02}/f{f}" for d in range(30) for f in range(5))
    listing = howdah.ok("list", place.url(), "--recursive")
    result = howdah.ok("delete", "--stdin", "--recursive", stdin=listing.stdout)
    assert result.column("path") == listing.column("path")
    assert result.column("status") == [gone(place), *["not-found"] * 5] * 30


def test_headers_of_another_file_are_not_compared(howdah: Howdah, place: Place) -> None:
    place.populate({"from/a": "1", "to/a": "22"})
    listing = howdah.ok("list", place.url("from")).stdout
    howdah.ok("delete", place.url("to/${relative}"), "--stdin", stdin=listing)
    assert list(place.files()) == ["from/a"]


def test_a_failed_message_stops_the_run(howdah: Howdah, hdfs: HdfsPlace) -> None:
    hdfs.touch(["a", "locked/b", "c"])
    hdfs.chmod("locked", 0o555)
    messages = [{"path": hdfs.url(name)} for name in ("a", "locked/b", "c")]
    assert howdah("delete", "--stdin", stdin=messages, status=1).column("status") == ["trashed"]
    result = howdah("delete", "--stdin", "--on-error", "continue", stdin=messages, status=1)
    assert result.column("status") == ["not-found", "failed", "trashed"]


def test_an_empty_header_never_widens_the_path(howdah: Howdah, local: LocalPlace) -> None:
    local.write("a")
    howdah("delete", local.url("${day}"), "--stdin", "--recursive", stdin=[{"day": ""}], status=1)
    assert local.exists("a")


def test_each_message_is_answered_as_it_arrives(howdah: Howdah, place: Place) -> None:
    running = howdah.popen("delete", "--stdin")
    for name in ("a", "b"):
        running.send([{"path": place.write(name), "id": name}])
        assert running.read_message()["id"] == name
        assert not place.exists(name)
    assert running.finish().status == 0


def test_an_interrupted_run_has_printed_all_that_it_did(howdah: Howdah, hdfs: HdfsPlace) -> None:
    names = {f"f{number:04}" for number in range(1500)}
    hdfs.touch(names)
    running = howdah.popen("delete", hdfs.url(), "--glob", "*")
    first = running.read_message()
    running.process.send_signal(signal.SIGTERM)
    result = running.finish()
    assert result.status == 128 + signal.SIGTERM
    assert {first["name"], *result.column("name")} == names - set(hdfs.tree())


def test_a_second_signal_ends_the_wait_for_calls_in_flight(
    howdah: Howdah, hdfs: HdfsPlace, tmp_path: Path, preset: str
) -> None:
    hdfs.write("a")
    with ProxiedCluster(hdfs.cluster, tmp_path / "conf", preset) as proxied:
        [namenode] = proxied.namenodes.values()
        namenode.hold_at_reply("delete")
        running = howdah.popen("delete", hdfs.path("a"), "--permanent", env=proxied.environment())
        while not namenode.is_held():
            assert running.process.poll() is None
            time.sleep(0.01)
        running.process.send_signal(signal.SIGTERM)
        time.sleep(0.5)
        running.process.send_signal(signal.SIGINT)
        result = running.finish()
    assert (result.status, result.stdout) == (128 + signal.SIGINT, b"")


def test_trash_is_where_hadoop_puts_it(howdah: Howdah, hdfs: HdfsPlace) -> None:
    [first] = howdah.ok("delete", hdfs.write("a", "first")).column("trash")
    assert first == hdfs.cluster.url + hdfs.trash("a")
    [second] = howdah.ok("delete", hdfs.write("a", "second")).column("trash")
    assert second.removeprefix(first).isdigit()
    [third] = howdah.ok("delete", hdfs.write("a/b/c", "third")).column("trash")
    for url, content in ((first, b"first"), (second, b"second"), (third, b"third")):
        assert hdfs.oracle.read(url.removeprefix(hdfs.cluster.url)) == content
    assert howdah.ok("delete", first).column("status") == ["deleted"]
    assert howdah.ok("delete", hdfs.write("b"), "--permanent").column("status") == ["deleted"]
    assert hdfs.oracle.stat(hdfs.trash("b")) is None


def test_nothing_is_deleted_when_the_trash_fails(howdah: Howdah, hdfs: HdfsPlace) -> None:
    result = howdah("delete", hdfs.write("a"), "-Ddfs.user.home.dir.prefix=/nowhere", status=1)
    assert "--permanent" in result.stderr
    assert hdfs.exists("a")


def test_a_walk_spares_the_trash(howdah: Howdah, hdfs: HdfsPlace) -> None:
    home = f"-Ddfs.user.home.dir.prefix={hdfs.path()}"
    hdfs.touch(["a.csv", "etl/b.csv", "etl/.Trash/Current/c.csv", "etl/d.txt"])
    howdah.ok("delete", hdfs.url(), "--glob", "**.csv", home)
    assert "holds the trash" in howdah("delete", hdfs.url(), "--recursive", home, status=1).stderr
    result = howdah.ok("delete", hdfs.url("etl"), "--contents", home)
    assert statuses(result, hdfs) == {"etl/.Trash": "skipped", "etl/d.txt": "trashed"}
    assert len(hdfs.files("etl/.Trash")) == 4


def test_restore(howdah: Howdah, hdfs: HdfsPlace) -> None:
    hdfs.populate({f"d/f{number}": str(number) for number in range(30)} | {"d/e/x": "x"})
    before = hdfs.files()
    deleted = howdah.ok("delete", hdfs.url("d"), "--contents")
    hdfs.remove("d")
    result = howdah.ok("restore", stdin=deleted.stdout)
    assert result.column("path") == deleted.column("path")
    assert set(result.column("status")) == {"restored"}
    assert hdfs.files() == before


def test_restore_resumes_where_it_stopped(howdah: Howdah, hdfs: HdfsPlace) -> None:
    hdfs.populate({"a": "1", "b": "2"})
    lines = howdah.ok("delete", hdfs.url(), "--contents").lines
    howdah.ok("restore", stdin=lines[:1])
    assert howdah.ok("restore", stdin=lines).column("status") == ["restored", "restored"]
    assert hdfs.files() == {"a": b"1", "b": b"2"}
    hdfs.write("a", "another file of that name")
    assert "not restored" in howdah("restore", stdin=lines, status=1).stderr


def test_restore_overwrites_nothing(howdah: Howdah, hdfs: HdfsPlace) -> None:
    hdfs.populate({"emptied": "", "free": "old", "taken": "old"})
    lines = howdah.ok("delete", hdfs.url(), "--contents").lines
    lines += howdah.ok("delete", hdfs.write("lost"), "--permanent").lines
    hdfs.write("taken", "new")
    hdfs.oracle.delete(hdfs.trash("emptied"))
    result = howdah("restore", "--on-error", "continue", stdin=lines, status=1)
    assert result.column("status") == ["failed", "restored", "failed", "skipped"]
    assert hdfs.files() == {"free": b"old", "taken": b"new"}
    assert hdfs.oracle.read(hdfs.trash("taken")) == b"old"


def test_restore_finds_the_same_entry_in_a_checkpoint(howdah: Howdah, hdfs: HdfsPlace) -> None:
    home = f"-Ddfs.user.home.dir.prefix={hdfs.path()}"
    lines = {}
    for day in ("270101000000", "270102000000-1", "Current"):
        [lines[day]] = howdah.ok("delete", hdfs.write("d/a", day), home).lines
        if day != "Current":
            hdfs.oracle.rename(hdfs.path("etl/.Trash/Current"), hdfs.path(f"etl/.Trash/{day}"))
    without_id = [{key: lines["Current"][key] for key in ("path", "trash")}]

    def restored(messages: list[dict[str, str]]) -> str:
        hdfs.remove("d")
        howdah.ok("restore", stdin=messages)
        return hdfs.read("d/a").decode()

    assert restored(without_id) == "Current"
    assert "both" in howdah("restore", stdin=without_id, status=1).stderr
    howdah.ok("delete", hdfs.write("d/a", "latest"), home)
    for day in ("270101000000", "270102000000-1"):
        assert restored([lines[day]]) == day
    hdfs.remove("d")
    assert "another entry" in howdah("restore", stdin=[lines["Current"]], status=1).stderr
    assert not hdfs.exists("d")
