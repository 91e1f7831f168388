"""howdah dfs where it has no Java to be compared with: its names, other stores, and its safety."""

import gzip
import os
import signal
import subprocess
import zlib

import pytest

from harness.formats import HadoopFormats
from harness.proxy import ProxiedCluster
from harness.waiting import wait_until


@pytest.fixture
def dfs(howdah):
    return lambda *words, status=0, **more: howdah("dfs", *words, status=status, **more)


@pytest.mark.every_store
def test_a_round_trip_on_any_store(dfs, place, local):
    local.populate({"in/a": "one\n", "in/sub/b c": "two\n"})
    top = place.url("top")
    dfs("-mkdir", "-p", top)
    dfs("-put", local.path("in"), top)
    dfs("-put", "-", f"{top}/piped", stdin="three\n")
    dfs("-cp", f"{top}/in/a", f"{top}/copy")
    dfs("-mv", f"{top}/copy", f"{top}/moved")
    dfs("-touchz", f"{top}/empty")
    dfs("-chmod", "-R", "g+w", top)
    names = ["empty", "in", "in/a", "in/sub", "in/sub/b c", "moved", "piped"]
    assert dfs("-ls", "-R", "-C", top).text.splitlines() == [f"{top}/{name}" for name in names]
    assert dfs("-cat", top + "/{in/*/b*,[mp]*}").text == "two\none\nthree\n"
    assert dfs("-count", top).text.split() == ["3", "5", "18", top]
    assert dfs("-put", "-", f"{top}/piped", status=1).stderr == f"put: `{top}/piped': File exists\n"
    dfs("-get", f"{top}/in", local.path("back"))
    assert local.files("back") == local.files("in")
    assert dfs("-rm", "-r", "-skipTrash", top).text == f"Deleted {top}\n"
    dfs("-test", "-e", top, status=1)


def test_webhdfs_does_what_rpc_does(dfs, howdah, webhdfs):
    howdah.environment |= webhdfs.environment()
    outputs = []
    for top in (howdah_url := webhdfs.url("web"), webhdfs.cluster.url + webhdfs.path("rpc")):
        name = "web" if top == howdah_url else "rpc"
        webhdfs.populate({f"{name}/{file}": file * 5 for file in "abcd"})
        webhdfs.oracle.superuser.admin("-allowSnapshot", webhdfs.path(name))
        commands = """-concat ~/a ~/b ~/c|-truncate 0 ~/d|-setrep 2 ~/d|-chmod 640 ~/a
        -chgrp data ~/a|-touch -t 20200102:030405 ~/a|-stat %a,%g,%x,%y,%b ~/a
        -checksum ~/a|-test -w ~/a
        -setfacl -m user:guest:r--,user:analyst:rw- ~/a|-setfacl -x user:guest ~/a|-getfacl ~/a
        -setfattr -n user.a -v 0x00ff ~/a|-setfattr -n user.b ~/a|-getfattr -d -e hex ~/a
        -setfattr -x user.b ~/a|-getfattr -n user.a -e hex ~/a|-count -q -e ~|-du ~
        -createSnapshot ~ s|-renameSnapshot ~ s t|-cat ~/.snapshot/t/a|-deleteSnapshot ~ t"""
        lines = commands.replace("\n", "|").replace("~", top).split("|")
        text = "".join(dfs(*line.split()).text for line in lines)
        outputs.append(text.replace(top, "~").replace(webhdfs.path(name), "~"))
    assert outputs[0] == outputs[1]
    assert "aaaaabbbbbccccc" in outputs[0]


def test_a_store_says_what_it_lacks(dfs, local):
    result = dfs("-createSnapshot", local.url(), status=255)
    assert "LocalFileSystem doesn't support createSnapshot" in result.stderr


def test_without_a_configuration_nothing_local_is_changed(dfs, local):
    local.write("f")
    assert "fs.defaultFS is not set" in dfs("-rm", local.path("f"), status=1).stderr
    assert dfs("-ls", "-C", local.path()).text == local.path("f") + "\n"
    dfs("-fs", "file:///", "-rm", local.path("f"))
    assert local.tree() == []


