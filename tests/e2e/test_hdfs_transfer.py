"""Bytes cross unchanged between howdah and the Java client, on the newest and oldest Hadoop."""

import base64
import random

import pytest

from harness.transfers import download, upload

CHUNK = 512
JAVA_PACKET = 126 * CHUNK
OUR_PACKET = 256 << 10
BLOCK = 1 << 20
EDGES = (CHUNK, JAVA_PACKET, 64 << 10, OUR_PACKET, BLOCK, 3 * BLOCK)
SIZES = [0, 1, *(edge + step for edge in EDGES for step in (-1, 0, 1))]
SMALL_BLOCKS = ("-D", "dfs.blocksize=1m")


@pytest.fixture(params=["standard", "hadoop2"])
def cluster(clusters, request):
    return clusters[request.param]


def noise(size, seed=0):
    return random.Random(f"{size}/{seed}").randbytes(size)


def message(data):
    return {"body_base64": base64.b64encode(data).decode()}


def test_java_reads_what_we_write_with_the_checksum_of_its_own_copy(howdah, hdfs, oracle):
    upload(howdah, hdfs, {f"ours/{size}": noise(size) for size in SIZES}, *SMALL_BLOCKS)
    for size in SIZES:
        ours, theirs = hdfs.path(f"ours/{size}"), hdfs.path(f"theirs/{size}")
        oracle.write(theirs, noise(size), block_size=BLOCK)
        assert oracle.read(ours) == noise(size), size
        assert oracle.is_closed(ours)
        assert oracle.checksum(ours) == oracle.checksum(theirs), size


def test_we_read_what_java_writes(howdah, hdfs, oracle):
    files = {str(size): noise(size) for size in SIZES}
    for name, data in files.items():
        oracle.write(hdfs.path(name), data, block_size=BLOCK)
    assert download(howdah, hdfs, files) == files


@pytest.mark.parametrize(
    ("checksum", "chunk"), [("CRC32", 512), ("CRC32C", 100), ("CRC32", 128 << 10), ("NULL", 512)]
)
def test_every_checksum_crosses_both_ways(howdah, hdfs, oracle, checksum, chunk):
    data, block = noise(700_001), chunk * (300_000 // chunk)
    oracle.write(hdfs.path("theirs"), data, checksum=checksum, chunk_size=chunk, block_size=block)
    assert download(howdah, hdfs, ["theirs"]) == {"theirs": data}

    keys = {"checksum.type": checksum, "bytes-per-checksum": chunk, "blocksize": block}
    upload(howdah, hdfs, {"ours": data}, *(f"-Ddfs.{key}={value}" for key, value in keys.items()))
    assert hdfs.read("ours") == data
    if checksum != "NULL":
        assert oracle.checksum(hdfs.path("ours")) == oracle.checksum(hdfs.path("theirs"))


def test_short_blocks_and_mixed_checksums_inside_a_file(howdah, hdfs, oracle):
    parts = [noise(size) for size in (1000, 4096, 5001, 1)]
    for index, part in enumerate(parts):
        kind = "CRC32" if index % 2 else "CRC32C"
        oracle.write(hdfs.path(str(index)), part, block_size=4096, checksum=kind)
    oracle.concat(hdfs.path("0"), [hdfs.path(name) for name in "123"])
    assert download(howdah, hdfs, ["0"]) == {"0": b"".join(parts)}

    howdah.ok("write", hdfs.url("0"), stdin=noise(9000))
    assert hdfs.read("0") == b"".join(parts) + noise(9000)


@pytest.mark.parametrize("start", [0, 1, CHUNK - 1, CHUNK, 4095, 4096, 4097])
def test_we_and_java_append_in_turn(howdah, hdfs, oracle, start):
    expected = noise(start)
    oracle.write(hdfs.path("f"), expected, block_size=4096)
    for size in (1, CHUNK - 1, 2 * 4096 + 7):
        howdah.ok("write", hdfs.url("f"), stdin=noise(size, 1))
        oracle.append(hdfs.path("f"), noise(size, 2))
        expected += noise(size, 1) + noise(size, 2)
    assert hdfs.read("f") == expected
    assert download(howdah, hdfs, ["f"]) == {"f": expected}


@pytest.mark.parametrize(("chunk", "replication"), [(100, 3), (2000, 1)])
def test_append_keeps_the_files_own_chunk_size(howdah, hdfs, oracle, chunk, replication):
    layout = {"chunk_size": chunk, "block_size": 8000, "replication": replication}
    oracle.write(hdfs.path("f"), noise(777), **layout)
    howdah.ok("write", hdfs.url("f"), stdin=noise(20_000))
    assert hdfs.read("f") == noise(777) + noise(20_000)


@pytest.mark.parametrize("start", [0, 100])
def test_java_sees_each_acknowledged_message_of_an_open_file(howdah, hdfs, oracle, start):
    expected = noise(start)
    oracle.write(hdfs.path("f"), expected, block_size=4096)
    writer = howdah.popen("write", hdfs.url("f"), "--stdin")
    for size in (1, 1, 200, 310, 512, 3072, 1, 4095, 10_000):
        writer.send([message(noise(size))])
        assert writer.read_message()["status"] == "written"
        expected += noise(size)
        assert hdfs.read("f") == expected
    assert writer.finish().status == 0
    assert oracle.stat(hdfs.path("f")).size == len(expected)


def test_we_see_all_that_java_has_flushed(howdah, hdfs, oracle):
    expected = b""
    with oracle.open(hdfs.path("f"), block_size=4096) as stream:
        assert download(howdah, hdfs, ["f"]) == {"f": b""}
        for size in (1, 700, 3395, 10, 9000):
            stream.write(noise(size))
            expected += noise(size)
            assert download(howdah, hdfs, ["f"]) == {"f": expected}
