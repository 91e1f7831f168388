"""copy to and from files whose stored bytes differ from their content, and on old servers."""

import random

import pytest

from harness import kms
from harness.places import HdfsPlace

DATA = random.Random(3).randbytes(2_500_000)


@pytest.fixture(params=["striped", "secure", "hadoop2"])
def cluster(clusters, request):
    return clusters[request.param]


def test_copies_are_compared_by_content_whatever_is_stored(howdah, hdfs: HdfsPlace):
    hdfs.mkdir("special")
    if hdfs.cluster.profile.name == "striped":
        hdfs.oracle.set_erasure_coding(hdfs.path("special"))
    elif hdfs.cluster.profile.name == "secure":
        hdfs.oracle.create_zone(hdfs.path("special"), kms.KEY)
    hdfs.populate({"plain/f": DATA, "plain/empty": b""})
    for one, other in [("plain", "special/a"), ("special/a", "special/b"), ("special/b", "back")]:
        for status in ("copied", "skipped"):
            assert (
                howdah.ok("copy", hdfs.url(one), hdfs.url(other)).column("status") == [status] * 2
            )
    assert hdfs.files("back") == hdfs.files("plain")
    hdfs.write("special/a/f", DATA[:-1] + bytes([DATA[-1] ^ 1]))
    failed = howdah("copy", hdfs.url("plain"), hdfs.url("special/a"), status=1)
    assert failed.column("status") == ["skipped", "failed"]
