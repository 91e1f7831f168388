"""`splits`, on a cluster with five DataNodes in two racks and on the local disk."""

import bz2
import collections
import gzip
import lzma
import random

import pytest

from harness.striped import groups

BLOCK = 4096
RACKS = {f"datanode{number}": "/rack1" if number % 2 else "/rack2" for number in range(1, 6)}


@pytest.fixture
def cluster(clusters):
    return clusters["striped"]


def text(size):
    return (b"1234,56\n" * size)[:size]


def pieces_by_file(partitions):
    found = collections.defaultdict(list)
    for partition in partitions:
        assert partition["bytes"] == sum(piece["length"] for piece in partition["pieces"])
        for piece in partition["pieces"]:
            found[piece["path"]].append((piece["offset"], piece["length"]))
    return {path: sorted(ranges) for path, ranges in found.items()}


def covered(partitions):
    """The size of each file, whose pieces must follow each other with no gap or overlap."""
    sizes = {}
    for path, ranges in pieces_by_file(partitions).items():
        sizes[path] = 0
        for offset, length in ranges:
            assert offset == sizes[path]
            sizes[path] += length
    return sizes


def holders(hdfs, partition):
    """For each block that a partition touches, the DataNodes on which Java finds it."""
    return [
        {hdfs.cluster.datanode_at(port).name for port in block.ports}
        for piece in partition["pieces"]
        for block in hdfs.oracle.blocks(piece["path"].removeprefix(hdfs.cluster.url))
        if block.offset < piece["offset"] + piece["length"]
        and piece["offset"] < block.offset + block.length
    ]


def place_blocks(hdfs, wanted):
    """Leaves files of one block, with one replica, in these numbers on these DataNodes."""
    wanted = collections.Counter(wanted)
    for attempt in range(500):
        path = hdfs.path(f"part-{attempt:03}")
        hdfs.oracle.write(path, text(BLOCK), block_size=BLOCK, replication=1)
        node = hdfs.cluster.datanode_at(hdfs.oracle.blocks(path)[0].ports[0]).name
        if wanted[node] == 0:
            hdfs.oracle.delete(path)
            continue
        wanted[node] -= 1
        if wanted.total() == 0:
            return
    raise AssertionError(f"no block went to {+wanted}")


def test_blocks_are_grouped_by_node_then_by_rack(howdah, hdfs):
    place_blocks(hdfs, dict(zip(RACKS, (4, 2, 1, 2, 3), strict=True)))
    partitions = howdah.ok("splits", hdfs.url(), "--parts", 4).lines
    assert [each["bytes"] for each in partitions] == [3 * BLOCK] * 4
    assert covered(partitions) == {hdfs.url(name): BLOCK for name in hdfs.tree()}
    for partition in partitions:
        nodes = set().union(*holders(hdfs, partition))
        assert set(partition["hosts"]) == nodes
        assert set(partition["racks"]) == {RACKS[node] for node in nodes}
    places = [(sorted(each["hosts"]), sorted(each["racks"])) for each in partitions]
    assert (["datanode1"], ["/rack1"]) in places
    assert (["datanode5"], ["/rack1"]) in places
    assert (["datanode2", "datanode4"], ["/rack2"]) in places
    assert [racks for _, racks in places].count(["/rack1", "/rack2"]) == 1


@pytest.mark.parametrize("parts", [7, 16])
def test_replicated_files_are_divided_evenly_and_near_their_blocks(howdah, hdfs, parts):
    sizes = {"a": 40 * BLOCK + 17, "b": 9 * BLOCK, "c": 3 * BLOCK - 1, "empty": 0}
    for name, size in sizes.items():
        hdfs.oracle.write(hdfs.path(name), text(size), block_size=BLOCK, replication=3)
    partitions = howdah.ok("splits", hdfs.url(), "--parts", parts).lines
    assert covered(partitions) == {hdfs.url(name): size for name, size in sizes.items()}
    lengths = [each["bytes"] for each in partitions]
    assert len(lengths) == parts
    assert max(lengths) - min(lengths) <= 1
    on_one_node = 0
    for partition in partitions:
        if common := set.intersection(*holders(hdfs, partition)):
            assert set(partition["hosts"]) == common
            on_one_node += 1
        # Hadoop puts the replicas of each block in both racks.
        assert sorted(partition["racks"]) == ["/rack1", "/rack2"]
    # Until only one partition is left, some node holds three fifths of the rest.
    assert on_one_node >= parts - 1


