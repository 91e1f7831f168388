"""What `federated` adds to a profile with two NameNodes. All of it shares the DataNodes.

hdfs://federated   namenode1 is active; namenode2 is an observer, and is listed first
hdfs://annex       a second nameservice, with one NameNode
hdfs://routed      a router over both, beside an address at which no router listens
viewfs://view      a mount table over both
"""

from collections.abc import Mapping
from pathlib import Path

from harness import profiles, secured
from harness.kdc import HOST
from harness.profiles import LOOPBACK, Profile, Settings

#: The added daemons, and what their ports serve.
SERVICES = {"journal": ("rpc", "http"), "annex": ("rpc", "http"), "router": ("rpc", "unused")}
#: Where the router and the mount table have the annex, and the directory there that it leads to.
MOUNT_POINT = "/mnt/annex"
MOUNTED = "/store"
PROVIDERS = "org.apache.hadoop.hdfs.server.namenode.ha"


def client_settings(profile: Profile, ports: Mapping[str, Mapping[str, int]]) -> Settings:
    name = profile.name
    provider = "dfs.client.failover.proxy.provider"
    return {
        "dfs.nameservices": f"{name},annex,routed",
        f"dfs.ha.namenodes.{name}": "namenode2,namenode1",
        f"{provider}.{name}": f"{PROVIDERS}.ObserverReadProxyProvider",
        # On a busy machine, a JVM's first answers can take longer than howdah would wait.
        "howdah.observer.timeout": "60s",
        "dfs.namenode.rpc-address.annex": f"{LOOPBACK}:{ports['annex']['rpc']}",
        "dfs.namenode.http-address.annex": f"{LOOPBACK}:{ports['annex']['http']}",
        "dfs.ha.namenodes.routed": "gone,router",
        "dfs.namenode.rpc-address.routed.gone": f"{LOOPBACK}:{ports['router']['unused']}",
        "dfs.namenode.rpc-address.routed.router": f"{LOOPBACK}:{ports['router']['rpc']}",
        f"{provider}.routed": f"{PROVIDERS}.ConfiguredFailoverProxyProvider",
        "dfs.client.failover.random.order.routed": True,
        "fs.viewfs.mounttable.view.link./user": f"hdfs://{name}/user",
        f"fs.viewfs.mounttable.view.link.{MOUNT_POINT}": annex_url(ports) + MOUNTED,
    }


def annex_url(ports: Mapping[str, Mapping[str, int]]) -> str:
    """Java reaches a nameservice without HA only by its address."""
    return f"hdfs://{LOOPBACK}:{ports['annex']['rpc']}"


def daemon_settings(
    profile: Profile, home: Path, ports: Mapping[str, Mapping[str, int]]
) -> Settings:
    name, realm = profile.name, secured.realm(profile)
    keytab = str(home.parent / "kdc" / "services.keytab")
    journal = f"{LOOPBACK}:{ports['journal']['rpc']}"
    settings: dict[str, str | int | bool] = {
        "dfs.internal.nameservices": f"{name},annex",
        "dfs.nameservice.id": "annex" if home.name == "annex" else name,
        "dfs.namenode.state.context.enabled": True,
        "dfs.ha.tail-edits.in-progress": True,
        "dfs.ha.tail-edits.period": "0ms",
        "dfs.ha.tail-edits.period.backoff-max": "20ms",
        "dfs.journalnode.rpc-address": journal,
        "dfs.journalnode.http-address": f"{LOOPBACK}:{ports['journal']['http']}",
        "dfs.journalnode.edits.dir": str(home / "edits"),
        "dfs.journalnode.enable.sync": False,
        "dfs.journalnode.keytab.file": keytab,
        "dfs.journalnode.kerberos.principal": f"nn/{HOST}@{realm}",
        "dfs.journalnode.kerberos.internal.spnego.principal": f"HTTP/{HOST}@{realm}",
        # The router logs in as the superuser, and acts for its callers.
        f"hadoop.proxyuser.{profiles.SUPERUSER}.hosts": "*",
        f"hadoop.proxyuser.{profiles.SUPERUSER}.users": "*",
    }
    if home.name.startswith("namenode"):
        settings["dfs.namenode.shared.edits.dir"] = f"qjournal://{journal}/{name}"
    if home.name == "annex":
        settings["dfs.namenode.shared.edits.dir"] = ""
    if home.name == "router":
        own = {
            "rpc-address": f"{LOOPBACK}:{ports['router']['rpc']}",
            "keytab.file": keytab,
            "kerberos.principal": f"nn/{HOST}@{realm}",
            "store.driver.file.directory": str(home / "state"),
            **_router_settings(name),
        }
        settings |= {f"dfs.federation.router.{key}": value for key, value in own.items()}
        settings["ipc.client.connect.max.retries"] = 0
        settings["howdah.router.mount"] = f"{MOUNT_POINT},annex,{MOUNTED}"
    return settings


def _router_settings(name: str) -> Settings:
    drivers = "org.apache.hadoop.hdfs.server.federation.store.driver.impl"
    return {
        "default.nameserviceId": name,
        "monitor.namenode": f"{name}.namenode1,{name}.namenode2,annex",
        "monitor.localnamenode.enable": False,
        "observer.read.overrides": name,
        "store.driver.class": f"{drivers}.StateStoreFileImpl",
        "secret.manager.class": "MountingRouter$Tokens",
        "heartbeat.interval": 1000,
        "cache.ttl": "1s",
        "connect.timeout": "30s",
        "client.mount-status.time-out": "30s",
        "namenode.heartbeat.jmx.interval": -1,
        "admin.enable": False,
        "http.enable": False,
        "safemode.enable": False,
    }
