"""Far from its DataNodes a writer keeps more packets in flight, and must still lose none."""

import random

import pytest

from harness.proxy import ProxiedCluster
from harness.waiting import wait_until

MEBIBYTE = 1 << 20


@pytest.fixture
def cluster(clusters):
    return clusters["ha"]


def test_a_widened_window_is_sent_again_after_a_cut(howdah, cluster, hdfs, preset, tmp_path):
    data = random.Random(2).randbytes(24 * MEBIBYTE)
    (tmp_path / "f").write_bytes(data)
    copying = ("--mode=create", "--body-from", f"file://{tmp_path}/f", "-Ddfs.blocksize=32m")
    with ProxiedCluster(cluster, tmp_path / "conf", preset) as proxied:
        for datanode in proxied.datanodes.values():
            datanode.delay(0.2)
            datanode.hold_after_bytes(12 * MEBIBYTE)
        writer = howdah.popen("write", hdfs.path("f"), *copying, env=proxied.environment())
        wait_until(lambda: any(each.is_held() for each in proxied.proxies), "the hold")
        for datanode in proxied.datanodes.values():
            datanode.cut()
        assert writer.finish().status == 0
        assert proxied.namenodes[cluster.active_namenode()].replies("updatePipeline") == 1
    assert hdfs.files() == {"f": data}