def test_an_erasure_coded_file_names_the_hosts_of_its_data(howdah, hdfs):
    hdfs.oracle.set_erasure_coding(hdfs.path(), "RS-3-2-4k")
    hdfs.oracle.write(hdfs.path("a"), text(24 * BLOCK), block_size=4 * BLOCK)
    partitions = howdah.ok("splits", hdfs.url(), "--parts", 2).lines
    assert pieces_by_file(partitions) == {
        hdfs.url("a"): [(0, 12 * BLOCK), (12 * BLOCK, 12 * BLOCK)]
    }
    for partition, group in zip(partitions, groups(hdfs, "a"), strict=True):
        assert set(partition["hosts"]) == {group[index].node.name for index in range(3)}


def test_a_view_gives_its_own_paths_and_the_real_hosts(howdah, hdfs):
    hdfs.oracle.write(hdfs.path("a"), text(BLOCK), replication=2)
    link = f"-Dfs.viewfs.mounttable.v.link./data={hdfs.url()}"
    [partition] = howdah.ok("splits", "viewfs://v/data", link).lines
    [direct] = howdah.ok("splits", hdfs.url()).lines
    assert covered([partition]) == {"viewfs://v/data/a": BLOCK}
    assert {*partition["hosts"]} == holders(hdfs, direct)[0]


def test_compressed_files_stay_whole_whatever_their_names(howdah, local):
    packed = gzip.compress(random.Random(1).randbytes(3000).hex().encode())
    local.populate({"a.gz": packed, "b.csv": packed, "c.csv": text(9000), "d.gz": b""})
    partitions = howdah.ok("splits", local.url(), "--parts", 10).lines
    counts = {path[-5:]: len(ranges) for path, ranges in pieces_by_file(partitions).items()}
    assert counts == {"/a.gz": 1, "b.csv": 1, "c.csv": 8, "/d.gz": 1}
    assert all(each["hosts"] == each["racks"] == [] for each in partitions)


def test_bzip2_and_sequence_files_are_cut_and_a_custom_codec_is_not(howdah, local):
    rows = "\n".join(map(str, random.Random(1).sample(range(10**9), 2000))).encode()
    howdah.ok("load", local.url(), "--file-format", "sequence", stdin=rows)
    local.populate({"a.bz2": bz2.compress(rows), "b.xz": lzma.compress(rows)})
    partitions = howdah.ok("splits", local.url(), "--parts", 20, "--codec-extension", ".xz").lines
    is_cut = {path[-3:]: len(ranges) > 1 for path, ranges in pieces_by_file(partitions).items()}
    assert is_cut == {"bz2": True, ".xz": False, "seq": True}


def test_it_takes_the_files_that_extract_takes(howdah, local):
    names = ["a.csv", "b.txt", "_hidden", "_SUCCESS", "c._COPYING_", "sub/d.csv"]
    local.populate(dict.fromkeys(names, text(800)))
    local.symlink("link.csv", "b.txt")

    def taken(*options):
        sizes = covered(howdah.ok("splits", local.url(), *options).lines)
        assert sum(sizes.values()) == len(howdah.ok("extract", local.url(), *options).stdout)
        return [path.removeprefix(local.url() + "/") for path in sizes]

    assert "--recursive" in howdah("splits", local.url(), status=1).stderr
    assert taken("--recursive") == ["a.csv", "b.txt", "link.csv", "sub/d.csv"]
    assert taken("--glob", "*.csv") == ["a.csv", "link.csv"]
    assert taken("--glob", "_*", "--hidden") == ["_hidden"]


def test_little_or_nothing_to_divide(howdah, local):
    nothing = howdah.ok("splits", local.url())
    assert (nothing.stdout, "no files" in nothing.stderr) == (b"", True)
    file = local.write("a", "1\n2")
    assert howdah.ok("splits", file, "--parts", 50).column("bytes") == [1, 1, 1]
    howdah("splits", file, "--parts", 0, status=2)
    howdah("splits", file, "--parts", 1_000_001, status=2)
    howdah("splits", local.url("missing"), status=3)


def test_by_default_the_number_follows_the_size(howdah, local):
    with (local.root / "sparse").open("wb") as file:
        file.write(text(BLOCK))
        file.truncate(300 << 20)
    assert howdah.ok("splits", local.url()).column("bytes") == [100 << 20] * 3
    table = howdah.ok("splits", local.url(), "--format", "table").text.splitlines()
    assert table[3].split() == [str(100 << 20), f"+{100 << 20}", local.url("sparse")]
