"""Erasure-coded files, against Java and with blocks and DataNodes taken away."""

import itertools
import os
import random
import subprocess
import time

import pytest

from harness import java
from harness.googletest import run_suite
from harness.places import HdfsPlace
from harness.security import noise
from harness.striped import groups, lose, read_with_java, stored
from harness.transfers import copy_files, download, upload
from harness.waiting import wait_until
from tools.workspace import ROOT, built_program

KIB, MIB = 1 << 10, 1 << 20
CELL = 4 * KIB
BLOCK = 4 * CELL
STRIPE, GROUP = 3 * CELL, 3 * BLOCK
RS = "RS-3-2-4k"
SMALL_BLOCKS = f"-Ddfs.blocksize={BLOCK}"
NO_PAUSES = "-Ddfs.client.retry.window.base=1"
DATA = random.Random(1).randbytes(2 * GROUP + CELL + 100)


@pytest.fixture
def cluster(clusters):
    return clusters["striped"]


@pytest.fixture
def striped(hdfs):
    hdfs.oracle.set_erasure_coding(hdfs.path(), RS)
    return hdfs


def check_against_java(howdah, place, policy, sizes, block_size):
    """Both store the same blocks, and each reads the other's with all the parity in use."""
    place.oracle.set_erasure_coding(place.path(), policy)
    data_blocks, parity_blocks = map(int, policy.split("-")[-3:-1])
    ours = {f"ours-{size}": noise(size) for size in sizes}
    theirs = {f"theirs-{size}": noise(size) for size in sizes}
    upload(howdah, place, ours, f"-Ddfs.blocksize={block_size}")
    for name, data in theirs.items():
        place.oracle.write(place.path(name), data, block_size=block_size)
    assert download(howdah, place, theirs) == theirs

    losses = itertools.cycle(itertools.combinations(range(data_blocks), parity_blocks))
    for our, their, lost in zip(ours, theirs, losses, strict=False):
        assert stored(place, our) == stored(place, their), our
        lose(place, our, lost)
        lose(place, their, lost)
        assert read_with_java(place, our) == ours[our], our
    assert download(howdah, place, theirs) == theirs


def test_coder_agrees_with_hadoops(preset, tmp_path):
    sources = ROOT / "tests" / "erasure" / "java"
    subprocess.run([*java.command("CoderVectors", tmp_path, sources=sources), tmp_path], check=True)
    program = built_program("erasure_tests", preset)
    run_suite(program, "BuiltIn/Coder", {"HOWDAH_GIVEN": str(tmp_path)})


def run_on(place, name, local, preset, suite):
    local.write("url", place.url(name))
    variables = place.cluster.environment() | {"HOWDAH_GIVEN": local.path()}
    run_suite(built_program("erasure_tests", preset), suite, variables)


def test_contract(preset, hdfs, local, oracle):
    oracle.set_erasure_coding(hdfs.path(), "RS-3-2-64k")
    run_on(hdfs, "", local, preset, "Striped/StoreContract")


@pytest.mark.parametrize(("policy", "width"), [(RS, 3), ("XOR-2-1-4k", 2), ("RS-LEGACY-3-2-4k", 3)])
def test_sizes_around_every_edge(howdah, hdfs, policy, width):
    edges = (1, CELL, 2 * CELL, width * CELL, (width + 1) * CELL, width * BLOCK, 2 * width * BLOCK)
    sizes = sorted({edge + step for edge in edges for step in (-1, 0, 1)})
    check_against_java(howdah, hdfs, policy, sizes, BLOCK)


@pytest.mark.parametrize("policy", ["RS-3-2-1024k", "XOR-2-1-1024k"])
def test_built_in_policies(howdah, hdfs, policy):
    check_against_java(howdah, hdfs, policy, [7 * MIB + 300_001], 2 * MIB)


