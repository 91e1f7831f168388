"""howdah list."""

import json
import os
import random
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.command import Howdah
from harness.places import HdfsPlace, LocalPlace, Place
from harness.profiles import GROUP, PAGE_SIZE, USER

DAY = 86400
TREE = {"a.csv": "12", "b/c.csv": "", "b/d/e.txt": "", "b-x": "", "empty/": "", ".dot": ""}


def listed(howdah: Howdah, place: Place, *options: str) -> list[str]:
    return howdah.ok("list", place.url(), *options).column("relative")


def age(place: Place, days: dict[str, float]) -> None:
    for name, count in days.items():
        place.set_mtime(name, time.time() - count * DAY)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ".dot a.csv b b-x empty"),
        ("--recursive", ".dot a.csv b b/c.csv b/d b/d/e.txt b-x empty"),
        ("--recursive --only dirs", "b b/d empty"),
        ("--only files", ".dot a.csv b-x"),
        ("--glob **.csv", "a.csv b/c.csv"),
        ("--glob *.csv --recursive", "a.csv"),
        ("--glob b/** --glob !d", "b/c.csv"),
        ("--glob nothing", ""),
    ],
)
def test_selects_in_order(howdah: Howdah, place: Place, options: str, expected: str) -> None:
    place.populate(TREE)
    assert listed(howdah, place, *options.split()) == expected.split()


def test_entry(howdah: Howdah, hdfs: HdfsPlace) -> None:
    hdfs.write("jan/a.csv", "twelve bytes")
    hdfs.set_mtime("jan/a.csv", 1798873860.123)
    assert howdah.ok("list", hdfs.url(), "--glob", "*/*").lines == [
        {
            "path": hdfs.url("jan/a.csv"),
            "name": "a.csv",
            "relative": "jan/a.csv",
            "type": "file",
            "size": 12,
            "owner": USER,
            "group": GROUP,
            "permissions": "rw-r--r--",
            "replication": 3,
            "modified": "2027-01-02T07:11:00.123Z",
        }
    ]


@pytest.mark.needs("any-names")
def test_awkward_names_lead_back_and_a_file_lists_itself(howdah: Howdah, place: Place) -> None:
    names = sorted(["a b", "100%", "%41+", "{x}[y]*", "new\nline", "日本語", '"\\'])
    place.touch(names)
    entries = howdah.ok("list", place.url()).lines
    assert sorted(entry["name"] for entry in entries) == names
    assert howdah.ok("list", "--stdin", stdin=entries).lines == entries


def test_several_pages(howdah: Howdah, hdfs: HdfsPlace) -> None:
    names = [f"d{d}/f{f:03}" for d in range(3) for f in range(2 * PAGE_SIZE + d)]
    hdfs.touch(names)
    assert listed(howdah, hdfs, "--recursive", "--only", "files") == names


def test_only_the_named_link_is_followed(howdah: Howdah, local: LocalPlace) -> None:
    local.write("d/a")
    local.symlink("link", "d")
    assert listed(howdah, local, "--recursive") == ["d", "d/a", "link"]
    assert howdah.ok("list", local.url("link")).column("path") == [local.url("link/a")]


def test_missing_path(howdah: Howdah, place: Place) -> None:
    result = howdah("list", place.url("*.csv"), "--format", "xml", status=3)
    assert result.stdout == b""
    assert "--glob" in result.stderr


@pytest.mark.parametrize(
    "options", ["--glob [a", "--glob !a", "--date-format %F", "--older-than 2d --newer-than 1d"]
)
def test_wrong_usage(howdah: Howdah, local: LocalPlace, options: str) -> None:
    assert howdah("list", local.url(), *options.split(), status=2).stdout == b""


@pytest.mark.needs("times")
def test_a_directory_is_as_new_as_its_newest_file(howdah: Howdah, place: Place) -> None:
    place.populate({"bare/": "", "fresh/": "", "mixed/a/new": "", "mixed/z/old": "", "old/x/f": ""})
    age(place, {"bare": 9, "mixed": 9, "mixed/a": 9, "mixed/z/old": 9, "old/x/f": 5})
    assert listed(howdah, place, "--older-than", "1d") == ["bare", "old"]
    assert listed(howdah, place, "--newer-than", "1d") == ["fresh", "mixed"]
    assert listed(howdah, place, "--older-than", "1d", "--newer-than", "7d") == ["old"]
    expected = ["bare", "mixed/z", "mixed/z/old", "old", "old/x", "old/x/f"]
    assert listed(howdah, place, "--older-than", "1d", "--recursive") == expected


