"""copy, between the local disk and HDFS in every direction."""

import os
import random
import time

import pytest

from harness.places import HdfsPlace, LocalPlace
from harness.waiting import wait_until

TREE = {
    "a.csv": b"1\n",
    "empty": b"",
    ".hidden": b"h",
    "sub/100% +ü 東京.txt": b"odd",
    "sub/deep/large": random.Random(1).randbytes(3_000_000),
}


@pytest.fixture(params=["local", "hdfs"])
def source(request, hdfs, tmp_path_factory):
    if request.param == "local":
        return LocalPlace(tmp_path_factory.mktemp("source"))
    return HdfsPlace(hdfs.cluster, hdfs.path("source"))


def fill(place, files=TREE, under="s"):
    place.populate({f"{under}/{name}": data for name, data in files.items()})


def statuses(result):
    return {line["relative"]: line["status"] for line in result.lines}


def copy(howdah, source, place, *options, status=0):
    return howdah("copy", source.url("s"), place.url("d"), *options, status=status)


def test_a_tree_is_copied_and_a_second_run_skips_it(howdah, source, place):
    fill(source, TREE | {"void/": b""})
    first = copy(howdah, source, place)
    assert statuses(first) == dict.fromkeys(TREE, "copied")
    assert {line["target"] for line in first.lines} == {place.url(f"d/{name}") for name in TREE}
    assert (place.files("d"), place.tree("d")) == (TREE, source.tree("s"))
    assert statuses(copy(howdah, source, place)) == dict.fromkeys(TREE, "skipped")
    assert place.tree("d") == source.tree("s")


def test_a_file_becomes_dest_itself_and_never_goes_inside(howdah, source, place):
    url = source.write("f", "x")
    assert howdah.ok("copy", url, place.url("new/name")).column("status") == ["copied"]
    assert "name the copy itself" in howdah("copy", url, place.url("new"), status=1).stderr
    assert place.files("new") == {"name": b"x"}
    howdah("copy", source.url("missing"), place.url("x"), status=3)


def test_a_file_that_differs_fails_until_update(howdah, source, place):
    fill(source, {"same": "1", "size": "22", "bytes": "3", "_SUCCESS": ""})
    fill(place, {"same": "1", "size": "2", "bytes": "x"}, "d")
    failed = copy(howdah, source, place, status=1)
    assert statuses(failed) == {"same": "skipped", "size": "failed", "bytes": "failed"}
    assert "--update" in failed.stderr
    assert place.files("d") == {"same": b"1", "size": b"2", "bytes": b"x"}
    copy(howdah, source, place, "--update")
    assert place.files("d") == source.files("s")


def test_markers_come_last_and_only_over_whole_data(howdah, local, hdfs):
    fill(local, {"A": "1", "_SUCCESS": "", "p/_SUCCESS": "", "p/z": "2", "q/_SUCCESS": ""})
    local.symlink("s/q/broken", "nowhere")
    failed = copy(howdah, local, hdfs, status=1)
    assert failed.column("relative") == ["A", "p/z", "q/broken", "p/_SUCCESS"]
    assert sorted(hdfs.files("d")) == ["A", "p/_SUCCESS", "p/z"]


def test_globs_and_age_choose_files(howdah, source, place):
    fill(source, {"a.csv": "", "b.txt": "", "x/c.csv": "", "x/d.tmp": "", "y/e.txt": ""})
    copy(howdah, source, place, "--glob", "x", "--glob", "*.csv", "--glob", "!*.tmp")
    assert place.tree("d") == ["a.csv", "x/", "x/c.csv"]
    source.set_mtime("s/y/e.txt", 1000)
    assert statuses(copy(howdah, source, place, "--older-than", "1d")) == {"y/e.txt": "copied"}


