"""Clusters that outlive the command that started them."""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence

from harness import java
from harness.cluster import Cluster
from harness.profiles import PROFILES
from tools.workspace import CLUSTERS, DevError

HDFS_TOOLS = {
    "dfs": "org.apache.hadoop.fs.FsShell",
    "dfsadmin": "org.apache.hadoop.hdfs.tools.DFSAdmin",
    "ec": "org.apache.hadoop.hdfs.tools.ECAdmin",
    "fsck": "org.apache.hadoop.hdfs.tools.DFSck",
    "haadmin": "org.apache.hadoop.hdfs.tools.DFSHAAdmin",
}


def up(profile: str) -> None:
    """Starts the cluster unless it runs already, and prints the lines that select it."""
    directory = CLUSTERS / profile
    if not (directory.exists() and Cluster.attach(directory).is_running()):
        down(profile)
        print(f"Starting the {profile} cluster in {directory}", file=sys.stderr)
        Cluster.start(PROFILES[profile], directory, detached=True).close()
    variables = Cluster.attach(directory).environment() | {"HOWDAH_CLUSTER": str(directory)}
    for name, value in variables.items():
        print(f"export {name}={shlex.quote(value)}")


def down(profile: str | None) -> None:
    """Stops one of this checkout's clusters, or all of them, and removes their data."""
    for directory in CLUSTERS.glob(profile or "*"):
        Cluster.attach(directory).stop()
        shutil.rmtree(directory)
        print(f"Stopped the {directory.name} cluster", file=sys.stderr)


def hdfs(name: str, arguments: Sequence[str], environment: dict[str, str]) -> int:
    """Runs one of Hadoop's own tools against HADOOP_CONF_DIR, or else the only cluster up."""
    if "HADOOP_CONF_DIR" not in environment:
        running = list(CLUSTERS.glob("*"))
        if len(running) != 1:
            raise DevError('choose a cluster first: eval "$(./dev cluster up PROFILE)"')
        environment = Cluster.attach(running[0]).environment() | environment
    flags = [*java.QUICK_START]
    if "KRB5_CONFIG" in environment:  # Java reads KRB5CCNAME, but not this one.
        flags.append(f"-Djava.security.krb5.conf={environment['KRB5_CONFIG']}")
    command = java.command(HDFS_TOOLS[name], environment["HADOOP_CONF_DIR"], flags=flags)
    return subprocess.run([*command, *arguments], env=environment).returncode
