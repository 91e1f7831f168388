"""Trees of empty files on the cluster, and how to tell that a listing holds all of them."""

import math
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.contestant import Run
from bench.stage import Stage
from bench.workload import expect
from harness import java
from harness.profiles import GROUP, SUPERUSER, USER

_FILE_NAME = re.compile(rb"part-\d{7}\.dat")
_LEAVES_PER_BRANCH = 100
_FILES_PER_LEAF = 20


@dataclass(frozen=True)
class Tree:
    files: int
    #: All in one directory, instead of 20 to a directory, two levels down.
    flat: bool = False

    @property
    def name(self) -> str:
        return f"{'flat' if self.flat else 'tree'}-{self.files}"

    @property
    def description(self) -> str:
        if self.flat:
            return f"{self.files:,} files in one directory"
        leaves = math.ceil(self.files / _FILES_PER_LEAF)
        directories = leaves + math.ceil(leaves / _LEAVES_PER_BRANCH)
        return f"{self.files:,} files in {directories:,} directories"

    def paths(self, root: str) -> Iterator[str]:
        for number in range(self.files):
            branch, leaf = divmod(number // _FILES_PER_LEAF, _LEAVES_PER_BRANCH)
            directory = root if self.flat else f"{root}/set={branch:03}/hour={leaf:02}"
            yield f"{directory}/part-{number:07}.dat"

    def check(self, run: Run) -> None:
        """Whatever its format, a listing names every file, and each as often as the next."""
        if run.output is None:
            expect("the number of files", run.count, self.files)
            return
        mentions = Counter(_FILE_NAME.findall(run.output.read_bytes()))
        expect("the number of files", len(mentions), self.files)
        expect("the most mentions of a file", max(mentions.values()), min(mentions.values()))


def create(stage: Stage, tree: Tree) -> str:
    """Makes the tree as a client would, unless it is there. Gives its path."""
    return stage.remote_input(tree.name, lambda root: stage.oracle.create_files(tree.paths(root)))


def plant(stage: Stage, tree: Tree, *others: Tree) -> str:
    """The same in seconds instead of minutes, but it restarts the NameNode, which is then cold.

    `others` are planted during the same restart, for later calls that name the same trees.
    """
    grove = sorted({tree, *others}, key=lambda each: each.name)

    def write_into_image(root: str) -> None:
        namenode = stage.cluster.namenodes[0]
        planter = java.command(
            "org.apache.hadoop.hdfs.server.namenode.Planter",
            namenode.directory / "conf",
            flags=("-XX:+UseParallelGC", "-Xms2g", "-Xmx4g", *stage.jvm_flags),
            sources=Path(__file__).parent / "planter",
        )
        environment = stage.environment | {"HADOOP_USER_NAME": SUPERUSER}
        namenode.kill()
        try:
            paths = "\n".join(path for each in grove for path in each.paths(f"{root}/{each.name}"))
            subprocess.run([*planter, USER, GROUP], input=paths, text=True, env=environment,
                           check=True)  # fmt: skip
        finally:
            stage.cluster.close()  # The oracle's connections died with the NameNode.
            stage.cluster.heal()

    name = "-".join(["planted", *(each.name for each in grove)])
    return f"{stage.remote_input(name, write_into_image)}/{tree.name}"
