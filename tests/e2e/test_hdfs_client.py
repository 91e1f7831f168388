"""What the HDFS client does about settings, identities, damaged replicas and other writers."""

import random
import time

import pytest

from harness.oracle import JavaError
from harness.profiles import COLLEAGUE, PROXY_USER, STRANGER, USER
from harness.proxy import ProxiedCluster
from harness.transfers import copy_files, download, upload
from harness.waiting import wait_until

DATA = random.Random(1).randbytes(300_000)


def test_new_files_follow_the_site_settings(howdah, hdfs, oracle):
    settings = ("dfs.replication=2", "dfs.block.size=64k", "fs.permissions.umask-mode=027")
    howdah.ok("write", hdfs.url("d/f"), *(f"-D{each}" for each in settings), stdin=DATA)
    status = oracle.stat(hdfs.path("d/f"))
    assert (status.replication, status.block_size, status.mode) == (2, 65536, 0o640)
    assert hdfs.read("d/f") == DATA


def test_a_default_acl_wins_over_the_umask_as_in_java(howdah, hdfs, oracle):
    assert oracle.shell("-setfacl", "-m", f"default:user:{COLLEAGUE}:rwx", hdfs.path())[0] == 0
    howdah.ok("write", hdfs.url("ours"), stdin="x")
    hdfs.write("theirs", "x")
    assert oracle.stat(hdfs.path("ours")).mode == oracle.stat(hdfs.path("theirs")).mode == 0o664


def test_proxy_user_owns_what_is_written(howdah, hdfs, oracle):
    howdah.ok("write", hdfs.url("f"), "--user", PROXY_USER, "--proxy-user", USER, stdin="x")
    assert oracle.stat(hdfs.path("f")).owner == USER
    refused = howdah("write", hdfs.url("g"), "--user", PROXY_USER, "--proxy-user", COLLEAGUE)
    assert "not allowed to impersonate" in refused.stderr


def test_denied_write_names_the_path_and_the_cause(howdah, hdfs):
    result = howdah("write", hdfs.url("f"), "--user", STRANGER, stdin="x", status=1)
    assert hdfs.url("f") in result.stderr
    assert "Permission denied" in result.stderr


def test_full_quota_leaves_no_file(howdah, hdfs, oracle):
    oracle.set_quota(hdfs.path(), space=1000)
    result = howdah("write", hdfs.url("f"), "--mode", "create", stdin="x", status=1)
    assert "quota" in result.stderr
    assert hdfs.tree() == []


@pytest.mark.parametrize(
    "name", ["x (is not a directory)", "a, access=EXECUTE", "SIMPLE authentication is not enabled"]
)
def test_words_in_a_name_do_not_hide_a_denial(howdah, hdfs, local, name):
    hdfs.write(name, "secret")
    hdfs.chmod(name, 0o600)
    result = copy_files(howdah, hdfs, local, [name], "--user", STRANGER)
    assert result.status == 1
    assert "Permission denied" in result.stderr


def test_words_in_a_name_do_not_make_a_missing_file_a_directory(howdah, hdfs):
    howdah.ok("write", hdfs.url("Path is not a file"), stdin="x")
    assert hdfs.read("Path is not a file") == b"x"


def test_append_that_fills_the_quota_warns_only_if_bytes_were_sent(howdah, hdfs, oracle):
    oracle.write(hdfs.path("f"), DATA[:100], block_size=4096)
    oracle.set_quota(hdfs.path(), space=3 * 4096 + 100)
    for warns in (True, False):
        result = howdah("write", hdfs.url("f"), stdin=DATA[100:10_000], status=1)
        assert "quota" in result.stderr
        assert ("check the file's end" in result.stderr) == warns
        wait_until(lambda: oracle.is_closed(hdfs.path("f")), "the file to be closed")
        assert hdfs.read("f") == DATA[:4096]


def test_append_that_cannot_start_has_simply_failed(howdah, hdfs, oracle, cluster):
    oracle.write(hdfs.path("f"), b"old", replication=len(cluster.datanodes) + 1)
    strict = "-Ddfs.client.block.write.replace-datanode-on-failure.min-replication=0"
    result = howdah("write", hdfs.url("f"), "--stdin", strict, stdin=[{"body": "new"}], status=1)
    assert "no DataNode to spare" in result.stderr
    assert "outcome-unknown" not in result.column("status")
    assert hdfs.read("f") == b"old"


def test_an_upload_in_parts_needs_no_more_quota_than_a_plain_one(howdah, hdfs, oracle):
    data = DATA * 14  # Four blocks, and a little more.
    oracle.set_quota(hdfs.path(), names=2)
    upload(howdah, hdfs, {"f": data}, "-Ddfs.blocksize=1m")
    assert hdfs.files() == {"f": data}


