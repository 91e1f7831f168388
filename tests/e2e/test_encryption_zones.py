"""Files, loads and the trash in encryption zones, with Java at the other end."""

import pytest

from harness import kms
from harness.googletest import run_suite
from harness.profiles import COLLEAGUE, USER
from harness.security import by_token, download, noise, refusal
from tools.workspace import built_program

MIB = 1 << 20


@pytest.fixture
def cluster(clusters):
    return clusters["secure"]


@pytest.fixture(params=["ticket", "token"])
def identity(request, oracle, tmp_path):
    return by_token(oracle.fetch_token(tmp_path / "tokens")) if request.param == "token" else {}


def stored(zone, name):
    return zone.oracle.superuser.read(f"/.reserved/raw{zone.path(name)}")


def data_in(zone):
    return [name for name in zone.tree() if not name.startswith(".Trash")]


def rows_of(howdah, url):
    return sorted(howdah.ok("extract", url).text.splitlines())


@pytest.mark.parametrize(
    "identity", ["ticket", pytest.param("token", marks=pytest.mark.full)], indirect=True
)
def test_contract(preset, cluster, zone, identity):
    variables = cluster.environment() | identity | {"HOWDAH_PLACE": zone.url()}
    run_suite(built_program("cluster_tests", preset), "Hdfs/StoreContract", variables)


def test_java_reads_what_was_written_and_appended_at_any_offset(howdah, zone, identity):
    # The pieces end inside a cipher block, at the end of one, and at the end of an HDFS block.
    pieces = [noise(size) for size in (5, 11, MIB - 16, 70_001, 513)]
    for piece in pieces:
        howdah.ok("write", zone.url("a"), "-Ddfs.blocksize=1m", stdin=piece, env=identity)
    assert zone.read("a") == b"".join(pieces)


