"""Data crosses every kind of protected connection unchanged, with Java at the other end."""

import time

import pytest

from harness.security import HADOOP2_WIRES, WIRES, by_token, download, noise, refusal

MIB = 1 << 20

EVERY_WIRE = [
    *WIRES,
    *(pytest.param(name, marks=pytest.mark.full) for name in HADOOP2_WIRES),
]


@pytest.fixture(params=EVERY_WIRE)
def wire(request):
    return (WIRES | HADOOP2_WIRES)[request.param]


@pytest.fixture
def cluster(clusters, wire):
    return clusters[wire.profile]


def on(*names):
    return pytest.mark.parametrize("wire", names, indirect=True)


@pytest.fixture(params=["ticket", "token"])
def identity(request, oracle, tmp_path):
    return by_token(oracle.fetch_token(tmp_path / "tokens")) if request.param == "token" else {}


def test_java_reads_what_was_written_and_appended(howdah, hdfs, wire, identity):
    first, second = noise(MIB + 70_001), noise(513)
    for data in (first, second):
        flags = ["-Ddfs.blocksize=1m", "-Ddfs.replication=2", *wire.flags]
        howdah.ok("write", hdfs.url("a"), *flags, stdin=data, env=identity)
    assert hdfs.read("a") == first + second


def test_reads_what_java_wrote(howdah, hdfs, oracle, wire, identity):
    data = noise(700_003)
    oracle.write(hdfs.path("a"), data, block_size=MIB // 4, replication=1)
    assert download(howdah, hdfs.url("a"), *wire.flags, env=identity) == data


@on("privacy-aes")
def test_a_long_read_comes_in_order_over_several_connections(howdah, hdfs, oracle, wire):
    data = noise(21 * MIB + 77)
    oracle.write(hdfs.path("a"), data, block_size=10 * MIB + 512, replication=1)
    local = howdah.cwd / "appended"
    result = howdah.ok("write", f"file:{local}", "--body-from", hdfs.url("a"), "-v", *wire.flags)
    assert local.read_bytes() == data
    connected = [line.split()[-1] for line in result.stderr.splitlines() if "connected to" in line]
    assert len(connected) > len(set(connected))


def test_reads_a_file_that_is_still_being_written(howdah, hdfs, oracle, wire, identity):
    """Its length comes from a DataNode's RPC port, where the block token is the credential."""
    with oracle.open(hdfs.path("a")) as stream:
        stream.write(noise(10_001))
        assert download(howdah, hdfs.url("a"), *wire.flags, env=identity) == noise(10_001)


@on("integrity", "privacy")
def test_a_reply_may_be_larger_than_the_sasl_buffer(howdah, hdfs, oracle, wire, identity):
    """The NameNode wraps it whole. Long link targets take one page of a listing past 64 KiB."""
    names = [f"link{number:02}" for number in range(30)]
    for name in names:
        oracle.symlink(hdfs.path(name), f"/{'x' * 199}" * 35)
    assert howdah.ok("list", hdfs.url(), *wire.flags, env=identity).column("name") == names


@on("integrity", "privacy")
def test_many_calls_share_a_wrapped_connection(howdah, hdfs, wire, identity):
    names = [f"d{number:02}/f" for number in range(60)]
    hdfs.touch(names)
    listed = howdah.ok("list", hdfs.url(), "--recursive", "--only=files", *wire.flags, env=identity)
    assert listed.column("relative") == names


@on("encrypted-aes")
def test_the_server_decides_that_transfers_are_encrypted(howdah, hdfs):
    howdah.ok("write", hdfs.url("a"), "-Ddfs.encrypt.data.transfer=false", stdin=b"content")
    assert hdfs.read("a") == b"content"


@on("encrypted-aes")
def test_a_level_that_the_server_lacks_is_refused(howdah, hdfs, identity):
    error = refusal(howdah, "list", hdfs.url(), "-Dhadoop.rpc.protection=integrity", env=identity)
    assert "hadoop.rpc.protection" in error["message"] and "privacy" in error["message"]


@pytest.mark.full
@on("hadoop2-integrity")
def test_a_level_that_the_datanodes_lack_is_refused(howdah, hdfs):
    flags = [
        "-Ddfs.data.transfer.protection=authentication",
        "-Ddfs.client.retry.window.base=600000",
    ]
    source, local = hdfs.write("a", b"content"), howdah.cwd / "local"
    local.write_text("content")
    for target, body in ((hdfs.url("b"), f"file:{local}"), (f"file:{local}", source)):
        error = refusal(howdah, "write", target, "--body-from", body, "--mode=overwrite", *flags)
        assert error["code"] == "authentication" and "integrity,privacy" in error["message"]


@on("privacy-aes")
@pytest.mark.parametrize("direction", ["read", "write"])
def test_a_client_without_data_transfer_protection_is_told_so(howdah, hdfs, direction):
    source = hdfs.write("a", b"content")
    target = hdfs.url("b") if direction == "write" else f"file:{howdah.cwd}/b"
    body = ["--body-from", source] if direction == "read" else []
    flags = ["-Ddfs.data.transfer.protection=", "-Ddfs.client.retry.window.base=1"]
    result = howdah("write", target, *body, *flags, stdin=b"x", status=1)
    assert "dfs.data.transfer.protection" in result.stderr


@pytest.mark.parametrize(
    "wire",
    [
        "privacy-aes",
        *(pytest.param(name, marks=pytest.mark.full) for name in ("encrypted", "integrity")),
    ],
    indirect=True,
)
def test_a_pipeline_is_rebuilt_after_its_tokens_and_keys_expired(howdah, hdfs, cluster, wire):
    """A DataNode dies, and a survivor copies the block to a third: all with new credentials."""
    policy = "-Ddfs.client.block.write.replace-datanode-on-failure.policy=ALWAYS"
    with cluster.block_token_lifetime(2):
        writer = howdah.popen(
            "write", hdfs.url("a"), "--lines", "-Ddfs.replication=2", policy, *wire.flags
        )
        writer.send("before\n")
        assert writer.read_message()["status"] == "written"
        (block,) = hdfs.oracle.blocks(hdfs.path("a"))
        for _ in range(5):  # A file that is idle would be closed.
            time.sleep(0.5)
            writer.send("during\n")
        try:
            cluster.datanode_at(block.ports[0]).kill()
            result = writer.finish("after\n")
            assert result.status == 0, result.stderr
            (rebuilt,) = hdfs.oracle.blocks(hdfs.path("a"))
        finally:
            cluster.heal()
    assert rebuilt.generation > block.generation and len(rebuilt.ports) == 2
    assert hdfs.read("a") == b"before\n" + b"during\n" * 5 + b"after\n"
