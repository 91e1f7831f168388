"""Servers of our own that announce, or send, far too much; and replies that lack a part."""

import contextlib
import socketserver
import struct
import threading

import pytest

from harness.profiles import LOOPBACK

pytestmark = pytest.mark.release_only

HUGE = struct.pack(">I", 2**32 - 16)
NO_RETRIES = ("-Ddfs.client.max.block.acquire.failures=0", "-Ddfs.client.retry.window.base=1")


@pytest.fixture
def serve():
    """Gives the port of a server that calls `talk(incoming, send)` for each connection."""
    with contextlib.ExitStack() as servers:

        def start(talk):
            class Handler(socketserver.StreamRequestHandler):
                def handle(self):
                    with contextlib.suppress(ConnectionError):
                        talk(self.rfile, self.wfile.write)

            server = servers.enter_context(socketserver.ThreadingTCPServer((LOOPBACK, 0), Handler))
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            servers.callback(server.shutdown)
            return server.server_address[1]

        yield start


def without_end(start):
    def talk(incoming, send):
        incoming.read(1)
        send(start)
        while True:
            send(b"x" * (1 << 20))

    return talk


def varint(number):
    return bytes([number]) if number < 128 else bytes([128 + number % 128]) + varint(number // 128)


def delimited(data):
    return varint(len(data)) + data


def message(*values):
    """Protobuf, with its fields numbered from 1. None leaves one out."""
    return b"".join(
        bytes([number * 8]) + varint(value)
        if isinstance(value, int)
        else bytes([number * 8 + 2]) + delimited(value)
        for number, value in enumerate(values, 1)
        if value is not None
    )


def namenode(datanode_port, mode=b"\x08\x04"):
    """It has one file, of one block."""
    node = message(message(LOOPBACK.encode(), LOOPBACK.encode(), b"id", datanode_port, 0, 0))
    block = message(message(b"pool", 1, 1, 100), 0, node, 0, message(b"", b"", b"", b""))
    replies = {
        b"getFileInfo": message(message(2, b"", 100, mode, b"etl", b"data", 0)),
        b"getBlockLocations": message(message(100, block, 0, None, 1)),
        b"getServerDefaults": message(message(512, 512, 512, 1)),
    }

    def talk(incoming, send):
        incoming.read(7)
        while size := incoming.read(4):
            call = incoming.read(int.from_bytes(size))
            for method in filter(call.__contains__, replies):
                # The call's id is the third field of its header, in zigzag form.
                reply = delimited(message(call[6] // 2, 0)) + delimited(replies[method])
                send(len(reply).to_bytes(4) + reply)

    return talk


def test_an_rpc_reply(capped, serve):
    result = capped("list", f"hdfs://{LOOPBACK}:{serve(without_end(HUGE))}/", status=1)
    assert "more than ipc.maximum.response.length allows" in result.stderr


def test_a_sasl_reply(capped, serve, tmp_path):
    address = f"{LOOPBACK}:{serve(without_end(HUGE))}"
    texts = [b"alias", b"\0\3etl" + bytes(5), b"secret", b"HDFS_DELEGATION_TOKEN", address.encode()]
    (tmp_path / "tokens").write_bytes(b"HDTS\0\1" + b"".join(map(delimited, texts)) + b"\0")
    tokens = {"HADOOP_TOKEN_FILE_LOCATION": "tokens"}
    result = capped("list", f"hdfs://{address}/", env=tokens, status=1)
    assert "more than ipc.maximum.response.length allows" in result.stderr


READ_STARTS = delimited(message(0, None, None, message(message(2, 512), 0)))


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (varint(2**31), "a message of more than 1048576 bytes"),
        (READ_STARTS + HUGE + b"\0\x19", "sent a packet of 4294967280 bytes"),
        (delimited(message(0, None, None, message(None, 0))), "malformed message"),
    ],
    ids=["reply", "packet", "no-checksum"],
)
def test_a_datanodes_reply(capped, serve, start, cause):
    url = f"hdfs://{LOOPBACK}:{serve(namenode(serve(without_end(start))))}/file"
    assert cause in capped("dfs", *NO_RETRIES, "-cat", url, status=1).stderr


def test_a_reply_whose_inner_part_lacks_a_field(capped, serve):
    url = f"hdfs://{LOOPBACK}:{serve(namenode(0, mode=b''))}/file"
    assert "malformed message" in capped("dfs", "-stat", url, status=1).stderr


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (
            b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n",
            "longer than any that HDFS gives",
        ),
        (b"HTTP/1.1 403 Forbidden\r\n\r\n", "HTTP status 403"),
        (b"HTTP/1.1 200 OK\r\nLong: ", "larger than allowed"),
    ],
    ids=["body", "refusal", "header"],
)
def test_a_web_reply(capped, serve, start, cause):
    url = f"webhdfs://{LOOPBACK}:{serve(without_end(start))}/"
    assert cause in capped("list", url, status=1).stderr
