"""What holds on every store: hard names, long listings, races, and whom howdah contacts."""

import random
import shutil

import pytest

from tools.workspace import build_directory

pytestmark = pytest.mark.every_store

NAMES = ["a b", "a+b", "100%", "%2F", "a;b=c", "#1", "what?", "a&b<c>", "日本語", "ünï", "it's"]


def test_hard_names_are_written_listed_read_and_deleted(howdah, place):
    messages = [{"name": f"{name}/{name}", "body": name} for name in NAMES]
    howdah.ok("write", place.url("${name}"), "--stdin", "--mode", "create", stdin=messages)
    assert place.files() == {f"{name}/{name}": name.encode() for name in NAMES}
    listed = howdah.ok("list", place.url(), "--recursive", "--only", "files")
    assert sorted(listed.column("relative")) == sorted(place.files())
    rows = howdah.ok("extract", place.url(), "--recursive", "--no-partition-columns").text
    assert sorted(row.strip('"') for row in rows.splitlines()) == sorted(NAMES)
    howdah.ok("delete", place.url(), "--glob", "**", "--permanent")
    assert place.files() == {}


def test_a_listing_of_several_pages_is_in_name_order(howdah, place):
    files = [f"part-{n:03}.csv" for n in range(120)] + ["part/x", "part-049/x", "part0", "z/y/x"]
    place.touch(files, b"1\n")
    expected = sorted([*files, "part", "part-049", "z", "z/y"], key=lambda path: path.split("/"))
    assert howdah.ok("list", place.url(), "--recursive").column("relative") == expected
    assert howdah.ok("list", place.url()).column("name") == [n for n in expected if "/" not in n]


def test_deleting_a_directory_spares_names_that_start_like_it(howdah, place):
    kept = {"logs2/a": b"1", "logs.txt": b"2", "logs-old/a": b"3", "log": b"4"}
    place.populate({**kept, "logs/a": "x", "logs/deep/b": "x", "logs/empty/": ""})
    howdah.ok("delete", place.url("logs"), "--recursive", "--permanent")
    assert place.files() == kept
    assert not place.exists("logs")


def test_an_emptied_directory_stays(howdah, place):
    place.populate({"in/a": "x", "in/deep/b": "x"})
    howdah.ok("delete", place.url("in"), "--contents", "--permanent")
    assert place.tree() == ["in/"]


def test_of_racing_creators_one_wins(howdah, place):
    runs = [howdah.popen("write", place.url("f"), "--mode", "create") for _ in range(3)]
    statuses = [run.finish(str(n) * 1000).status for n, run in reversed(list(enumerate(runs)))]
    assert sorted(statuses) == [0, 1, 1]
    assert place.read("f") == str(2 - statuses.index(0)).encode() * 1000


def test_a_large_file_goes_in_and_comes_out(howdah, place, tmp_path):
    data = random.Random(5).randbytes(35 << 20)
    howdah.ok("write", place.url("big"), "--mode", "create", stdin=data)
    howdah.ok("write", place.url("big"), stdin=b"more")
    howdah.ok("write", "./back", "--mode", "create", "--body-from", place.url("big"))
    assert (tmp_path / "back").read_bytes() == place.read("big") == data + b"more"


def test_the_doctor_reads_the_store(howdah, place):
    result = howdah("doctor", place.url())
    assert result.status == (1 if place.kind == "local" else 0), result.text


def test_only_loopback_is_contacted(howdah, place, preset, tmp_path):
    contacts = tmp_path / "contacts"
    contacts.touch()
    howdah.environment |= {
        "LD_PRELOAD": str(build_directory(preset) / "lib" / "libloopback_only.so"),
        "HOWDAH_CONTACTS": str(contacts),
        "ASAN_OPTIONS": howdah.environment["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
    }
    howdah.ok("load", place.url("t"), stdin="1,2\n")
    howdah.ok("write", place.url("t/more"), stdin="3,4\n")
    assert howdah.ok("extract", place.url("t")).text == "3,4\n1,2\n"
    howdah.ok("delete", place.url("t"), "--recursive", "--permanent")
    hosts = set(contacts.read_text().split())
    assert hosts <= {"127.0.0.1", "localhost", "::1"}
    assert hosts or place.kind == "local"


def test_a_run_on_hdfs_loads_no_module(howdah, hdfs):
    howdah.environment["LD_DEBUG"] = "files"
    loaded = howdah.ok("load", hdfs.url("t"), stdin="1\n").stderr
    loaded += howdah.ok("list", hdfs.url(), "--recursive").stderr
    assert "libc.so" in loaded
    assert [name for name in ("/howdah/howdah-", "libcurl", "aws", "azure") if name in loaded] == []


def test_a_missing_module_is_named(howdah, s3, tmp_path):
    modules = howdah.binary.parent.parent / "lib" / "howdah"
    (tmp_path / "bin").mkdir()
    howdah.binary = shutil.copy(howdah.binary, tmp_path / "bin")
    assert "howdah-http.so" in howdah("list", s3.url(), status=1).stderr
    howdah.ok("list", s3.url(), env={"HOWDAH_MODULE_PATH": str(modules)})