@pytest.mark.full
@pytest.mark.parametrize("policy", ["RS-6-3-1024k", "RS-LEGACY-6-3-1024k", "RS-10-4-1024k"])
def test_wide_built_in_policies(howdah, clusters, policy):
    howdah.use(clusters["striped-wide"])
    sizes = [100, 2 * MIB + 1, 10 * MIB, 23 * MIB + 7]
    check_against_java(howdah, HdfsPlace(clusters["striped-wide"]), policy, sizes, 2 * MIB)


def test_every_loss_that_parity_covers(howdah, striped):
    losses = {f"{a}-{b}": (a, b) for a, b in itertools.combinations(range(5), 2)}
    files = dict.fromkeys(losses, DATA)
    upload(howdah, striped, files, SMALL_BLOCKS)
    for name, lost in losses.items():
        lose(striped, name, lost)
    assert download(howdah, striped, files) == files


@pytest.mark.parametrize("lost", [(), (0,), (1, 3), (0, 2)], ids=str)
def test_any_range(preset, striped, local, lost):
    striped.oracle.write(striped.path("f"), DATA, block_size=BLOCK)
    lose(striped, "f", lost)
    local.write("content", DATA)
    run_on(striped, "f", local, preset, "Ranges")


def test_more_losses_than_parity_fail_the_read(howdah, striped, local):
    striped.write("f", DATA)
    lose(striped, "f", (0, 2, 4))
    result = copy_files(howdah, striped, local, ["f"], NO_PAUSES)
    assert result.status == 1
    assert striped.url("f") in result.stderr
    assert f"more parts are lost than the 2 that {RS} can make up" in result.stderr
    assert local.tree() == []


def test_corrupt_and_short_parts_are_decoded_and_the_corrupt_reported(howdah, striped):
    data = noise(900 * KIB)
    striped.write("f", data)
    [group] = groups(striped, "f")
    group[1].flip_bit(200 * KIB)
    os.truncate(group[3].file, 100 * KIB)
    assert download(howdah, striped, ["f"]) == {"f": data}
    assert group[1].node.port not in striped.oracle.blocks(striped.path("f"))[0].ports
    assert download(howdah, striped, ["f"]) == {"f": data}


def test_more_corrupt_parts_than_parity_in_different_stripes(howdah, striped):
    data = noise(1200 * KIB)
    striped.write("f", data)
    [group] = groups(striped, "f")
    for index in range(3):
        group[index].flip_bit((100 + 140 * index) * KIB)
    assert download(howdah, striped, ["f"]) == {"f": data}
    assert download(howdah, striped, ["f"]) == {"f": data}, "the reports made it unreadable"


def test_short_groups_inside_a_file(howdah, striped, oracle):
    # The block size is no multiple of the cell size, and the first file ends within a stripe.
    upload(howdah, striped, {"f": DATA, "more": DATA}, f"-Ddfs.blocksize={BLOCK + 512}")
    oracle.concat(striped.path("f"), [striped.path("more")])
    assert striped.read("f") == 2 * DATA
    lose(striped, "f", (0, 1))
    assert download(howdah, striped, ["f"]) == {"f": 2 * DATA}


def test_a_file_being_written_is_refused(howdah, striped, local, oracle):
    with oracle.open(striped.path("f"), block_size=BLOCK) as stream:
        stream.write(DATA)
        assert "while it is being written" in copy_files(howdah, striped, local, ["f"]).stderr
    assert download(howdah, striped, ["f"]) == {"f": DATA}


def test_appending_is_refused_and_new_files_to_append_to_are_replicated(howdah, striped, oracle):
    striped.write("f", DATA)
    refused = howdah("write", striped.url("f"), stdin="x", status=1)
    assert "an erasure-coded file cannot be appended to" in refused.stderr
    assert oracle.is_closed(striped.path("f"))
    howdah.ok("write", striped.url("log"), stdin="one")
    howdah.ok("write", striped.url("log"), stdin=" two")
    assert striped.files() == {"f": DATA, "log": b"one two"}


