"""The fault proxy, in front of an echo server and of a real NameNode."""

import random
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import closing

import pytest

from harness import java
from harness.profiles import LOOPBACK
from harness.proxy import ProxiedCluster, Proxy
from harness.waiting import wait_until


class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        while data := self.request.recv(1 << 16):
            self.request.sendall(data)


@pytest.fixture
def proxy(preset):
    with socketserver.ThreadingTCPServer((LOOPBACK, 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        with closing(Proxy(server.server_address[1], preset=preset)) as proxy:
            yield proxy
        server.shutdown()


def connect(proxy):
    return socket.create_connection((LOOPBACK, proxy.port), timeout=30)


def read_to_end(client):
    return b"".join(iter(lambda: client.recv(1 << 16), b""))


def test_delayed_bytes_arrive_late_but_whole_and_in_order(proxy):
    data = random.Random(1).randbytes(1 << 20)
    proxy.delay(0.05)
    with connect(proxy) as client:
        start = time.monotonic()
        client.sendall(b"?")
        assert client.recv(1) == b"?"
        assert time.monotonic() - start >= 0.05
        client.sendall(data)
        client.shutdown(socket.SHUT_WR)
        assert read_to_end(client) == data


def test_a_hold_is_silent_until_released(proxy):
    proxy.hold()
    with connect(proxy) as client:
        client.sendall(b"hello")
        client.shutdown(socket.SHUT_WR)
        client.settimeout(0.1)
        with pytest.raises(TimeoutError):
            client.recv(1)
        client.settimeout(30)
        proxy.release()
        assert read_to_end(client) == b"hello"


def test_a_cut_comes_after_exactly_so_many_bytes(proxy):
    proxy.hold_after_bytes(len(b"hello" + b"he"))
    with connect(proxy) as client:
        client.sendall(b"hello")
        assert client.recv(5) == b"he"
        assert proxy.is_held()
        proxy.cut()
        assert read_to_end(client) == b""
    with connect(proxy) as client:
        client.sendall(b"!")
        assert client.recv(1) == b"!"


def test_a_reply_is_held_after_the_namenode_acted(cluster, hdfs, preset, tmp_path):
    with ProxiedCluster(cluster, tmp_path, preset) as proxied:
        [proxy] = proxied.namenodes.values()
        proxy.hold_at_reply("mkdirs", 2)
        shell = java.command("org.apache.hadoop.fs.FsShell", proxied.conf_dir)
        paths = [hdfs.path(name) for name in "abc"]
        with subprocess.Popen([*shell, "-mkdir", *paths], env=proxied.environment()) as client:
            wait_until(proxy.is_held, "the second reply")
            assert hdfs.tree() == ["a/", "b/"]
            proxy.release()
        assert (client.returncode, proxy.replies("mkdirs")) == (0, 3)