def test_an_empty_variable_does_not_shorten_a_path(dfs, hdfs):
    hdfs.write("f")
    assert "Wrong FS" in dfs("-rm", "/" + hdfs.path("f"), status=255).stderr
    assert hdfs.exists("f")


def test_rm_uses_the_trash_and_expunge_empties_it(dfs, hdfs, local):
    hdfs.write("f", "kept")
    log = dfs("-rm", hdfs.path("f")).stderr
    assert f"Moved: '{hdfs.url('f')}' to trash at: " in log
    assert hdfs.oracle.read(hdfs.trash("f")) == b"kept"

    local.populate({"f": "kept", ".Trash/200102030405/old": "", ".Trash/notes": ""})
    options = ["-fs", "file:///", "-Dfs.trash.interval=60"]
    home = {"HOME": local.path()}
    dfs(*options, "-rm", local.path("f"), env=home)
    dfs(*options, "-expunge", env=home)
    assert sorted(local.files().values()) == [b"", b"kept"]
    assert not local.exists(".Trash/Current")
    dfs(*options, "-expunge", "-immediate", env=home)
    assert list(local.files()) == [".Trash/notes"]


def test_uploads_to_one_name_keep_the_old_file_until_one_is_whole(howdah, hdfs):
    hdfs.write("f", "old")
    first, second = (howdah.popen("dfs", "-put", "-f", "-", hdfs.path("f")) for _ in range(2))
    first.send("first")
    second.send("second")
    wait_until(lambda: len(hdfs.tree()) == 3, "both hidden files")
    first.process.send_signal(signal.SIGTERM)
    assert first.process.wait(30) == 128 + signal.SIGTERM
    assert hdfs.read("f") == b"old"
    assert second.finish().status == 0
    assert hdfs.files() == {"f": b"second"}


def test_a_move_removes_only_what_it_has_copied(dfs, hdfs, local):
    local.populate({"in/a": "a", "in/.a.crc": "", "other/b": "b", "self": "s"})
    local.symlink("in/link", local.path("other"))
    dfs("-moveFromLocal", local.path("in"), hdfs.path())
    assert hdfs.files() == {"in/a": b"a", "in/link/b": b"b"}
    dfs("-moveFromLocal", "-f", local.path("self"), local.url("self"), status=1)
    dfs("-moveFromLocal", local.path("self"), hdfs.path("in/a"), status=1)
    assert local.files() == {"other/b": b"b", "self": b"s"}


def test_a_move_keeps_a_source_that_grew_while_its_copy_was_closed(howdah, hdfs, local, tmp_path):
    local.write("log", "1\n")
    with ProxiedCluster(hdfs.cluster, tmp_path / "proxied") as proxied:
        [proxy] = proxied.proxies
        proxy.hold_at_reply("rename2")
        words = ("-moveFromLocal", local.path("log"), hdfs.path())
        moving = howdah.popen("dfs", *words, env=proxied.environment())
        wait_until(proxy.is_held, "the copy to get its name")
        local.write("log", "1\n2\n")
        proxy.release()
        assert moving.finish().status == 1
    assert local.files() == {"log": b"1\n2\n"}


def test_nothing_is_appended_if_a_source_cannot_be_read(howdah, local):
    local.populate({"a": "a", "b": "b", "log": "old"})
    local.chmod("b", 0)
    words = ("dfs", "-appendToFile", local.path("a"), local.path("b"), local.url("log"))
    # In a namespace of its own, not even root may read it.
    done = subprocess.run(
        ["unshare", "--user", howdah.binary, *words], env=howdah.environment, capture_output=True
    )
    assert b"denied" in done.stderr
    assert (done.returncode, local.read("log")) == (1, b"old")


def test_touchz_spares_a_file_that_is_being_written(dfs, hdfs):
    with hdfs.oracle.open(hdfs.path("log")) as stream:
        stream.write(b"line\n")
        assert "Not a zero-length file" in dfs("-touchz", hdfs.path("log"), status=1).stderr
    assert hdfs.read("log") == b"line\n"