def test_a_file_being_written_is_new(howdah: Howdah, hdfs: HdfsPlace) -> None:
    hdfs.touch(["a", "z/f"])
    with hdfs.oracle.open(hdfs.path("d/e/open")) as stream:
        stream.write(b"x")
        age(hdfs, {"a": 9, "d/e/open": 9, "z/f": 9})
        assert listed(howdah, hdfs, "--recursive", "--older-than", "1d") == ["a", "z", "z/f"]
        assert listed(howdah, hdfs, "--recursive", "--newer-than", "1d") == ["d", "d/e", "d/e/open"]


def test_unreadable_directory(howdah: Howdah, hdfs: HdfsPlace) -> None:
    hdfs.touch(["a/locked/f", "z/f"])
    age(hdfs, {"a/locked/f": 9, "a/locked": 9, "a": 9, "z/f": 9})
    hdfs.chmod("a/locked", 0)
    result = howdah("list", hdfs.url(), "--recursive", status=1)
    assert result.column("relative") == ["a", "a/locked", "z", "z/f"]
    assert hdfs.url("a/locked") in result.stderr
    result = howdah("list", hdfs.url(), "--recursive", "--older-than", "1d", status=1)
    assert result.column("relative") == ["z", "z/f"]
    assert len(result.stderr.splitlines()) == 1
    assert listed(howdah, hdfs, "--glob", "z/**") == ["z/f"]


def test_xml_escapes_what_it_can_and_refuses_the_rest(howdah: Howdah, local: LocalPlace) -> None:
    name = '<a> & "b"\t\'\n'
    local.write(name)
    document = ElementTree.fromstring(howdah.ok("list", local.url(), "--format", "xml").stdout)
    assert [(each.get("name"), each.get("url")) for each in document] == [(name, local.url(name))]
    local.write("bell\a")
    result = howdah("list", local.url(), "--format", "xml", status=1)
    assert "XML cannot hold" in result.stderr
    assert "</hdfs>" not in result.text


def test_table(howdah: Howdah, local: LocalPlace) -> None:
    local.write("a\x1b[31m", "x" * 2048)
    [row] = howdah.ok("list", local.url(), "--format", "table").text.splitlines()
    assert "2.0 KiB" in row
    assert "\x1b" not in row


def test_messages(howdah: Howdah, place: Place) -> None:
    place.touch(["d/[x].csv", "d/x.csv"])
    messages = [{"day": "d", "stem": "[x]"}, {"day": "gone", "stem": "x"}, {"status": "failed"}]
    arguments = ("list", place.url("${day}"), "--stdin", "--glob", "${stem}.*")
    found, missing, passed = howdah.ok(*arguments, stdin=messages).lines
    assert (found["day"], found["name"]) == ("d", "[x].csv")
    assert missing == {**messages[1], "status": "not-found"}
    assert passed == messages[2]
    [result] = howdah.ok(*arguments, "--format", "xml", stdin=messages[:1]).lines
    assert [each.get("name") for each in ElementTree.fromstring(result["body"])] == ["[x].csv"]


def test_report(howdah: Howdah, local: LocalPlace, tmp_path: Path) -> None:
    local.populate(TREE)
    howdah.ok("list", local.url(), "--report", tmp_path / "report")
    report = json.loads((tmp_path / "report").read_text())
    assert (report["count"], report["bytes"], report["error"]) == (5, 2, None)


def test_more_names_than_are_sorted_in_memory(howdah: Howdah, local: LocalPlace) -> None:
    generator = random.Random(1)
    names = [generator.randbytes(125).hex() for _ in range(100_000)]
    local.write(names[0])
    for number, name in enumerate(names[1:], 1):
        # Links are quicker to make than files, but one file can have only so many.
        if number % 10_000 == 0:
            local.write(name)
        else:
            os.link(local.path(names[number - number % 10_000]), local.path(name))
    assert howdah.ok("list", local.url()).column("name") == sorted(names)
    assert (
        "TMPDIR" in howdah("list", local.url(), env={"TMPDIR": local.path("none")}, status=1).stderr
    )