def test_delete_removes_what_the_source_lacks(howdah, source, place):
    fill(source, {"keep.csv": "1", "sub/keep": "2"})
    fill(place, {"old.csv": "", "old.txt": "", "sub/old": "", "gone/x.csv": "", "gone/y": ""}, "d")
    before = place.tree("d")
    plan = statuses(copy(howdah, source, place, "--delete", "--dry-run"))
    extras = dict.fromkeys(["old.csv", "old.txt", "sub/old", "gone"], "would-delete")
    assert plan == extras | {"keep.csv": "would-copy", "sub/keep": "would-copy"}
    assert place.tree("d") == before
    copy(howdah, source, place, "--delete", "--glob", "**.csv")
    assert sorted(place.files("d")) == ["gone/y", "keep.csv", "old.txt", "sub/old"]
    gone = statuses(copy(howdah, source, place, "--delete"))["gone"]
    assert gone == ("trashed" if place.kind == "hdfs" else "deleted")
    assert place.tree("d") == source.tree("s")


def test_an_empty_or_partly_unreadable_source_deletes_nothing(howdah, hdfs, local):
    fill(local, {"old": "1", "locked/x": "2"}, "d")
    fill(hdfs, {"void/": "", "_SUCCESS": ""})
    assert "has no files" in copy(howdah, hdfs, local, "--delete", status=1).stderr
    fill(hdfs, {"a": "1", "locked/x": "2"})
    hdfs.chmod("s/locked", 0)
    assert statuses(copy(howdah, hdfs, local, "--delete", status=1))["locked"] == "failed"
    assert sorted(local.files("d")) == ["a", "locked/x", "old"]


def test_move_deletes_only_what_is_verified(howdah, source, place):
    fill(source, TREE | {"clash/f": "mine"})
    source.set_mtime("s/clash/f", 1000)
    place.write("d/clash/f", "your")
    moved = copy(howdah, source, place, "--move", status=1)
    assert statuses(moved) == dict.fromkeys(TREE, "moved") | {"clash/f": "failed"}
    assert source.tree("s") == ["clash/", "clash/f"]
    assert place.files("d") == TREE | {"clash/f": b"your"}


def test_a_file_that_is_being_written_is_not_copied(howdah, hdfs, local):
    with hdfs.oracle.open(hdfs.path("s/open")) as stream:
        stream.write(b"so far")
        assert "still being written" in copy(howdah, hdfs, local, "--move", status=1).stderr
    assert (local.files("d"), hdfs.files("s")) == ({}, {"open": b"so far"})


def test_a_file_whose_writer_has_sent_nothing_yet_is_not_copied(howdah, hdfs, local):
    with hdfs.oracle.open(hdfs.path("s/open")):
        assert "still being written" in copy(howdah, hdfs, local, status=1).stderr
    assert local.files("d") == {}


def test_move_leaves_a_running_job_its_files(howdah, source, place):
    staged = {"t/_temporary/0/task/part": b"1", "t/.spark-staging-7/part": b"2"}
    fill(source, staged | {"t/done": "3"})
    assert statuses(copy(howdah, source, place, "--move")) == {"t/done": "moved"}
    assert (source.files("s"), place.tree("d")) == (staged, ["t/", "t/done"])


def started(howdah, local, place):
    local.write("s/f", bytes(4_000_000))
    running = howdah.popen("copy", local.url("s"), place.url("d"), "--bandwidth", "4M")
    wait_until(lambda: place.exists("d") and place.tree("d"), "the hidden file")
    return running


def test_a_file_that_changes_meanwhile_is_not_copied(howdah, local, hdfs):
    running = started(howdah, local, hdfs)
    with (local.root / "s/f").open("r+b") as file:
        file.write(b"new")
    result = running.finish()
    assert (result.status, result.lines[0]["error"]["code"]) == (1, "changed")
    assert hdfs.tree("d") == []


@pytest.mark.needs("renames")
def test_what_a_killed_copy_left_goes_with_the_next(howdah, local, place):
    started(howdah, local, place).kill()
    assert "f" not in place.tree("d")
    place.write("d/.f.others._COPYING_")
    copy(howdah, local, place)
    assert place.tree("d") == [".f.others._COPYING_", "f"]


