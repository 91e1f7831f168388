"""The clusters of one test run, each started when a test first needs it."""

import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from harness.cluster import Cluster
from harness.profiles import PROFILES
from tools.workspace import DevError


class ClusterPool:
    """`pool["ha"]` is the cluster with that profile.

    HOWDAH_CLUSTER may name the directories of clusters from `./dev cluster up`, separated by
    colons. Those are used as they are, and left running.
    """

    def __init__(self) -> None:
        self._cleanup = ExitStack()
        self._clusters: dict[str, Cluster] = {}
        self._failures: dict[str, Exception] = {}
        for directory in filter(None, os.environ.get("HOWDAH_CLUSTER", "").split(":")):
            if not os.path.isdir(directory) or not Cluster.attach(Path(directory)).is_running():
                raise DevError(f"HOWDAH_CLUSTER names {directory}, where no cluster is running")
            cluster = Cluster.attach(Path(directory))
            self._cleanup.callback(cluster.close)
            self._clusters[cluster.profile.name] = cluster

    def __getitem__(self, profile: str) -> Cluster:
        if profile in self._failures:  # Trying again for every test would take hours.
            raise self._failures[profile]
        if profile not in self._clusters:
            directory = Path(tempfile.mkdtemp(prefix=f"howdah-{profile}-"))
            try:
                cluster = Cluster.start(PROFILES[profile], directory)
            except Exception as error:
                self._failures[profile] = error
                raise
            self._cleanup.callback(shutil.rmtree, directory)
            self._clusters[profile] = self._cleanup.enter_context(cluster)
        return self._clusters[profile]

    def close(self) -> None:
        self._cleanup.close()
