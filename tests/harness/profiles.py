"""The shapes and settings of the test clusters."""

from collections.abc import Mapping
from dataclasses import dataclass, field

type Settings = Mapping[str, str | int | bool]

SUPERUSER = "hdfs"
#: Whom tests run as: an ordinary user, in GROUP.
USER = "etl"
GROUP = "data"
#: Another member of GROUP, and someone outside it.
COLLEAGUE = "analyst"
STRANGER = "guest"
#: May act on behalf of USER, and of no one else.
PROXY_USER = "scheduler"

LOOPBACK = "127.0.0.1"
#: Where a proxy can listen on a DataNode's own port, to stand in front of it.
PROXY_HOST = "127.0.0.2"
#: How many entries a page of a listing has, in every profile that is not `optimised`.
PAGE_SIZE = 50


@dataclass(frozen=True)
class Profile:
    name: str
    datanodes: int
    #: More than one makes an HA nameservice with the profile's name.
    namenodes: int = 1
    #: The profile of java/pom.xml that gives the daemons their jars.
    release: str = "hadoop3"
    #: Full just-in-time compilation and a large heap: slower to start, but fit to be timed.
    optimised: bool = False
    #: With a KDC of its own, and the settings in secured.py.
    kerberos: bool = False
    #: With an observer, a second nameservice, a router and a mount table: see federation.py.
    federated: bool = False
    #: With a KMS, so that it can have encryption zones. See kms.py.
    kms: bool = False
    #: Each DataNode has its own name for a host name, and is in one of two racks: see Racks.java.
    racks: bool = False
    #: Its web servers also speak HTTPS, with the certificate of tls.py.
    tls: bool = False
    #: What clients find in HADOOP_CONF_DIR. The daemons have it too.
    site: Settings = field(default_factory=dict)
    #: What only the daemons have.
    server: Settings = field(default_factory=dict)


#: For a server that writes files itself, and would wait 400 ms before it tries again to close one.
QUICK_TO_CLOSE: Settings = {
    "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 10,
    "dfs.client.block.write.locateFollowingBlock.retries": 12,
}

_TESTING: Settings = {
    **QUICK_TO_CLOSE,
    "dfs.ls.limit": PAGE_SIZE,
    "dfs.namenode.fs-limits.min-block-size": 512,
    "fs.trash.interval": 1440,
    f"hadoop.proxyuser.{PROXY_USER}.hosts": "*",
    f"hadoop.proxyuser.{PROXY_USER}.users": USER,
    # A killed process loses nothing that it wrote, so the NameNode need not wait for the disk.
    "dfs.namenode.edits.noeditlogchannelflush": True,
    "dfs.heartbeat.interval": 1,
    # On so few nodes, one busy moment would otherwise leave a block short of replicas.
    "dfs.namenode.replication.considerLoad": False,
}

_QUICK_TO_NOTICE: Settings = {
    "dfs.ha.tail-edits.period": 1,
    # One that restarts amid writes can wait in safe mode for blocks that are never reported.
    "dfs.namenode.safemode.threshold-pct": 0,
    "dfs.namenode.stale.datanode.interval": 3000,
    "dfs.namenode.avoid.read.stale.datanode": True,
    "dfs.namenode.avoid.write.stale.datanode": True,
    "dfs.namenode.heartbeat.recheck-interval": 1000,
    "dfs.datanode.hostname": PROXY_HOST,
}

_STRIPED: Settings = {
    **_TESTING,
    # Each block of a group has a token of its own.
    "dfs.block.access.token.enable": True,
    # Nothing is rebuilt, so a block that a test takes away stays away.
    "dfs.namenode.redundancy.interval.seconds": 86400,
}

# Hadoop's suites for its shell use the whole of a cluster, and expect no trash.
_FOR_SHELL_SUITES: Settings = {**_TESTING, "fs.trash.interval": 0}

_AES: Settings = {"dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding"}


def protection(level: str) -> Settings:
    """Asks for a level, or a list of them, on both the RPC and the data connections."""
    return {"hadoop.rpc.protection": level, "dfs.data.transfer.protection": level}


# Among the levels that both ends accept, the client's first wins. So a test picks the level.
_ANY_LEVEL: Settings = {**_TESTING, **protection("authentication,integrity,privacy")}

_SECURED = (
    Profile(
        "secure",
        datanodes=3,
        kerberos=True,
        kms=True,
        site={**protection("privacy"), **_AES},
        server=_ANY_LEVEL,
    ),
    Profile(
        "secure-ha",
        datanodes=3,
        namenodes=2,
        kerberos=True,
        tls=True,
        site={"hadoop.rpc.protection": "privacy", "dfs.encrypt.data.transfer": True, **_AES},
        server={**_TESTING, "dfs.ha.tail-edits.period": 1},
    ),
    Profile(
        "federated",
        datanodes=1,
        namenodes=2,
        kerberos=True,
        federated=True,
        site={**protection("privacy"), **_AES, "dfs.replication": 1},
        server=_TESTING,
    ),
    Profile(
        "short-leases",
        datanodes=1,
        kerberos=True,
        site={**protection("privacy"), **_AES, "dfs.replication": 1},
        server={**_TESTING, "dfs.namenode.lease-hard-limit-sec": 10},
    ),
    # Its DataNodes decline AES, and the lowest level.
    Profile(
        "secure-hadoop2",
        datanodes=3,
        release="hadoop2",
        kerberos=True,
        site=protection("privacy"),
        server={**_ANY_LEVEL, "dfs.data.transfer.protection": "integrity,privacy"},
    ),
)

# What the benchmark times: Hadoop's defaults, as far as the shape allows.
_TIMED = (
    Profile("single", datanodes=1, optimised=True, site={"dfs.replication": 1}),
    Profile(
        "timed-secure",
        datanodes=1,
        optimised=True,
        kerberos=True,
        site={"dfs.replication": 1, **protection("privacy"), **_AES},
    ),
    Profile("timed-large", datanodes=1, optimised=True, site={"dfs.replication": 1}),
    # Clients reach its DataNodes only through a ProxiedCluster.
    Profile(
        "timed-network",
        datanodes=3,
        optimised=True,
        site={"dfs.client.use.datanode.hostname": True},
        server={"dfs.datanode.hostname": PROXY_HOST, "dfs.namenode.redundancy.considerLoad": False},
    ),
    # A group of RS-3-2 needs all five nodes, however busy one of them is.
    Profile(
        "timed-striped",
        datanodes=5,
        optimised=True,
        server={"dfs.namenode.redundancy.considerLoad": False},
    ),
)

PROFILES = {
    profile.name: profile
    for profile in (
        *_TIMED,
        Profile("standard", datanodes=3, server=_TESTING),
        Profile("ha", datanodes=4, namenodes=2, server={**_TESTING, **_QUICK_TO_NOTICE}),
        Profile("hadoop2", datanodes=3, release="hadoop2", server=_TESTING),
        Profile("striped", datanodes=5, racks=True, server=_STRIPED),
        Profile("striped-wide", datanodes=14, server=_STRIPED),
        Profile("shell", datanodes=1, site={"dfs.replication": 1}, server=_FOR_SHELL_SUITES),
        Profile("simple-kms", datanodes=1, kms=True, site={"dfs.replication": 1}, server=_TESTING),
        *_SECURED,
    )
}
