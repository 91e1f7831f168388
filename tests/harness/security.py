"""What the tests of secured clusters share."""

import json
import random
import struct
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.cluster import Cluster
from harness.command import Argument, Howdah, Variables
from harness.kdc import Kdc
from harness.places import HdfsPlace
from harness.profiles import LOOPBACK, USER, Settings, protection
from harness.site_files import write_settings

NO_TICKET = {"KRB5CCNAME": "FILE:/nonexistent/ticket"}

_NO_AES: Settings = {"dfs.encrypt.data.transfer.cipher.suites": ""}
_AES: Settings = {"dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding"}


@dataclass(frozen=True)
class Wire:
    """A profile, and what a client changes in its settings to get one kind of protection."""

    profile: str
    settings: Settings

    @property
    def flags(self) -> list[str]:
        return [f"-D{key}={value}" for key, value in self.settings.items()]


WIRES = {
    "authentication": Wire("secure", protection("authentication")),
    "integrity": Wire("secure", protection("integrity")),
    "privacy": Wire("secure", _NO_AES),
    "privacy-aes": Wire("secure", {}),
    "encrypted": Wire("secure-ha", _NO_AES),
    "encrypted-aes": Wire("secure-ha", {}),
}

HADOOP2_WIRES = {
    "hadoop2-authentication": Wire("secure-hadoop2", {"hadoop.rpc.protection": "authentication"}),
    "hadoop2-integrity": Wire("secure-hadoop2", protection("integrity")),
    "hadoop2-aes-declined": Wire("secure-hadoop2", _AES),
}


def noise(size: int) -> bytes:
    return random.Random(size).randbytes(size)


def by_token(file: Path) -> dict[str, str]:
    """The variables of a process that YARN started: a token file, and no ticket."""
    return {**NO_TICKET, "HADOOP_TOKEN_FILE_LOCATION": str(file)}


def conf_with_nameservice(cluster: Cluster, name: str, directory: Path) -> Path:
    """Makes `directory` a HADOOP_CONF_DIR in which the cluster has this name."""
    settings = {**cluster.settings, "fs.defaultFS": f"hdfs://{name}", "dfs.nameservices": name}
    settings[f"dfs.ha.namenodes.{name}"] = ",".join(each.name for each in cluster.namenodes)
    for each in cluster.namenodes:
        settings[f"dfs.namenode.rpc-address.{name}.{each.name}"] = f"{LOOPBACK}:{each.port}"
    write_settings(directory, settings)
    return directory


def new_principal(kdc: Kdc, **options: Any) -> str:
    """A name that no other test has, and that the cluster maps to the ordinary user."""
    name = f"{USER}-{uuid.uuid4().hex[:8]}"
    kdc.add_principal(name, **options)
    return name


def requests_to(kdc: Kdc, kind: str, name: str) -> int:
    """How many tickets the KDC has issued to `name`, by "AS_REQ" (a login) or "TGS_REQ"."""
    marks = (kind, "ISSUE", kdc.principal(name))
    lines = kdc.daemon.log.read_text().splitlines()
    return sum(all(mark in line for mark in marks) for line in lines)


def skew_clock(cache: Path, seconds: int) -> None:
    """Moves the clock of whoever uses this FILE cache, by the offset in the cache's header."""
    content = cache.read_bytes()
    (header_size,) = struct.unpack_from(">H", content, 2)
    header = struct.pack(">HHHii", 12, 1, 8, seconds, 0)
    cache.write_bytes(content[:2] + header + content[4 + header_size :])


def download(howdah: Howdah, url: str, *flags: Argument, env: Variables | None = None) -> bytes:
    """A file's content, as howdah reads it."""
    copy = howdah.cwd / "download"
    howdah.ok("write", f"file:{copy}", "--body-from", url, "--mode=overwrite", *flags, env=env)
    return copy.read_bytes()


def who_writes(
    howdah: Howdah, hdfs: HdfsPlace, *flags: Argument, env: Variables | None = None
) -> str:
    """Writes a file, and gives the owner that the NameNode recorded."""
    name = uuid.uuid4().hex
    hdfs.chmod("", 0o777)
    howdah.ok("write", hdfs.url(name), *flags, stdin=b"content", env=env)
    status = hdfs.oracle.stat(hdfs.path(name))
    assert status and hdfs.read(name) == b"content"
    return status.owner


def refusal(howdah: Howdah, *arguments: Argument, env: Variables | None = None) -> dict[str, Any]:
    """Runs a command that must fail, and gives the error of its report.

    Failing over, or trying again, would pause for longer than the command is given.
    """
    report = howdah.cwd / "report.json"
    pauses = [f"-Ddfs.client.failover.sleep.{each}.millis=600000" for each in ("base", "max")]
    pauses += ["--retries=3", "--retry-interval=10m"]
    result = howdah(*arguments, *pauses, "--report", report, env=env, timeout=30)
    assert result.status in (1, 2) and result.stdout == b"", result
    error = dict(json.loads(report.read_text())["error"])
    assert error["category"] != "network", error
    return error
