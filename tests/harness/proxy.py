"""Delay and faults between a client and its servers, through the program in tests/proxy."""

import subprocess
from collections import Counter
from pathlib import Path
from typing import Self

from harness import site_files
from harness.cluster import Cluster
from harness.profiles import LOOPBACK, PROXY_HOST
from tools.workspace import built_program


class Proxy:
    """Stands in front of one loopback port.

    Every fault starts with a hold: at an exact point nothing more passes, and the server seems to
    have gone silent. The test then does its damage, and calls `release` or `cut`.
    """

    def __init__(
        self,
        server_port: int,
        *,
        rpc: bool = False,
        http: bool = False,
        datanode_host: str = PROXY_HOST,
        host: str = LOOPBACK,
        port: int = 0,
        preset: str = "release",
    ) -> None:
        """With `rpc` it follows Hadoop's calls and replies, and with `http` HTTP's.

        Where a NameNode names PROXY_HOST, the client hears `datanode_host`, which is as long.
        """
        protocol = "rpc" if rpc else "http" if http else "data"
        arguments = [protocol, host, str(port), str(server_port)]
        if datanode_host != PROXY_HOST:
            arguments += [PROXY_HOST, datanode_host]
        command = [str(built_program("fault_proxy", preset)), *arguments]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1)
        self.port = int(self._answer())

    def delay(self, seconds: float) -> None:
        """Adds this to each round trip. Calls in flight together wait together."""
        self._ask(f"delay {round(seconds * 1e6)}")

    def hold_after_bytes(self, count: int) -> None:
        """Holds once this many more bytes have passed, in either direction on any connection."""
        self._ask(f"hold-after-bytes {count}")

    def hold_at_reply(self, method: str, nth: int = 1) -> None:
        """Holds when the server has acted on `method` for the nth time, before the client knows."""
        self._ask(f"hold-at-reply {method} {nth}")

    def hold(self) -> None:
        self.hold_after_bytes(0)

    def is_held(self) -> bool:
        return self._ask("is-held") == "1"

    def release(self) -> None:
        """Passes on what was held, and forgets any hold that has not begun."""
        self._ask("release")

    def cut(self) -> None:
        """Closes every connection and drops what was held. New connections work."""
        self._ask("cut")

    def replies(self, method: str = "*") -> int:
        """How many calls the server has acted on: they neither threw nor returned false."""
        return int(self._ask(f"replies {method}"))

    def traffic(self) -> Counter[str]:
        """`replies` for each method, and under "bytes" how many have passed."""
        pairs = (word.split("=") for word in self._ask("traffic").split())
        return Counter({name: int(count) for name, count in pairs})

    def close(self) -> None:
        self._process.communicate()

    def _ask(self, command: str) -> str:
        print(command, file=self._process.stdin)
        return self._answer()

    def _answer(self) -> str:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise RuntimeError(f"the proxy ended with status {self._process.wait()}")
        return str(line).strip()


class ProxiedCluster:
    """A second way into a cluster, through proxies, with a configuration of its own.

    DataNodes get proxies only if the profile names them PROXY_HOST, as `ha` does. Traffic between
    daemons, and the oracle's, goes direct. Several at once need a `host` each, such as 127.0.1.2.
    """

    def __init__(
        self, cluster: Cluster, conf_dir: Path, preset: str = "release", host: str = PROXY_HOST
    ) -> None:
        self.cluster = cluster
        self.conf_dir = conf_dir
        self.namenodes = {
            daemon: Proxy(daemon.port, rpc=True, datanode_host=host, preset=preset)
            for daemon in cluster.namenodes
        }
        by_hostname = cluster.profile.server.get("dfs.datanode.hostname") == PROXY_HOST
        self.datanodes = {
            daemon: Proxy(daemon.port, host=host, port=daemon.port, preset=preset)
            for daemon in cluster.datanodes
            if by_hostname
        }
        self.proxies = [*self.namenodes.values(), *self.datanodes.values()]
        ports = {
            daemon.name: {**cluster.ports[daemon.name], "rpc": proxy.port}
            for daemon, proxy in self.namenodes.items()
        }
        settings = dict(site_files.client_settings(cluster.profile, ports))
        settings["dfs.client.use.datanode.hostname"] = by_hostname
        site_files.write_settings(conf_dir, settings)
        self.url = str(settings["fs.defaultFS"])

    def environment(self) -> dict[str, str]:
        return self.cluster.environment() | {"HADOOP_CONF_DIR": str(self.conf_dir)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for proxy in self.proxies:
            proxy.close()
