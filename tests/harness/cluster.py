"""A real HDFS on loopback, with each daemon in a JVM of its own."""

import getpass
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from harness import federation, java, kms, profiles, secured, site_files
from harness.daemon import Daemon
from harness.kdc import Kdc
from harness.oracle import Block, JavaError, Oracle, OracleProcess
from harness.profiles import PROFILES, Profile, Settings
from harness.waiting import wait_until

_MAIN_CLASSES = {
    "namenode": "org.apache.hadoop.hdfs.server.namenode.NameNode",
    "datanode": "org.apache.hadoop.hdfs.server.datanode.DataNode",
    "journal": "org.apache.hadoop.hdfs.qjournal.server.JournalNode",
    "annex": "org.apache.hadoop.hdfs.server.namenode.NameNode",
    "router": "MountingRouter",
    "kms": "org.apache.hadoop.crypto.key.kms.server.KMSWebServer",
}
_OPTIMISED = ("-XX:+UseParallelGC", "-Xms512m", "-Xmx4g")
# From a NameNode that is still starting, and from a connection to the one before it.
_NOT_YET = ("RetriableException", "StandbyException", "EOFException")


class Cluster:
    """Made by `start` or `attach`. As a context manager, it stops at the end of the block."""

    def __init__(
        self, profile: Profile, directory: Path, ports: site_files.Ports, detached: bool
    ) -> None:
        self.profile = profile
        self.directory = directory
        self.ports = ports
        self.conf_dir = directory / "conf"
        #: What clients find in `conf_dir`.
        self.settings: Settings = site_files.client_settings(profile, ports)
        #: fs.defaultFS, with no slash at the end.
        self.url = str(self.settings["fs.defaultFS"])
        self.daemons = [Daemon(directory / name, [*ports[name].values()][0]) for name in ports]
        self.namenodes = [each for each in self.daemons if each.name.startswith("namenode")]
        self.datanodes = [each for each in self.daemons if each.name.startswith("datanode")]
        self._detached = detached
        self._last_spawn = 0.0
        self._oracle: OracleProcess | None = None

    @classmethod
    def start(cls, profile: Profile, directory: Path, *, detached: bool = False) -> Self:
        """Returns once files can be written. Unless `detached`, it ends with this process."""
        java.jars(profile.release)
        ports = site_files.choose_ports(profile)
        site_files.write_site(profile, directory, ports)
        state = {"profile": profile.name, "ports": ports}
        (directory / "cluster.json").write_text(json.dumps(state))
        cluster = cls(profile, directory, ports, detached)
        try:
            cluster._boot()
        except BaseException:
            cluster.stop()
            raise
        return cluster

    @classmethod
    def attach(cls, directory: Path) -> Self:
        """The cluster that `./dev cluster up` started in `directory`."""
        state = json.loads((directory / "cluster.json").read_text())
        return cls(PROFILES[state["profile"]], directory, state["ports"], detached=True)

    @property
    def oracle(self) -> Oracle:
        """The Java client, as the ordinary user."""
        if not self._oracle:
            command = java.command("Oracle", self.conf_dir, flags=self._jvm_flags())
            log = self.directory / "oracle.log"
            self._oracle = OracleProcess(command, self._jvm_environment(), log)
        return Oracle(self._oracle, profiles.USER)

    @property
    def kdc(self) -> Kdc:
        """Only a profile with `kerberos` has one."""
        return Kdc(secured.realm(self.profile), self.daemon("kdc"))

    def daemon(self, name: str) -> Daemon:
        return next(each for each in self.daemons if each.name == name)

    @property
    def kms(self) -> Daemon:
        """Only a profile with `kms` has one."""
        return self.daemon("kms")

    def environment(self, user: str = profiles.USER) -> dict[str, str]:
        """The variables that point a client at this cluster, by default as the ordinary user."""
        identity = {"HADOOP_USER_NAME": user}
        if self.profile.kerberos:
            identity = {"KRB5_CONFIG": str(self.kdc.config), "KRB5CCNAME": self.kdc.cache(user)}
        return {"HADOOP_CONF_DIR": str(self.conf_dir), **identity}

    @contextmanager
    def block_token_lifetime(self, seconds: float) -> Iterator[None]:
        """With `kerberos`: how long new block tokens and data encryption keys last."""
        self._set_block_token_lifetime(seconds)
        try:
            yield
        finally:
            self._set_block_token_lifetime(36000)

    @contextmanager
    def lagging_observer(self) -> Iterator[None]:
        """With `federated`: the observer goes on answering, but hears of no change."""
        order, sign = (self.namenodes[1].directory / name for name in ("lag", "lagging"))
        order.touch()
        try:
            wait_until(sign.exists, "the observer to stop replaying edits")
            yield
        finally:
            order.unlink()
            wait_until(lambda: not sign.exists(), "the observer to replay edits again")

    def is_running(self) -> bool:
        return all(daemon.pid for daemon in self.daemons)

    def datanode_at(self, port: int) -> Daemon:
        return next(daemon for daemon in self.datanodes if daemon.port == port)

    def flip_bit(self, block: Block, port: int) -> None:
        """Changes the middle of the replica on that DataNode's disk. A second call undoes it."""
        [replica] = self.datanode_at(port).directory.rglob(block.name)
        with replica.open("r+b") as file:
            [byte] = os.pread(file.fileno(), 1, block.length // 2)
            os.pwrite(file.fileno(), bytes([byte ^ 1]), block.length // 2)

    def ha_state(self, namenode: Daemon, become: str = "") -> str:
        """A NameNode's state, after making it `become` active or standby."""
        return self.oracle.ha_state(self.profile.name, namenode.name, become)

    def active_namenode(self) -> Daemon:
        if len(self.namenodes) == 1:
            return self.namenodes[0]
        return next(each for each in self.namenodes if each.pid and self.ha_state(each) == "active")

    def fail_over(self, *, kill: bool = False) -> None:
        """Makes a standby active, once the active NameNode has stepped down or been killed."""
        active = self.active_namenode()
        if kill:
            active.kill()
        else:
            self.ha_state(active, "standby")
        self.ha_state(next(each for each in self.namenodes if each is not active), "active")

    def heal(self) -> None:
        """Thaws frozen daemons, restarts killed ones, and waits until all of them serve."""
        for daemon in self.daemons:
            daemon.thaw()
            if not daemon.pid:
                self._spawn(daemon)
        self._wait_until_serving()

    def close(self) -> None:
        """Ends the oracle, and leaves the daemons running."""
        if self._oracle:
            self._oracle.close()
            self._oracle = None

    def stop(self) -> None:
        self.close()
        for daemon in self.daemons:
            daemon.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _boot(self) -> None:
        if self.profile.kerberos:
            self.kdc.create()
            self._spawn(self.kdc.daemon)
        if self.profile.federated:
            self._spawn(self.daemon("journal"))
            self._spawn(self.daemon("annex"), "-Dhowdah.format=true")
            self._spawn(self.daemon("router"))
            self.daemon("journal").wait_until_listening()
        if self.profile.kms:
            self._spawn(self.kms)
        first, *standbys = self.namenodes
        self._spawn(first, "-Dhowdah.format=true")
        for daemon in self.datanodes:
            self._spawn(daemon)
        oracle = self.oracle.superuser
        first.wait_until_listening()
        for standby in standbys:
            unlocked = shutil.ignore_patterns("in_use.lock")
            shutil.copytree(first.directory / "name", standby.directory / "name", ignore=unlocked)
            self._spawn(standby)
        self._wait_until_serving()
        if self.profile.kms:
            oracle.create_key(kms.KEY)
        oracle.mkdirs("/tmp")
        oracle.set_permission("/tmp", 0o1777)
        for user in (profiles.USER, profiles.COLLEAGUE, getpass.getuser()):
            oracle.mkdirs(f"/user/{user}")
            oracle.set_owner(f"/user/{user}", user, profiles.GROUP)
        if self.profile.federated:
            annex = federation.annex_url(self.ports)
            owners = {"owner": profiles.USER, "group": profiles.GROUP}
            for path in (federation.MOUNTED, f"/user/{profiles.USER}"):
                oracle.call("mkdirs", server=annex, path=path)
                oracle.call("setOwner", server=annex, path=path, **owners)

    def _wait_until_serving(self) -> None:
        for daemon in self.daemons:
            daemon.wait_until_listening()
        wait_until(self._is_serving, f"the cluster in {self.directory} to serve", timeout=180)

    def _is_serving(self) -> bool:
        try:
            if len(self.namenodes) > 1 and "active" not in [*map(self.ha_state, self.namenodes)]:
                self.ha_state(self.namenodes[0], "active")
            urls = [f"hdfs://{profiles.LOOPBACK}:{each.port}" for each in self.namenodes]
            if self.profile.federated:
                urls.append(federation.annex_url(self.ports))
                if self.ha_state(self.namenodes[1]) == "standby":
                    self.ha_state(self.namenodes[1], "observer")
            counts = (self.oracle.usable_datanodes(url, self._last_spawn) for url in urls)
            return all(count == len(self.datanodes) for count in counts)
        except JavaError as error:
            if error.exception.endswith(_NOT_YET):
                return False
            raise

    def _set_block_token_lifetime(self, seconds: float) -> None:
        orders = [each.directory / "lifetime" for each in self.namenodes if each.pid]
        for order in orders:
            order.with_suffix(".part").write_text(str(int(seconds * 1000)))
            order.with_suffix(".part").rename(order)
        wait_until(lambda: not any(map(Path.exists, orders)), "the NameNodes to take the lifetime")

    def spawn_beside(self, daemon: Daemon, main_class: str, *flags: str, user: str) -> None:
        """Starts a Hadoop server that is not part of the cluster. It ends with this process."""
        flags = (*self._jvm_flags(), *flags, "-Dhowdah.tethered=true")
        command = java.command("Launcher", daemon.directory / "conf", flags=flags)
        environment = self._jvm_environment() | {"HADOOP_USER_NAME": user}
        daemon.spawn([*command, main_class], environment, detached=False)

    def _spawn(self, daemon: Daemon, *extra_flags: str) -> None:
        if daemon.name == "kdc":
            self.kdc.spawn(self._detached)
            return
        flags = [
            *self._jvm_flags(),
            *extra_flags,
            "-Dhowdah.log=INFO",
            f"-Dhowdah.audit={'INFO' if self.profile.federated else 'WARN'}",
            f"-Dhowdah.tethered={not self._detached}",
            f"-Djava.io.tmpdir={daemon.directory}",
        ]
        conf_dir = daemon.directory / "conf"
        if daemon.name == "kms":
            flags.append(f"-Dkms.config.dir={conf_dir}")
        command = java.command("Launcher", conf_dir, release=self.profile.release, flags=flags)
        main_class = _MAIN_CLASSES[daemon.name.rstrip("0123456789")]
        if self.profile.kerberos and daemon in self.namenodes:
            main_class = "SecuredNameNode"
        daemon.spawn([*command, main_class], self._jvm_environment(), self._detached)
        self._last_spawn = time.time()

    def _jvm_flags(self) -> list[str]:
        return [
            *(_OPTIMISED if self.profile.optimised else java.QUICK_START),
            "-XX:-UsePerfData",
            "-Djava.net.preferIPv4Stack=true",
            f"-Djdk.net.hosts.file={self.directory / 'hosts'}",
            *(self.kdc.jvm_flags() if self.profile.kerberos else ()),
        ]

    @staticmethod
    def _jvm_environment() -> dict[str, str]:
        path = os.environ.get("PATH", os.defpath)
        return {"PATH": path, "LANG": "C.UTF-8", "HADOOP_USER_NAME": profiles.SUPERUSER}
