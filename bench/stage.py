"""The cluster, the folders and the input sizes that a run's workloads share."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from bench import processes
from harness.cluster import Cluster
from harness.daemon import Daemon
from harness.oracle import Oracle
from harness.profiles import PROFILES, USER
from harness.proxy import ProxiedCluster
from tools.workspace import CLUSTERS, HOME, ROOT, locked

_LOCAL = HOME / "bench"
_REMOTE = f"/user/{USER}/bench"
#: Where contestants write on the cluster.
REMOTE_SCRATCH = f"{_REMOTE}/scratch"


@dataclass(frozen=True)
class Stage:
    cluster: Cluster
    #: A local folder that goes when the run ends.
    scratch: Path
    #: Inputs are tiny: the run shows that everything works, and measures nothing of worth.
    quick: bool
    #: Of the usual size of each input.
    share: float = 1
    #: The server that jobs go to, if that is not the cluster.
    server: Daemon | None = None
    #: The proxies before all servers, if the profile sends clients through them.
    network: ProxiedCluster | None = None

    @property
    def oracle(self) -> Oracle:
        return self.cluster.oracle

    @cached_property
    def environment(self) -> dict[str, str]:
        """All that a contestant's process gets."""
        return self.cluster.environment() | {
            "PATH": os.defpath,
            "HOME": str(self.scratch),
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(ROOT),
        }

    @property
    def jvm_flags(self) -> list[str]:
        """What a JVM needs besides, since it does not read KRB5_CONFIG."""
        return self.cluster.kdc.jvm_flags() if self.cluster.profile.kerberos else []

    def size(self, full: int, quick: int) -> int:
        return max(1, int((quick if self.quick else full) * self.share))

    def shrunk(self, share: float) -> Self:
        return replace(self, share=share)

    def beside(self, server: Daemon) -> Self:
        return replace(self, server=server)

    def server_cpu(self) -> float:
        """The seconds that the servers have used so far."""
        daemons = [self.server] if self.server else self.cluster.daemons
        return sum(processes.cpu_seconds(each.pid) for each in daemons if each.pid)

    def local_input(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or folder that is kept between runs. `name` must change with its content."""
        path = _LOCAL / "inputs" / name
        with locked("inputs"):
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                make(self.scratch / name)
                (self.scratch / name).rename(path)
        return path

    def remote_input(self, name: str, make: Callable[[str], object]) -> str:
        """The same on the cluster, kept for as long as that runs."""
        path = f"{_REMOTE}/{name}"
        if not self.oracle.stat(path):
            partial = f"{path}.part"
            self.oracle.mkdirs(_REMOTE)
            self.oracle.delete(partial)
            make(partial)
            self.oracle.rename(partial, path)
        return path

    def set_erasure_coding(self, policy: str) -> None:
        """For all that is written to the cluster from now on."""
        self.oracle.mkdirs(_REMOTE)
        self.oracle.set_erasure_coding(_REMOTE, policy)

    def local_target(self) -> Path:
        """A path for a contestant to write to. What the last one wrote there is removed."""
        folder = self.scratch / "written"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder / "target"


@contextmanager
def open_stage(profile: str, quick: bool) -> Iterator[Stage]:
    """On the cluster of `./dev cluster up PROFILE` if that runs, and else on a throwaway one."""
    _LOCAL.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        # Not in /tmp, which may be held in memory.
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="run-", dir=_LOCAL)))
        kept = CLUSTERS / profile
        if kept.exists() and Cluster.attach(kept).is_running():
            cluster = stack.enter_context(closing(Cluster.attach(kept)))
        else:
            cluster = stack.enter_context(Cluster.start(PROFILES[profile], scratch / "cluster"))
        network = None
        if cluster.settings.get("dfs.client.use.datanode.hostname"):
            network = stack.enter_context(ProxiedCluster(cluster, scratch / "proxied"))
        yield Stage(cluster, scratch, quick, network=network)