@pytest.mark.parametrize(
    ("policy", "setting", "cause"),
    [
        ("RS-6-3-1024k", "dfs.blocksize=1m", "5 of the 6 required nodes for RS-6-3-1024k"),
        (RS, "dfs.bytes-per-checksum=8192", "must be a multiple of dfs.bytes-per-checksum"),
        (RS, "dfs.blocksize=512", "less than the cell size"),
    ],
)
def test_what_cannot_be_written_leaves_nothing(howdah, hdfs, oracle, policy, setting, cause):
    oracle.set_erasure_coding(hdfs.path(), policy)
    result = howdah("write", hdfs.url("f"), "--mode=create", "-D", setting, stdin=DATA)
    assert result.status in (1, 2)
    assert cause in result.stderr
    assert hdfs.tree() == []


def test_too_few_nodes_for_all_the_parity(howdah, hdfs, oracle):
    oracle.set_erasure_coding(hdfs.path(), "RS-4-2-4k")
    upload(howdah, hdfs, {"f": DATA}, SMALL_BLOCKS)
    lose(hdfs, "f", [0])
    assert read_with_java(hdfs, "f") == DATA


def start_writing(howdah, place, name, size, width=3):
    """A writer of `name`/f whose DataNodes have the whole cells among its first `size` bytes."""
    writer = howdah.popen("write", place.url(f"{name}/f"), "--mode=create", SMALL_BLOCKS)
    writer.send(DATA[:size])

    def has_arrived():
        hidden = place.tree(name) if place.exists(name) else []
        try:
            parts = [part for each in hidden for part in stored(place, f"{name}/{each}")]
        except FileNotFoundError:  # A DataNode moves the replicas that it finalises.
            return False
        arrived = sum(len(part) for group in parts for part in group.values())
        parity_blocks = len(place.cluster.datanodes) - width
        return arrived == (size // CELL + size // (width * CELL) * parity_blocks) * CELL

    wait_until(has_arrived, f"the DataNodes to have the start of {name}")
    return writer


def test_datanodes_die_in_mid_read_and_mid_write(howdah, cluster, striped, oracle, tmp_path):
    """One test, because bringing DataNodes back is slow."""
    large = noise(48 * MIB)  # More than the sockets hold.
    oracle.set_erasure_coding(striped.mkdir("large").removeprefix(cluster.url), "RS-3-2-1024k")
    upload(howdah, striped, {"large/f": large})
    first, second, third = (groups(striped, "large/f")[0][index].node for index in range(3))
    # How much is sent before a node dies, and how much in all.
    moments = {
        "first-stripe": (CELL, len(DATA)),
        "mid-stripe": (STRIPE + CELL + 5, len(DATA)),
        "end-of-group": (GROUP - 1, len(DATA)),
        "between-groups": (GROUP, len(DATA)),
        "last-cell": (STRIPE + 7, STRIPE + 7),
        "closing": (STRIPE, STRIPE),
        "last-packet": (STRIPE, STRIPE),
        "two-nodes": (STRIPE, len(DATA)),
        "three-nodes": (STRIPE, len(DATA)),
    }
    writers = {name: start_writing(howdah, striped, name, at) for name, (at, _) in moments.items()}

    def finish(name):
        return writers.pop(name).finish(DATA[slice(*moments[name])])

    os.mkfifo(tmp_path / "pipe")
    copying = ("--mode=overwrite", "--body-from", striped.url("large/f"))
    reader = howdah.popen("write", f"file://{tmp_path}/pipe", *copying)
    try:
        with (tmp_path / "pipe").open("rb") as pipe:
            received = pipe.read(MIB + 1)
            first.freeze()
            closing = writers.pop("last-packet").process
            closing.stdin.close()
            [hidden] = striped.tree("last-packet")
            wait_until(
                lambda: is_finalised_on(striped, f"last-packet/{hidden}") == 4, "the other nodes"
            )
            first.kill()
            assert closing.wait(60) == 0
            for name in [name for name in writers if not name.endswith("-nodes")]:
                assert (result := finish(name)).status == 0, result.stderr
            received += pipe.read(12 * MIB)
            second.kill()
            assert (result := finish("two-nodes")).status == 0, result.stderr
            assert received + pipe.read() == large
        assert reader.finish().status == 0
        third.kill()
        result = finish("three-nodes")
        assert result.status == 1
        assert f"3 parts of the block being written are lost, and {RS}" in result.stderr
        assert striped.tree("three-nodes") == []
    finally:
        cluster.heal()

    # The dead are back with their stale replicas. What parity was left must be right.
    files = {f"{name}/f": DATA[:size] for name, (_, size) in moments.items() if "three" not in name}
    for name in files.keys() - {"two-nodes/f"}:
        for group in groups(striped, name):
            next(part for _, part in sorted(group.items()) if part.node is not first).file.unlink()
    assert {name: read_with_java(striped, name) for name in files} == files
    assert download(howdah, striped, files) == files


def is_finalised_on(place, name):
    return sum("finalized" in part.file.parts for part in groups(place, name)[-1].values())


def test_a_slow_writer_on_a_secured_cluster_outlives_its_block_tokens(howdah, clusters):
    cluster = clusters["secure"]
    howdah.use(cluster)
    place = HdfsPlace(cluster)
    place.oracle.set_erasure_coding(place.path(), "XOR-2-1-4k")
    with cluster.block_token_lifetime(3):
        writer = start_writing(howdah, place, "d", CELL, width=2)
        time.sleep(3.5)
    assert (result := writer.finish(DATA[CELL:])).status == 0, result.stderr
    lose(place, "d/f", [0])
    assert read_with_java(place, "d/f") == DATA
    assert download(howdah, place, ["d/f"]) == {"d/f": DATA}


@pytest.mark.full
def test_a_quiet_minute_costs_neither_the_lease_nor_a_node(howdah, striped, oracle):
    writer = start_writing(howdah, striped, "d", STRIPE)
    time.sleep(70)
    [hidden] = striped.tree("d")
    status, output = oracle.shell("-appendToFile", "-n", os.devnull, striped.path(f"d/{hidden}"))
    assert status == 1
    assert "is currently owned by" in output
    assert writer.finish(DATA[STRIPE:]).status == 0
    lose(striped, "d/f", (0, 1))
    assert read_with_java(striped, "d/f") == DATA


@pytest.mark.full
def test_a_datanode_dies_just_after_a_namenode_failover(howdah, clusters):
    """The new NameNode then restamps a group whose blocks it has not all heard of."""
    cluster = clusters["ha"]
    howdah.use(cluster)
    place = HdfsPlace(cluster)
    place.oracle.set_erasure_coding(place.path(), "XOR-2-1-4k")
    writers = {}
    for name, size in {"first-cell": CELL, "later": 3 * CELL}.items():
        writers[name] = howdah.popen("write", place.url(f"{name}/f"), "--mode=create", SMALL_BLOCKS)
        writers[name].send(DATA[:size])

    def first_nodes():
        files = [place.path(name) for name in place.tree() if not name.endswith("/")]
        return [block.ports[0] for file in files for block in place.oracle.blocks(file)]

    wait_until(lambda: len(first_nodes()) == len(writers), "each writer's first group")
    victim = cluster.datanode_at(first_nodes()[0])
    try:
        cluster.fail_over()
        victim.kill()
        for writer, size in zip(writers.values(), (CELL, 3 * CELL), strict=True):
            assert (result := writer.finish(DATA[size:])).status == 0, result.stderr
        files = {f"{name}/f": DATA for name in writers}
        assert download(howdah, place, files) == files
    finally:
        cluster.heal()
    assert {name: read_with_java(place, name) for name in files} == files
