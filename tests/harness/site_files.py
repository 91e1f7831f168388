"""Turns a profile into the configuration files of a cluster's clients and daemons."""

import random
import socket
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree import ElementTree

from harness import federation, kms, profiles, secured, tls
from harness.profiles import LOOPBACK, PROXY_HOST, Profile, Settings

#: Each daemon's ports, by what they serve. The first is the one that clients know it by.
type Ports = Mapping[str, Mapping[str, int]]

#: Hadoop's metrics are up to 10 s old, unless this file says otherwise. The benchmark reads them.
METRICS_FILE = "hadoop-metrics2.properties"
METRICS_PERIOD_MS = 10

_GROUPS = {
    profiles.SUPERUSER: "supergroup",
    profiles.USER: profiles.GROUP,
    profiles.COLLEAGUE: profiles.GROUP,
    profiles.STRANGER: profiles.STRANGER,
    profiles.PROXY_USER: profiles.PROXY_USER,
}

_EVERY_DAEMON: Settings = {
    "hadoop.user.group.static.mapping.overrides": ";".join(map("=".join, _GROUPS.items())),
    "dfs.namenode.safemode.extension": 0,
    "dfs.namenode.datanode.registration.ip-hostname-check": False,
    "dfs.datanode.hostname": LOOPBACK,
    # DataNodes start beside the NameNodes, and keep knocking until those are up.
    "ipc.client.connect.retry.interval": 200,
    "ipc.client.connect.max.retries": 1000,
}


def free_ports() -> Iterator[int]:
    # Below the range for outgoing connections, which could take the port of a killed daemon.
    for port in random.SystemRandom().sample(range(15000, 32000), 1000):
        with socket.socket() as probe:
            try:
                probe.bind((LOOPBACK, port))
            except OSError:
                continue
        yield port


def choose_ports(profile: Profile) -> Ports:
    free = free_ports()
    web = ("http", "https") if profile.tls else ("http",)
    roles = (
        ("namenode", profile.namenodes, ("rpc", *web)),
        ("datanode", profile.datanodes, ("data", "ipc", *web)),
    )
    kdc = {"kdc": {"kdc": next(free)}} if profile.kerberos else {}
    added = federation.SERVICES if profile.federated else {}
    federated = {name: {service: next(free) for service in added[name]} for name in added}
    key_server = {"kms": {"http": next(free)}} if profile.kms else {}
    numbered = {
        f"{role}{number + 1}": {service: next(free) for service in services}
        for role, count, services in roles
        for number in range(count)
    }
    return {**kdc, **federated, **key_server, **numbered}


def write_file(path: Path, settings: Settings) -> None:
    root = ElementTree.Element("configuration")
    for key, value in settings.items():
        element = ElementTree.SubElement(root, "property")
        ElementTree.SubElement(element, "name").text = key
        text = str(value).lower() if isinstance(value, bool) else str(value)
        ElementTree.SubElement(element, "value").text = text
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, encoding="utf-8")


