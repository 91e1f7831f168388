"""The harness itself: the other tests are only as good as what it tells them."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness.cluster import Cluster
from harness.oracle import JavaError
from harness.places import HdfsPlace
from harness.profiles import GROUP, PAGE_SIZE, STRANGER, USER
from harness.waiting import wait_until
from tools.workspace import ROOT


@pytest.mark.needs("links")
def test_a_place_gives_back_what_was_put_there(place):
    awkward = "d/a b%20+{é}\n#?.txt"
    place.populate({awkward: "text", "empty/": "", "top": b"\0\xff"})
    assert place.tree() == ["d/", awkward, "empty/", "top"]
    assert place.files() == {awkward: b"text", "top": b"\0\xff"}
    place.symlink("link", "d")
    place.remove("top")
    assert place.tree() == ["d/", awkward, "empty/", "link"]
    assert place.exists("link") and not place.exists("top")


def test_the_oracle_lays_a_file_out_as_asked(hdfs, oracle):
    path, data = hdfs.path("file"), bytes(range(250)) * 10
    oracle.write(path, data, block_size=1024, replication=2, checksum="CRC32", chunk_size=256)
    assert [(block.length, len(block.ports)) for block in oracle.blocks(path)][0] == (1024, 2)
    assert oracle.checksum(path)[0] == "MD5-of-4MD5-of-256CRC32"
    assert oracle.sha256(path) == hashlib.sha256(data).hexdigest()
    assert oracle.shell("-stat", "%u %g %b", path) == (0, f"{USER} {GROUP} 2500\n")


def test_the_oracle_holds_a_file_open(hdfs, oracle):
    with oracle.open(hdfs.path("log")) as stream:
        stream.write(b"visible")
        assert hdfs.read("log") == b"visible"
        assert not oracle.is_closed(hdfs.path("log"))
    assert oracle.is_closed(hdfs.path("log"))


def test_permissions_and_quotas_bind_ordinary_users(hdfs, oracle):
    with pytest.raises(JavaError, match="AccessControlException"):
        oracle.as_user(STRANGER).mkdirs(hdfs.path("theirs"))
    oracle.set_quota(hdfs.path(), names=1)
    with pytest.raises(JavaError, match="NSQuotaExceededException"):
        hdfs.mkdir("one-too-many")


def test_the_oracle_lists_across_pages(hdfs):
    names = [f"{number:03}" for number in range(2 * PAGE_SIZE + 1)]
    hdfs.touch(names)
    assert hdfs.tree() == names


def listening_addresses(pid):
    sockets = {str(link.readlink()) for link in Path(f"/proc/{pid}/fd").iterdir() if link.exists()}
    for table in Path("/proc/net").glob("tcp*"):
        for row in map(str.split, table.read_text().splitlines()[1:]):
            if row[3] == "0A" and f"socket:[{row[9]}]" in sockets:
                yield row[1].partition(":")[0]


@pytest.mark.parametrize("profile", ["standard", "ha", "hadoop2"])
def test_daemons_listen_on_loopback_only(clusters, profile):
    for daemon in clusters[profile].daemons:
        assert set(listening_addresses(daemon.pid)) == {"0100007F"}, daemon.name


def test_daemons_end_with_their_starter_even_when_frozen(tmp_path):
    script = f"""
import os, pathlib
from harness.cluster import Cluster, PROFILES
cluster = Cluster.start(PROFILES["single"], pathlib.Path({str(tmp_path)!r}))
cluster.datanodes[0].freeze()
while ") T " not in open(f"/proc/{{cluster.datanodes[0].pid}}/stat").read():
    pass
os._exit(7)
"""
    environment = {"PYTHONPATH": f"{ROOT}:{ROOT / 'tests'}"}
    starter = subprocess.run([sys.executable, "-c", script], env=os.environ | environment)
    with Cluster.attach(tmp_path) as cluster:
        assert starter.returncode == 7
        wait_until(lambda: not any(daemon.pid for daemon in cluster.daemons), "the daemons to end")


def test_a_cluster_serves_through_failovers_and_restarts(clusters):
    cluster = clusters["ha"]
    place = HdfsPlace(cluster)
    for kill in (False, True):
        before = cluster.active_namenode()
        cluster.fail_over(kill=kill)
        assert cluster.active_namenode() is not before
        place.write(f"after-{kill}", "data")
    cluster.datanodes[0].kill()
    cluster.heal()
    assert cluster.is_running()
    assert place.files() == {"after-False": b"data", "after-True": b"data"}


def test_the_oldest_hadoop_stores_files(clusters):
    place = HdfsPlace(clusters["hadoop2"])
    place.write("file", "data")
    assert place.read("file") == b"data"
    assert "version = 2.7.3" in place.cluster.namenodes[0].log.read_text()
