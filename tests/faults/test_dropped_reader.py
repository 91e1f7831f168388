"""DataNodes hang up on a reader that stalls, as one that feeds a pager does."""

import random

import pytest

from harness.proxy import ProxiedCluster
from harness.waiting import wait_until


@pytest.fixture
def cluster(clusters):
    return clusters["ha"]


def test_it_resumes_and_asks_only_for_the_blocks_in_hand(howdah, cluster, hdfs, preset, tmp_path):
    data = random.Random(1).randbytes(8 << 20)
    hdfs.oracle.write(hdfs.path("f"), data, block_size=64 << 10, replication=1)
    copying = ("--mode=create", "--body-from", hdfs.path("f"))
    with ProxiedCluster(cluster, tmp_path / "conf", preset) as proxied:
        for datanode in proxied.datanodes.values():
            datanode.hold_after_bytes(300_000)
        reader = howdah.popen("write", f"file://{tmp_path}/f", *copying, env=proxied.environment())
        wait_until(lambda: any(each.is_held() for each in proxied.proxies), "the hold")
        namenode = proxied.namenodes[cluster.active_namenode()]
        namenode.hold_after_bytes(15_000)  # Less than the locations of all blocks take.
        for datanode in proxied.datanodes.values():
            datanode.cut()
        assert reader.finish().status == 0
        assert namenode.replies("getBlockLocations") > 1
    assert (tmp_path / "f").read_bytes() == data
