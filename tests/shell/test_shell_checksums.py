"""-checksum gives Java's, whatever a file's blocks."""

import random

import pytest

DATA = random.Random(5).randbytes(5_300_000)
FRESH_CLIENT = "-Dfs.hdfs.impl.disable.cache=true"


def assert_as_java(howdah, hdfs, count):
    for mode in ("MD5MD5CRC", "COMPOSITE_CRC"):
        words = [FRESH_CLIENT, f"-Ddfs.checksum.combine.mode={mode}", "-checksum", hdfs.path("*")]
        ours = howdah.ok("dfs", *words).text
        assert (0, ours, "") == hdfs.oracle.shell_apart(*words)
        assert len(ours.splitlines()) == count
        assert ("COMPOSITE" in ours) == (mode == "COMPOSITE_CRC")


def test_replicated_files(howdah, hdfs):
    hdfs.write("empty")
    hdfs.write("one-block", DATA[:1000])
    hdfs.oracle.write(hdfs.path("three-blocks"), DATA[:2500], block_size=1024)
    hdfs.oracle.write(hdfs.path("five-whole-blocks"), DATA[:5120], block_size=1024)
    hdfs.oracle.write(hdfs.path("crc32"), DATA[:2500], block_size=1024, checksum="CRC32")
    assert_as_java(howdah, hdfs, 5)


class TestErasureCoded:
    @pytest.fixture
    def cluster(self, clusters):
        return clusters["striped"]

    def test_files(self, howdah, hdfs):
        hdfs.oracle.set_erasure_coding(hdfs.path())
        hdfs.populate({"empty": b"", "one-cell": DATA[:1000], "stripes": DATA[:3_200_000]})
        hdfs.oracle.write(hdfs.path("three-groups"), DATA, block_size=1 << 20)
        assert_as_java(howdah, hdfs, 4)

    def test_they_take_new_blocks_and_no_replicas(self, howdah, hdfs):
        hdfs.oracle.set_erasure_coding(hdfs.path())
        hdfs.write("f", "old\n")
        howdah.ok("dfs", "-appendToFile", "-n", "-", hdfs.path("f"), stdin="new\n")
        assert hdfs.files() == {"f": b"old\nnew\n"}
        for words in (["-setrep", "2"], ["-count", "-e"], ["-ls", "-e"]):
            ours = howdah.ok("dfs", *words, hdfs.path(), env={"TZ": None}).text
            assert ours == hdfs.oracle.shell(*words, hdfs.path())[1]
