"""The calls that clients make to a NameNode, by its own metrics."""

import json
import time
import urllib.request
from collections import Counter

from harness.cluster import Cluster
from harness.profiles import LOOPBACK
from harness.site_files import METRICS_FILE, METRICS_PERIOD_MS

_FROM_DATANODES = frozenset(
    {"SendHeartbeat", "BlockReport", "BlockReceivedAndDeleted", "CacheReport"}
    | {"RegisterDatanode", "VersionRequest", "ErrorReport", "CommitBlockSynchronization"}
)
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def counts_calls(cluster: Cluster) -> bool:
    """Whether its metrics are fresh, and can be read without a ticket."""
    is_fresh = (cluster.namenodes[0].directory / "conf" / METRICS_FILE).exists()
    return is_fresh and not cluster.profile.kerberos


def calls(cluster: Cluster) -> Counter[str]:
    """So far, by method. One that threw counts under its exception."""
    time.sleep(2 * METRICS_PERIOD_MS / 1000)
    ports = cluster.ports[cluster.namenodes[0].name]
    bean = f"Hadoop:service=NameNode,name=RpcDetailedActivityForPort{ports['rpc']}"
    with _DIRECT.open(f"http://{LOOPBACK}:{ports['http']}/jmx?qry={bean}", timeout=60) as reply:
        figures = json.load(reply)["beans"][0]
    counts = {
        key.removesuffix("NumOps"): value
        for key, value in figures.items()
        if key.endswith("NumOps") and not key.startswith("Overall")
    }
    return Counter({name: counts[name] for name in counts.keys() - _FROM_DATANODES})