def write_settings(directory: Path, settings: Settings) -> None:
    """Makes `directory` a HADOOP_CONF_DIR."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, holds_dfs_keys in (("core-site.xml", False), ("hdfs-site.xml", True)):
        keys = (key for key in settings if key.startswith("dfs.") == holds_dfs_keys)
        write_file(directory / name, {key: settings[key] for key in keys})


def client_settings(profile: Profile, ports: Ports) -> Settings:
    namenodes = [name for name in ports if name.startswith("namenode")]
    settings = {**(secured.client_settings(profile) if profile.kerberos else {}), **profile.site}
    if "kms" in ports:
        settings["hadoop.security.key.provider.path"] = kms.provider(ports["kms"]["http"])
    if len(namenodes) == 1:
        settings["fs.defaultFS"] = f"hdfs://{LOOPBACK}:{ports[namenodes[0]]['rpc']}"
    else:
        settings |= {
            "fs.defaultFS": f"hdfs://{profile.name}",
            "dfs.nameservices": profile.name,
            f"dfs.ha.namenodes.{profile.name}": ",".join(namenodes),
            f"dfs.client.failover.proxy.provider.{profile.name}": (
                "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"
            ),
        }
    for name in namenodes:
        suffix = f".{profile.name}.{name}" if len(namenodes) > 1 else ""
        for service, port in ports[name].items():
            settings[f"dfs.namenode.{service}-address{suffix}"] = f"{LOOPBACK}:{port}"
    if profile.federated:
        settings |= federation.client_settings(profile, ports)
    return settings


def _own_settings(profile: Profile, home: Path, ports: Mapping[str, int]) -> Settings:
    if home.name.startswith("datanode"):
        return {
            "dfs.datanode.data.dir": f"file://{home}/data",
            "dfs.datanode.address": f"{LOOPBACK}:{ports['data']}",
            "dfs.datanode.ipc.address": f"{LOOPBACK}:{ports['ipc']}",
            "dfs.datanode.http.address": f"{LOOPBACK}:{ports['http']}",
            "dfs.datanode.https.address": f"{LOOPBACK}:{ports.get('https', 0)}",
        }
    settings = {"dfs.namenode.name.dir": f"file://{home}/name"}
    if profile.namenodes > 1:
        settings["dfs.ha.namenode.id"] = home.name
        settings["dfs.namenode.shared.edits.dir"] = f"file://{home.parent}/edits"
    return settings


def _write_kms_site(profile: Profile, home: Path, port: int, client: Settings) -> None:
    security = {key: client[key] for key in client if key.startswith("hadoop.security.auth")}
    write_settings(home / "conf", {**security, **_EVERY_DAEMON, "hadoop.tmp.dir": str(home)})
    rules = client.get("hadoop.security.auth_to_local")
    write_file(home / "conf" / "kms-site.xml", kms.site(profile, home, port, rules))
    write_file(home / "conf" / "kms-acls.xml", kms.ACLS)


def write_site(profile: Profile, directory: Path, ports: Ports) -> None:
    """Writes conf/ for clients, NAME/conf/ for each daemon, and the JVMs' hosts file."""
    client = client_settings(profile, ports)
    write_settings(directory / "conf", client)
    if profile.kms:
        _write_kms_site(profile, directory / "kms", ports["kms"]["http"], client)
    if profile.kerberos:
        client = {**client, **secured.daemon_settings(profile, directory)}
    for name in ports.keys() - {"kdc", "kms"}:
        home = directory / name
        own = {"hadoop.tmp.dir": str(home), **_own_settings(profile, home, ports[name])}
        if profile.racks:
            own |= {"dfs.datanode.hostname": name, "net.topology.node.switch.mapping.impl": "Racks"}
        if profile.federated:
            own |= federation.daemon_settings(profile, home, ports)
        if profile.tls:
            own |= {"dfs.http.policy": "HTTP_AND_HTTPS"}
        write_settings(home / "conf", {**client, **_EVERY_DAEMON, **profile.server, **own})
        if profile.tls:
            write_file(home / "conf" / "ssl-server.xml", tls.server_settings(directory))
        if profile.optimised and name.startswith("namenode"):
            (home / "conf" / METRICS_FILE).write_text(f"*.periodMillis={METRICS_PERIOD_MS}\n")
        # Maven Central's jars have no web pages, and a daemon will not start without their folders.
        for application in ("hdfs", "datanode", "journal", "static"):
            (home / "conf" / "webapps" / application).mkdir(parents=True)
    # With this file a JVM asks no name server, and takes its own name for loopback.
    names = " ".join([socket.gethostname(), *(ports if profile.racks else ())])
    hosts = f"{LOOPBACK} localhost {names}\n{PROXY_HOST} {PROXY_HOST}\n"
    (directory / "hosts").write_text(hosts)