@pytest.mark.parametrize(("one", "other"), [("s", "s"), ("s", "s/in"), ("s/sub", "s")])
def test_overlap_is_refused_also_under_two_names(howdah, hdfs, local, one, other):
    for place in (hdfs, local):
        fill(place, {"a": "1", "sub/b": "2"})
    local.symlink("alias", "s")
    howdah.ok("connection", "add", "twin", "--conf", hdfs.cluster.conf_dir, "--user", "etl")
    pairs = [(hdfs.url(one), hdfs.url(other)), (hdfs.url(one), "twin:" + hdfs.path(other))]
    pairs += [(local.url(one), local.url(other.replace("s", "alias", 1)))]
    for pair in pairs:
        assert "overlap" in howdah("copy", *pair, "--delete", status=2).stderr
    assert hdfs.files("s") == local.files("s") == {"a": b"1", "sub/b": b"2"}


def test_a_copy_is_open_to_no_more_people(howdah, hdfs):
    fill(hdfs, {"private/own": "", "ours": "", "theirs/f": ""})
    for name, mode in {"private": 0o700, "private/own": 0o600, "ours": 0o640}.items():
        hdfs.chmod(f"s/{name}", mode)
    hdfs.oracle.superuser.set_owner(hdfs.path("s/theirs"), None, "finance")
    hdfs.oracle.superuser.set_owner(hdfs.path("s/theirs/f"), None, "finance")
    hdfs.chmod("s/theirs", 0o750)
    hdfs.chmod("s/theirs/f", 0o640)
    copy(howdah, hdfs, hdfs)
    modes = [each.mode for each in hdfs.oracle.list(hdfs.path("d"), recursive=True)]
    assert sorted(modes) == [0o600, 0o600, 0o640, 0o700, 0o700]


def described(hdfs, root):
    shell = hdfs.oracle.superuser.shell
    entries = [
        hdfs.oracle.stat(hdfs.path(root)),
        *hdfs.oracle.list(hdfs.path(root), recursive=True),
    ]
    texts = [
        shell("-getfacl", "-R", hdfs.path(root)),
        shell("-getfattr", "-R", "-d", hdfs.path(root)),
    ]
    return [text.replace(hdfs.path(root), "") for _, text in texts], [e.modified for e in entries]


def test_preserve_keeps_everything_also_through_the_local_disk(howdah, hdfs, local):
    fill(hdfs, {"dir/f": "1", "g": "2"})
    admin = hdfs.oracle.superuser
    me = str(os.getuid()) if os.getuid() else "root", str(os.getgid()) if os.getgid() else "root"
    for arguments in [
        ("-setfacl", "-m", "user:4242:rw-,default:group:4343:r-x", hdfs.path("s/dir")),
        ("-setfacl", "-m", "group:4343:r--", hdfs.path("s/dir/f")),
        ("-setfattr", "-n", "user.origin", "-v", "0x00ff", hdfs.path("s/g")),
        ("-chmod", "1777", hdfs.path("s")),
        ("-chown", "-R", ":".join(me), hdfs.path("s")),
    ]:
        assert admin.shell(*arguments) == (0, "")
    for name in ("s/g", "s/dir/f", "s/dir", "s"):
        admin.set_times(hdfs.path(name), modified=1_600_000_000_123)
    assert "--no-preserve owner" in copy(howdah, hdfs, hdfs, "--preserve", status=1).stderr
    copy(howdah, hdfs, hdfs, "--preserve", "--user", "hdfs")
    assert described(hdfs, "d") == described(hdfs, "s")
    howdah.ok("copy", hdfs.url("s"), local.url("l"), "--preserve", "--user", "hdfs")
    assert os.getxattr(local.path("l/g"), "user.origin") == b"\x00\xff"
    howdah.ok("copy", local.url("l"), hdfs.url("back"), "--preserve", "--user", "hdfs")
    if os.getuid() != 0:  # The disk gives the account's name for its number.
        admin.shell("-chown", "-R", ":".join(me), hdfs.path("back"))
    assert described(hdfs, "back") == described(hdfs, "s")