def test_tail_follows(howdah, hdfs):
    hdfs.write("log", "one\n")
    tail = howdah.popen("dfs", "-tail", "-f", "-s", "20", hdfs.path("log"))
    assert tail.read_line() == b"one\n"
    hdfs.oracle.append(hdfs.path("log"), b"two\n")
    assert tail.read_line() == b"two\n"


def test_put_reads_a_pipe_and_get_writes_crcs(dfs, hdfs, local):
    data = bytes(range(200)) * 3
    dfs("-put", "/dev/stdin", hdfs.path("f"), stdin=data)
    dfs("-get", "-crc", hdfs.path("f"), local.path())
    sums = b"".join(zlib.crc32(chunk).to_bytes(4) for chunk in (data[:512], data[512:]))
    assert local.files() == {"f": data, ".f.crc": b"crc\0\0\0\2\0" + sums}
    dfs("-get", "-f", hdfs.path("f"), local.path())
    assert local.files() == {"f": data}


def test_ignore_crc_saves_a_damaged_file(dfs, hdfs):
    hdfs.oracle.write(hdfs.path("f"), b"good data", replication=1)
    name = hdfs.oracle.blocks(hdfs.path("f"))[0].name
    next(hdfs.cluster.directory.rglob(name)).write_bytes(b"gold data")
    assert dfs("-cat", "-ignoreCrc", hdfs.path("f")).text == "gold data"
    assert dfs("-cat", hdfs.path("f"), status=1).text == ""


def test_text_decodes_as_java_and_reports_a_file_cut_short(dfs, oracle, local, tmp_path):
    java = HadoopFormats(oracle, tmp_path / "plain")
    rows = [f"row {number}" for number in range(3000)]
    data = "\n".join(rows).encode()
    for extension in ("bz2", "deflate", "snappy"):
        java.compress(tmp_path / f"f.{extension}", data)
    java.write_sequence(tmp_path / "f.seq", rows, "BLOCK", classes=("LongWritable", "Text"))
    java.write_sequence(tmp_path / "f.keys", rows)
    (tmp_path / "f.unnamed").write_bytes(gzip.compress(data))
    for file in sorted(tmp_path.glob("f.*")):
        assert dfs("-text", f"file:{file}").text == oracle.shell("-text", f"file:{file}")[1]
        os.truncate(file, file.stat().st_size - 5)
        assert "cut short" in dfs("-text", f"file:{file}", status=1).stderr
    assert "Avro" in dfs("-text", local.write("a.avro", b"Obj\1..."), status=1).stderr


def test_under_hadoops_names_only_the_shell_stays(howdah, hdfs, tmp_path):
    for directory in ("ours", "wrapper", "real"):
        (tmp_path / directory).mkdir()
    for name in ("hdfs", "hadoop"):
        (tmp_path / "ours" / name).symlink_to(howdah.binary)
    scripts = {"wrapper": f'{tmp_path}/ours/hdfs "$@"', "real": 'echo real "$@"; exit 7'}
    for directory, line in scripts.items():
        (tmp_path / directory / "hdfs").write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / directory / "hdfs").chmod(0o755)
    path = ":".join(str(tmp_path / name) for name in ("ours", "wrapper", "real", "ours"))

    def run(*words, **variables):
        environment = howdah.environment | {"PATH": path} | variables
        done = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=30)
        return done.returncode, done.stdout

    listed = (0, hdfs.path() + "\n")
    assert run("hdfs", "dfs", "-ls", "-C", "-d", hdfs.path()) == listed
    launch = ["hadoop", "--config", str(hdfs.cluster.conf_dir), "fs"]
    assert run(*launch, "-ls", "-C", "-d", hdfs.path(), HADOOP_CONF_DIR="/nowhere") == listed
    assert run("hdfs", "fsck", "/") == (7, "real fsck /\n")
    assert run("hadoop", "version") == (127, "")