@pytest.mark.parametrize("mode", [0o644, 0o444])
def test_a_large_upload_keeps_its_mode_and_its_separator(howdah, hdfs, local, oracle, mode):
    source = local.write("f", DATA * 14)
    local.chmod("f", mode)
    options = ("--mode", "create", "--separator", "end", "-Ddfs.blocksize=1m")
    howdah.ok("write", hdfs.url("f"), "--body-from", source, *options)
    assert hdfs.files() == {"f": DATA * 14 + b"end"}
    assert oracle.stat(hdfs.path("f")).mode == mode
    assert [block.length for block in oracle.blocks(hdfs.path("f"))][:-1] == [1 << 20] * 4


def test_parts_that_a_snapshot_caught_are_sent_again_as_one(howdah, hdfs, local, preset, tmp_path):
    options = ("--body-from", local.write("f", DATA * 14), "--mode", "create", "-Ddfs.blocksize=1m")
    hdfs.oracle.superuser.call("allowSnapshots", path=hdfs.path())
    with ProxiedCluster(hdfs.cluster, tmp_path / "proxied", preset) as proxied:
        [proxy] = proxied.proxies
        proxy.hold_at_reply("complete")
        writer = howdah.popen("write", hdfs.path("f"), *options, env=proxied.environment())
        wait_until(proxy.is_held, "a part to be closed")
        assert hdfs.oracle.shell("-createSnapshot", hdfs.path(), "s")[0] == 0
        proxy.release()
        result = writer.finish()
        joined, created = proxy.replies("concat"), proxy.replies("create")
    assert hdfs.oracle.shell("-deleteSnapshot", hdfs.path(), "s")[0] == 0
    assert (result.status, joined, created) == (0, 0, 5), result.stderr
    assert hdfs.files() == {"f": DATA * 14}


def test_corrupt_replicas_are_passed_over_and_reported(howdah, hdfs, oracle, cluster):
    hdfs.write("f", DATA)
    wait_until(lambda: len(oracle.blocks(hdfs.path("f"))[0].ports) == 3, "three replicas")
    [block] = oracle.blocks(hdfs.path("f"))
    for port in block.ports[1:]:
        cluster.flip_bit(block, port)

    def read_until_reported():
        assert download(howdah, hdfs, ["f"]) == {"f": DATA}
        return len(oracle.blocks(hdfs.path("f"))[0].ports) < 3

    wait_until(read_until_reported, "a corrupt replica to be reported")


def test_corrupt_data_is_never_delivered(howdah, hdfs, local, oracle, cluster):
    oracle.write(hdfs.path("f"), DATA, replication=1)
    [block] = oracle.blocks(hdfs.path("f"))
    cluster.flip_bit(block, block.ports[0])
    result = copy_files(howdah, hdfs, local, ["f"])
    assert result.status == 1
    assert hdfs.url("f") in result.stderr
    assert "fails its checksum" in result.stderr
    assert local.tree() == []


def test_writer_whose_file_was_taken_reports_failure(howdah, hdfs, oracle):
    writer = howdah.popen("write", hdfs.url("f"), "--stdin")
    writer.send([{"body": "safe"}])
    writer.read_message()
    wait_until(lambda: oracle.recover_lease(hdfs.path("f")), "the file to be closed")
    result = writer.finish([{"body": "lost"}])
    assert result.status == 1
    assert "written" not in result.column("status")
    assert hdfs.read("f") == b"safe"


def test_leases_and_pipelines_over_a_quiet_minute(howdah, hdfs, oracle):
    """One test, because Hadoop fixes at a minute how long a lease and an idle pipeline last."""
    idle = howdah.popen("write", hdfs.url("idle"), "--mode", "append")
    idle.send(DATA * 10)
    dead = howdah.popen("write", hdfs.url("orphan"), "--stdin")
    dead.send([{"body": "first "}])
    dead.read_message()
    dead.kill()
    wait_until(lambda: hdfs.exists("idle") and oracle.blocks(hdfs.path("idle")), "a first block")
    [before] = oracle.blocks(hdfs.path("idle"))
    quiet_until = time.monotonic() + 67

    with oracle.open(hdfs.path("live")) as live:
        live.write(b"mine")
        rival = howdah.popen("write", hdfs.url("live"))
        rival.send("yours")
        rival.process.stdin.close()
        howdah.ok("write", hdfs.url("orphan"), stdin="second")
        assert rival.process.wait() == 1
        live.write(b" still")
    assert hdfs.read("orphan") == b"first second"
    assert hdfs.read("live") == b"mine still"

    time.sleep(max(0, quiet_until - time.monotonic()))
    with pytest.raises(JavaError, match="AlreadyBeingCreated"):
        oracle.append(hdfs.path("idle"), b"intruder")
    assert idle.finish(b"end").status == 0
    assert hdfs.read("idle") == DATA * 10 + b"end"
    [after] = oracle.blocks(hdfs.path("idle"))
    assert after.generation == before.generation, "the pipeline had to be rebuilt"
