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
_EMPTY_PER_FILE = 1000


def file_name(number: int) -> str:
    return f"part-{number:07}.dat"


def expect_files(run: Run, count: int) -> None:
    """Whatever its format, a listing names every file, and each as often as the next."""
    if run.output is None:
        expect("the number of files", run.count, count)
        return
    mentions = Counter(_FILE_NAME.findall(run.output.read_bytes()))
    expect("the number of files", len(mentions), count)
    expect("the most mentions of a file", max(mentions.values()), min(mentions.values()))


@dataclass(frozen=True)
class Tree:
    """20 files to a directory, two levels down."""

    files: int

    @property
    def name(self) -> str:
        return f"{type(self).__name__.lower()}-{self.files}"

    @property
    def description(self) -> str:
        leaves = math.ceil(self.files / _FILES_PER_LEAF)
        directories = leaves + math.ceil(leaves / _LEAVES_PER_BRANCH)
        return f"{self.files:,} files in {directories:,} directories"

    def directory(self, number: int) -> str:
        """Of a file, below the root."""
        branch, leaf = divmod(number // _FILES_PER_LEAF, _LEAVES_PER_BRANCH)
        return f"/set={branch:03}/hour={leaf:02}"

    def paths(self, root: str) -> Iterator[str]:
        """One that ends with a slash is an empty directory."""
        return (f"{root}{self.directory(each)}/{file_name(each)}" for each in range(self.files))

    def check(self, run: Run) -> None:
        expect_files(run, self.files)


class Flat(Tree):
    @property
    def description(self) -> str:
        return f"{self.files:,} files in one directory"

    def directory(self, number: int) -> str:
        return ""


class Chain(Tree):
    """Each directory holds a file and the next directory."""

    @property
    def description(self) -> str:
        return f"a chain of {self.files:,} directories"

    def directory(self, number: int) -> str:
        return "/d" * (number + 1)


class Partitions(Tree):
    @property
    def description(self) -> str:
        return f"{self.files:,} directories of one file"

    def directory(self, number: int) -> str:
        return f"/batch={number:07}"


class Sparse(Partitions):
    """Empty directories. The few files among them show that a walk looked everywhere."""

    @property
    def description(self) -> str:
        return f"{self.files * _EMPTY_PER_FILE:,} empty directories"

    def paths(self, root: str) -> Iterator[str]:
        for number, file in enumerate(super().paths(root)):
            yield file
            start = root + self.directory(number)
            yield from (f"{start}.{each:03}/" for each in range(_EMPTY_PER_FILE))


def create(stage: Stage, tree: Tree) -> str:
    """Makes the tree as a client would, unless it is there. Gives its path."""
    return stage.remote_input(tree.name, lambda root: stage.oracle.create_files(tree.paths(root)))


def plant_all(stage: Stage, name: str, trees: dict[str, Tree]) -> str:
    """Gives a directory that holds these trees, by their keys.

    It takes seconds instead of minutes, but restarts the NameNode, which is then cold.
    """

    def write_into_image(root: str) -> None:
        namenode = stage.cluster.namenodes[0]
        planter = java.command(
            "org.apache.hadoop.hdfs.server.namenode.Planter",
            namenode.directory / "conf",
            flags=("-XX:+UseParallelGC", "-Xms3g", "-Xmx4g", *stage.jvm_flags),
            sources=Path(__file__).parent / "planter",
        )
        environment = stage.environment | {"HADOOP_USER_NAME": SUPERUSER}
        namenode.kill()
        try:
            paths = "\n".join(path for key in trees for path in trees[key].paths(f"{root}/{key}"))
            subprocess.run([*planter, USER, GROUP], input=paths, text=True, env=environment,
                           check=True)  # fmt: skip
        finally:
            stage.cluster.close()  # The oracle's connections died with the NameNode.
            stage.cluster.heal()

    return stage.remote_input(name, write_into_image)


def plant(stage: Stage, tree: Tree) -> str:
    """As `create`, by way of `plant_all`."""
    return f"{plant_all(stage, f'planted-{tree.name}', {tree.name: tree})}/{tree.name}"