def test_reads_what_java_wrote(howdah, zone, oracle, identity):
    data = noise(700_003)
    oracle.write(zone.path("a"), data, block_size=MIB // 4, replication=1)
    assert download(howdah, zone.url("a"), env=identity) == data


@pytest.mark.parametrize("striped", [False, True])
def test_ranges(preset, cluster, zone, oracle, local, striped):
    if striped:
        oracle.set_erasure_coding(zone.path())
    data = noise(2 * MIB + 77 if striped else 300_007)
    oracle.write(zone.path("a"), data, block_size=MIB if striped else MIB // 8)
    local.populate({"url": zone.url("a"), "content": data})
    variables = cluster.environment() | {"HOWDAH_GIVEN": local.path()}
    run_suite(built_program("erasure_tests", preset), "Ranges", variables)


@pytest.mark.parametrize("striped", [False, True])
def test_what_is_stored_is_ciphertext(howdah, cluster, zone, oracle, striped):
    if striped:
        oracle.set_erasure_coding(zone.path())
    data = b"plain text " * 250_000
    howdah.ok("write", zone.url("a"), "--mode=create", stdin=data)
    raw = stored(zone, "a")
    assert zone.read("a") == data and len(raw) == len(data) and b"plain text" not in raw
    raw_url = f"{cluster.url}/.reserved/raw{zone.path('a')}"
    assert download(howdah, raw_url, env=cluster.environment("hdfs")) == raw


@pytest.mark.parametrize("mode", ["create", "append"])
def test_nothing_is_written_under_the_raw_path(howdah, cluster, zone, mode):
    url = f"{cluster.url}/.reserved/raw{zone.path('a')}"
    result = howdah("write", url, "--mode", mode, stdin=b"x", env=cluster.environment("hdfs"))
    assert result.status == 1 and "/.reserved/raw" in result.stderr and data_in(zone) == []


def test_flushed_bytes_are_read_both_ways(howdah, zone, oracle):
    writer = howdah.popen("write", zone.url("ours"), "--lines")
    for line in ("one\n", "and two\n"):
        writer.send(line)
        assert writer.read_message()["status"] == "written"
    assert zone.read("ours") == b"one\nand two\n"
    assert writer.finish().status == 0
    with oracle.open(zone.path("theirs")) as stream:
        stream.write(noise(10_001))
        assert download(howdah, zone.url("theirs")) == noise(10_001)


def test_a_long_key_with_several_versions_and_an_awkward_name(howdah, hdfs, oracle):
    name = f"key+{hdfs.path()[-8:]}&=é"
    oracle.create_key(name, bits=256)
    oracle.create_zone(hdfs.path(), name)
    hdfs.write("old", b"before")
    oracle.create_key(name)
    howdah.ok("write", hdfs.url("new"), stdin=b"after")
    assert download(howdah, hdfs.url("old")) == b"before" and hdfs.read("new") == b"after"


def test_a_user_who_is_denied_the_key_reads_and_changes_nothing(howdah, cluster, zone, oracle):
    zone.write("a", b"secret")
    zone.chmod("", 0o777)
    zone.chmod("a", 0o666)
    before = oracle.stat(zone.path("a"))
    copy = howdah.cwd / "copy"
    denied = cluster.environment(COLLEAGUE)
    error = refusal(howdah, "extract", zone.url("a"), env=denied)
    assert error["code"] == "permission-denied" and kms.KEY in error["message"]
    assert howdah("write", f"file:{copy}", "--body-from", zone.url("a"), env=denied).status == 1
    for name, mode in (("a", "append"), ("a", "overwrite"), ("b", "append"), ("b", "create")):
        result = howdah("write", zone.url(name), "--mode", mode, stdin=b"x", env=denied)
        assert result.status == 1 and "DECRYPT_EEK" in result.stderr
    assert howdah("load", zone.url("t"), stdin="1,2\n", env=denied).status == 1
    assert data_in(zone) == ["a"] and oracle.stat(zone.path("a")) == before
    assert oracle.is_closed(zone.path("a")) and not (copy.exists() and copy.read_bytes())


def test_sm4_is_refused_by_name(howdah, hdfs, oracle):
    name = f"key-{hdfs.path()[-8:]}"
    oracle.create_key(name, cipher="SM4/CTR/NoPadding")
    oracle.create_zone(hdfs.path(), name)
    result = howdah("write", hdfs.url("a"), stdin=b"x", status=1)
    assert "SM4" in result.stderr and data_in(hdfs) == []


def test_overwrite(howdah, zone):
    zone.write("a", b"old")
    howdah.ok("write", zone.url("a"), "--mode=overwrite", stdin=b"new")
    assert zone.read("a") == b"new" and data_in(zone) == ["a"]


@pytest.mark.parametrize("table", ["", "new/table"])
def test_loads_keep_what_they_replace_in_the_zones_trash(howdah, zone, table):
    zone.write(f".Trash/{COLLEAGUE}/Current/theirs", b"kept")
    howdah.ok("load", zone.url(table), stdin="1,old\n")
    howdah.ok("load", zone.url(table), "--append", stdin="2,old\n")
    assert rows_of(howdah, zone.url(table)) == ["1,old", "2,old"]
    howdah.ok("load", zone.url(table), "--overwrite", stdin="3,new\n")
    assert rows_of(howdah, zone.url(table)) == ["3,new"]
    assert {b"1,old\n", b"2,old\n"} <= set(zone.files(f".Trash/{USER}").values())
    assert zone.read(f".Trash/{COLLEAGUE}/Current/theirs") == b"kept"


@pytest.mark.parametrize("name", ["a", "d/a"])
def test_delete_uses_the_zones_trash_and_restore_undoes_it(howdah, zone, name):
    zone.write(name, b"content")
    deleted = howdah.ok("delete", zone.url(name))
    assert zone.read(f".Trash/{USER}/Current{zone.path(name)}") == b"content"
    assert not zone.exists(name)
    howdah.ok("restore", stdin=deleted.stdout)
    assert zone.read(name) == b"content"


def test_a_zones_root_goes_to_the_trash_at_home(howdah, zone, oracle):
    zone.write("a", b"content")
    deleted = howdah.ok("delete", zone.url(), "--recursive")
    assert oracle.read(zone.trash("a")) == b"content"
    howdah.ok("restore", stdin=deleted.stdout)
    assert download(howdah, zone.url("a")) == b"content"


def test_each_file_goes_to_the_trash_of_its_own_zone(howdah, hdfs, oracle):
    for name in ("z", "z/inner"):
        hdfs.mkdir(name)
        oracle.create_zone(hdfs.path(name), kms.KEY)
    hdfs.touch(["a.log", "z/a.log", "z/inner/d/a.log", f"z/.Trash/{COLLEAGUE}/a.log"])
    howdah.ok("delete", hdfs.url(), "--glob", "**.log")
    assert sorted(name for name in hdfs.tree() if name.endswith(".log")) == [
        f"z/.Trash/{COLLEAGUE}/a.log",
        f"z/.Trash/{USER}/Current{hdfs.path('z/a.log')}",
        f"z/inner/.Trash/{USER}/Current{hdfs.path('z/inner/d/a.log')}",
    ]
    assert oracle.stat(hdfs.trash("a.log"))


def test_emptying_a_zone_leaves_its_trash(howdah, zone):
    zone.touch(["a", "d/b"])
    howdah.ok("delete", zone.url(), "--contents")
    assert data_in(zone) == [] and zone.exists(f".Trash/{USER}/Current{zone.path('d/b')}")


def test_the_trash_is_found_from_a_directory_that_cannot_be_read(howdah, zone):
    zone.write("drop/a")
    zone.chmod("drop", 0o300)
    howdah.ok("delete", zone.url("drop/a"))
    assert zone.exists(f".Trash/{USER}/Current{zone.path('drop/a')}")