def test_checksums_do_not_depend_on_blocks_and_find_one_wrong_byte(howdah, hdfs):
    data = random.Random(2).randbytes(5000)
    wrong = data[:4000] + bytes([data[4000] ^ 1]) + data[4001:]
    for name in ("same", "crc32", "wrong"):
        hdfs.oracle.write(hdfs.path(f"s/{name}"), data, block_size=1024)
    hdfs.oracle.write(hdfs.path("d/same"), data, block_size=1536, chunk_size=256)
    hdfs.oracle.write(hdfs.path("d/crc32"), data, checksum="CRC32")
    hdfs.oracle.write(hdfs.path("d/wrong"), wrong)
    result = copy(howdah, hdfs, hdfs, status=1)
    assert statuses(result) == {"same": "skipped", "crc32": "skipped", "wrong": "failed"}


def test_bandwidth_takes_a_unit(howdah, local):
    local.write("s/f", bytes(300_000))
    assert "is no rate" in copy(howdah, local, local, "--bandwidth", "100", status=2).stderr
    start = time.monotonic()
    copy(howdah, local, local, "--bandwidth", "1MB/s")
    assert time.monotonic() - start > 0.15


def test_one_file_is_never_skipped_by_its_time(howdah, local, place):
    url = local.write("old", "v1")
    local.set_mtime("old", 1000)
    place.write("current", "v2")
    assert howdah.ok("copy", url, place.url("current"), "--update").column("status") == ["copied"]
    assert place.read("current") == b"v1"


@pytest.mark.parametrize("option", ["--delete", "--move"])
def test_a_table_in_the_middle_of_a_commit_is_not_copied(howdah, source, local, option):
    load = "20270102T071100123-1f0c9a2b"
    held = f".howdah-commit/v1.{load}"
    table = {f"{held}/new/_SUCCESS": "", f"{held}/old/a": "1\n", f"part-{load}-00000": "2\n"}
    fill(source, table, "s/t")
    fill(source, {"z": "3", "_SUCCESS": ""})
    fill(local, {"t/a": "1\n"}, "d")
    failed = copy(howdah, source, local, option, status=1)
    assert statuses(failed)["t"] == "failed"
    assert local.files("d") == {"t/a": b"1\n", "z": b"3"}
    assert source.files("s/t").keys() == table.keys()
    assert "--append </dev/null" in failed.stderr
    howdah.ok("load", source.url("s/t"), "--append", stdin="")
    copy(howdah, source, local, option)
    assert howdah.ok("extract", local.url("d/t")).text == "1\n"


@pytest.mark.parametrize(("records", "status"), [([""], 1), (["", ".closed"], 0)])
def test_claims_on_a_bucket_are_never_copied(howdah, s3, local, records, status):
    claim = ".howdah-commit/v3.20270102T071100123-1f0c9a2b.0000"
    fill(s3, {claim + suffix: "" for suffix in records} | {"a": "1"})
    copy(howdah, s3, local, status=status)
    assert local.tree("d") == ([] if status else ["a"])


def test_move_deletes_no_file_that_is_its_own_copy(howdah, local):
    fill(local, {"mounted/f": "1"}, "d")
    fill(local, {"f": "2"}, "elsewhere")
    os.mkdir(local.path("d/linked"))
    os.link(local.path("elsewhere/f"), local.path("d/linked/f"))
    link = "fs.viewfs.mounttable.t.link./s"
    mounts = ["-D", f"{link}/mounted={local.url('d/mounted')}"]
    mounts += ["-D", f"{link}/linked={local.url('elsewhere')}"]
    moved = howdah("copy", "viewfs://t/s", local.url("d"), "--move", *mounts, status=2)
    assert statuses(moved).items() >= {"linked/f": "moved", "mounted/f": "failed"}.items()
    assert local.files("d") == {"linked/f": b"2", "mounted/f": b"1"}


def test_a_messages_path_never_stands_in_for_dest(howdah, local):
    local.populate({"live/a": "new", "backup/a": "old"})
    listed, backup = howdah.ok("list", local.url("live")).lines, local.url("backup/${name}")
    error = howdah("copy", "--stdin", "--update", backup, stdin=listed, status=2).stderr
    assert "DEST is missing" in error
    howdah.ok("copy", "--stdin", "--update", "${path}", backup, stdin=listed)
    assert local.files() == {"live/a": b"new", "backup/a": b"new"}
